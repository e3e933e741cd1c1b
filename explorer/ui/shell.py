"""What runs around every page: navigation, the corpus, sharing, projector mode and error reporting."""

from copy import copy
from functools import cache

import streamlit as st

from explorer.engine import ExplorerError
from explorer.samples import SITE
from explorer.ui import (
    assets,
    controls,
    corpus_panel,
    dropped_files,
    file_panel,
    layout,
    model_opener,
    open_shared,
    picture_saving,
    saving,
    share_dialog,
    show,
    state,
    tab_sync,
    warmup,
    withheld,
    work,
)
from explorer.ui.learn.bar import lesson_bar


def main() -> None:
    st.set_page_config(
        page_title="Tokenizer Explorer", page_icon="🧩", layout="wide", initial_sidebar_state=280
    )
    pages = st.session_state["pages"] = {name: copy(_page(name)) for name in layout.PAGES}
    page = st.navigation(list(pages.values()), position="top")
    name = page.url_path or "start"

    work.start_page()
    controls.receive()
    tab_sync.receive()
    state.start_reads()
    if tab_sync.is_waiting():
        tab_sync.send()
        tab_sync.wait()
        return
    open_shared.open_link(name)
    dropped_files.take(name)
    layout.turn_page_if_asked(name)
    tab_sync.send()

    _draw(page, name)
    work.finish_page()
    open_shared.note_drawn()
    tab_sync.send_changes()
    share_dialog.dialog_if_asked(name)
    saving.drop_unmet_request()
    warmup.start()


@cache
def _page(name: str) -> st.Page:
    """Made once, since that looks at the disk. Each run needs a copy, as navigation marks the chosen one."""
    script = SITE / "pages" / f"{name}.py"
    return st.Page(script, title=layout.PAGES[name], url_path=name, default=name == "start")


def _draw(page: st.Page, name: str) -> None:
    st.html(assets.Verbatim(assets.styles(*_modes())))
    picture_saving.start()
    withheld.start()
    with st.sidebar:
        corpus_panel.picker(name)
        file_panel.panel()
        corpus_panel.paste_box()
    with layout.prepare():
        predict = st.container(width="content")
        if state.embedded():
            open_shared.link_to_whole_app()
        else:
            controls.toggle("projector", "Projector")
            share_dialog.button()
    with st.sidebar:
        _start_over_button()
    with st.container():
        open_shared.report_problem()
        model_opener.say_if_opened_elsewhere()

    try:
        lesson_bar(name)
        page.run()
    except ExplorerError as problem:
        show.error(problem)
    except state.Halt:
        pass
    picture_saving.finish()
    withheld.finish()
    if "predict" in state.reads().values:  # only a view that has an answer to hide asks for it
        with predict:
            controls.toggle("predict", "Predict", help="Hide each answer until the next key press.")


def _start_over_button() -> None:
    if section := controls.folded("Start over", "start-over"):
        with section:
            show.note(
                "This tab keeps your files, settings and typed text until it is closed. "
                "Starting over clears them all now."
            )
            controls.button("Clear everything", "start-over", on_click=_start_over, type="primary")


def _start_over() -> None:
    tab_sync.start_over()
    work.forget_all()
    layout.turn_to("start")


def _modes() -> list[str]:
    projecting, learning = state.projecting(), bool(state.peek("lesson"))
    active = {"projector": projecting, "lesson": learning, "projected-lesson": projecting and learning}
    active["embedded"] = state.embedded()
    return [mode for mode, on in active.items() if on]
