"""The Share dialog. Nothing is stored on the server."""

import json
from html import escape
from urllib.parse import urlsplit

import streamlit as st

from explorer.engine import ExplorerError
from explorer.samples import DEFAULT_SAMPLE
from explorer.ui import assets, files, jobs, picture_saving, saving, show, snapshots, state
from explorer.ui.choices import is_per_corpus, is_private
from explorer.ui.snapshots import Snapshot
from explorer.ui.visit import MERGES_IN_USE, TEST_TEXT

_LINK, _EMBED = "Link", "Embed in a page"
_WITH_CORPUS = "tab.share.with_corpus"
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_LONGEST_QR = 800  # characters; a denser code will not scan from across a room
# These hold a piece, a word or a file's name, or go with one that does.
_QUOTING_OWN_TEXT = ("unigram.piece", "unigram.probability", "compare.reference", "compare.why.window")


def button() -> None:
    st.button(
        "Share", "share", icon=":material/link:", on_click=lambda: st.session_state.update(sharing=True)
    )


def dialog_if_asked(page: str) -> None:
    """Call last, when the page has read all that it depends on."""
    if st.session_state.get("sharing"):
        st.dialog("Share this view", width="large" if state.projecting() else "medium")(_dialog)(page)
        # Cleared here and not on closing, whose callback the next input could cut short and so reopen it.
        st.session_state["sharing"] = False


def _dialog(page: str) -> None:
    # A dialog lies outside the element on which Streamlit sets the colour scheme.
    st.html(f"<style>[role=dialog] {{ color-scheme: {st.context.theme.type or 'light dark'} }}</style>")
    parts = st.container(key="share-parts")
    with parts.container():
        link = _offer(page)
    if link:
        with parts:
            _show_qr_code(link)


def _offer(page: str) -> str | None:
    """Draw the choices and the link. Returns the link if it is one for people to open."""
    reads = state.reads()
    needs_own_text = any(
        reads.lists.get(name) for name in (*files.OWN_CORPORA, *files.TEST_LISTS, *files.MERGE_LISTS)
    )
    has_own_text = needs_own_text or (not state.on_sample() and any(map(_is_example, reads.values)))
    left_out = has_own_text and not _includes_corpus()
    try:
        snapshot = _take(page, with_own_text=not left_out)
    except ExplorerError as problem:
        show.error(problem)
        return None
    query = snapshots.to_query(snapshot)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        form = query and st.segmented_control(
            "Share as", [_LINK, _EMBED], default=_LINK, required=True, label_visibility="collapsed"
        )
        saving.button(
            "Session file",
            lambda: _session_file(snapshot, is_small=bool(query)),
            "tokenizer-explorer-session.json.gz",
            type="secondary",
        )
    if not query:
        fits_without = (
            needs_own_text and not left_out and snapshots.to_query(_take(page, with_own_text=False))
        )
        st.write(
            "This view holds too much for a link. Send the session file instead: it **contains your text** "
            "and any model file in use, and opens from the sidebar."
            + " Or leave your corpus out."
            * bool(fits_without)
        )
        return None
    root = (st.context.url or "").rstrip("/").removesuffix(f"/{page}")
    link = f"{root}/{'' if page == 'start' else page}?{query}"
    _show_link(link, needs_own_text, left_out, embedding=form == _EMBED)
    return None if form == _EMBED else link


def _includes_corpus() -> bool:
    included = state.flag(_WITH_CORPUS, True)
    if st.toggle("Include my corpus", included, key="share-corpus") != included:
        state.put(_WITH_CORPUS, not included)
        st.session_state["sharing"] = True
        st.rerun()  # the whole page, since a dialog's own run does not update the browser's copy
    return included


