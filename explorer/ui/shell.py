"""What runs around every page: navigation, the corpus, sharing, projector mode and error reporting."""

import streamlit as st

from explorer.engine import ExplorerError
from explorer.samples import SITE
from explorer.ui import assets, controls, corpus_panel, layout, sharing, show, state, warmup, work
from explorer.ui.learn.bar import lesson_bar


def main() -> None:
    st.set_page_config(
        page_title="Tokenizer Explorer", page_icon="🧩", layout="wide", initial_sidebar_state=280
    )
    pages = {
        name: st.Page(SITE / "pages" / f"{name}.py", title=title, url_path=name, default=name == "start")
        for name, title in layout.PAGES.items()
    }
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()), position="top")
    state.visit().used.clear()
    work.start_page()
    sharing.open_link()
    st.html(assets.styles(*_modes()))
    assets.component("pictures")(key="reel-pictures")

    with st.sidebar:
        corpus_panel.panel()
    with layout.prepare():
        predict = st.container(width="content")
        controls.toggle("projector", "Projector")
        share = st.button("Share", icon=":material/link:", key="share")
    with st.sidebar:
        sharing.session_opener()
    with st.container():
        sharing.report_problem()

    try:
        lesson_bar(page.url_path or "start")
        page.run()
    except ExplorerError as problem:
        show.error(problem)
    except state.Halt:
        pass
    if "predict" in state.visit().used:  # only a view that has an answer to hide asks for it
        with predict:
            controls.toggle("predict", "Predict", help="Hide each answer until the next key press.")
    if share:
        sharing.dialog(page.url_path or "start")
    warmup.start()


def _modes() -> list[str]:
    projecting, learning = state.projecting(), state.is_set("lesson")
    active = {"projector": projecting, "lesson": learning, "projected-lesson": projecting and learning}
    return [mode for mode, on in active.items() if on]