def _show_link(link: str, needs_own_text: bool, left_out: bool, *, embedding: bool) -> None:
    text, label = (_frame_for(link), "Copy the HTML") if embedding else (link, "Copy the link")
    st.code(text, language=None, wrap_lines=True, height=180 if embedding else 90)
    assets.component("copy_button")(key="share-copy", data={"label": label, "text": text})
    if left_out:
        st.write(
            "The link opens this page on a sample corpus, with your settings and **any text that you typed**."
        )
    elif needs_own_text:
        st.write(
            "**This link contains your own corpus** and the text on this page. "
            "Anyone who has it can read them."
        )
    else:
        st.write("The link contains the settings, the step and **any text in the boxes on this page**.")
    if embedding:
        st.write(
            "Paste this into a course page. It shows this view alone, and its readers must be able to reach "
            "this server. For a page that needs no server, press **HTML** beside a picture."
        )
    if urlsplit(link).hostname in _THIS_COMPUTER:
        show.note("This address works only on this computer. For others to open it, the app must be hosted.")


def _show_qr_code(link: str) -> None:
    if len(link) > _LONGEST_QR:
        show.note("This link is too long for a QR code.")
        return
    import segno

    code = segno.make(link, error="l", micro=False).png_data_uri(scale=12)
    show.html(f"<img class='qr-code' alt='The link as a QR code' src='{code}'>")


def _frame_for(link: str) -> str:
    address, title = escape(f"{link}&embed=true"), escape(picture_saving.about().view)
    return f'<iframe src="{address}" title="{title}" width="100%" height="680" style="border: 0"></iframe>'


def _take(page: str, *, with_own_text: bool) -> Snapshot:
    """Only what the page on screen has read, so that text typed elsewhere stays private."""
    reads, chosen = state.reads(), state.visit().choices.values.keys()
    lists = {name: files.FileList(listed) for name, listed in reads.lists.items() if listed}
    used = {name: value for name, value in reads.values.items() if not is_private(name) and value is not None}
    used.pop("projector", None)  # it suits the sender's screen, and not the phones in the room
    corpus, test = (
        next((lists[name].corpus() for name in names if name in lists and with_own_text), None)
        for names in (files.OWN_CORPORA, files.TEST_LISTS)
    )
    if not with_own_text:
        used = {name: value for name, value in used.items() if not _goes_with_own_text(name)}
    if not state.on_sample():
        used["corpus"] = snapshots.OWN if corpus else DEFAULT_SAMPLE
    if TEST_TEXT in used:
        used[TEST_TEXT] = files.SHARED_TEST if test else ""
    merges = [file for name in files.MERGE_LISTS for file in lists.get(name, ()) if with_own_text]
    if MERGES_IN_USE in used:  # merges spell out the words of their corpus, so they go with it
        used[MERGES_IN_USE] = files.SHARED_MERGES if merges else ""
    if opened := used.pop("hub_models", None):
        mentioned = json.dumps(used)
        used["hub_models"] = {name: a for name, a in opened.items() if json.dumps(f"hub:{name}") in mentioned}
    return Snapshot(
        page,
        {name: value for name, value in used.items() if name in chosen},
        corpus,
        {file.name: file.content() for file in lists.get(files.MODELS, ())},
        {name: value for name, value in used.items() if name not in chosen},
        test,
        {file.name: file.content() for file in lists.get(files.MORPHEMES, ())},
        {file.name: file.content() for file in merges},
        reads.whole_files,
    )


def _goes_with_own_text(name: str) -> bool:
    """Whether a value quotes the visitor's corpus or test files, or makes no sense without them."""
    if name in _QUOTING_OWN_TEXT:
        return True
    is_for_corpus = _is_example(name) or is_per_corpus(name) or name in state.visit().choices.displaced
    return is_for_corpus and not state.on_sample()


def _is_example(name: str) -> bool:
    """Text in a box that the visitor did not type, which the page may have taken from the corpus."""
    return name in state.reads().texts and state.reads().values[name] != "" and not state.is_set(name)


def _session_file(snapshot: Snapshot, *, is_small: bool) -> bytes:
    """As JSON, a large corpus takes several times its size."""
    if is_small:
        return snapshots.to_file(snapshot)
    return jobs.open_apart("Saving this session", lambda: snapshots.to_file(snapshot))
