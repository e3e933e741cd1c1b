"""Opening a real tokenizer from the sidebar by its name or address, and turning the pickers to a new one."""

import streamlit as st

from explorer.engine import ExplorerError, formats
from explorer.engine.settings import ALGORITHMS
from explorer.ui import controls, layout, models, show, state
from explorer.ui.visit import Visit

TO_COMPARE = "tab.compare.opened"  # the references that Compare has yet to add to its list
_ELSEWHERE = "tab.opened-elsewhere"
_LONGEST_NAME = 300


def opener(page: str) -> None:
    with layout.model_section():
        section = controls.folded("Open a model by name", "opener")
    if not section:
        st.session_state.pop("name_problem", None)  # the box is empty when it is unfolded again
        return
    with section:
        try:
            reference = _by_name()
        except state.Halt:  # cancelled, which need not hide the page
            return
    if reference:
        st.session_state.pop("name_problem", None)
        choose(state.visit(), reference, models.catalogue()[reference].algorithm, page)
        st.rerun()


def choose(visit: Visit, reference: str, algorithm: str, page: str) -> None:
    """A new tokenizer shows on its algorithm's page, on Inspect, and on this page if it can."""
    choices = visit.choices
    for picker in algorithm, "inspect", *["adapt"] * (page == "adapt"):
        choices.put(f"{picker}.model", reference)
    if page == "compare":
        choices.put(TO_COMPARE, [*choices.values.get(TO_COMPARE, ()), reference])
    elif page not in (algorithm, "inspect", "adapt") and (page, algorithm) != ("sampling", "unigram"):
        choices.put(_ELSEWHERE, algorithm)


def say_if_opened_elsewhere() -> None:
    if algorithm := ALGORITHMS.get(str(state.peek(_ELSEWHERE))):
        st.toast(f"That is a {algorithm} tokenizer. It is now open on the {algorithm} and Inspect pages.")
        state.forget(_ELSEWHERE)


def _by_name() -> str | None:
    session, reference = st.session_state, None
    with st.container(key="opener-name"), st.form("hub", border=False):
        typed = st.text_input("From the Hugging Face Hub or OpenAI", placeholder="owner/model, URL or gpt-4o")
        outcome = st.container()  # above the button, since what is below it may be off the screen
        submitted = st.form_submit_button("Open")
        if submitted and len(typed) > _LONGEST_NAME:
            session["name_problem"] = (
                f"That is over the limit of {_LONGEST_NAME} characters. Give just the model's name."
            )
        elif submitted and typed.strip():
            session["opening"] = typed  # kept, since a rerun may interrupt the download
    if "opening" in session:
        try:
            reference = models.open_by_name(session["opening"])
        except formats.MissingPattern:
            session["name_problem"] = (
                "That model is a rank file, which does not say how text is cut into words. Download the file "
                "and drop it in the box above, and you will be asked."
            )
        except ExplorerError as problem:
            session["name_problem"] = str(problem)
        del session["opening"]  # so that no rerun asks the Hub again
    if "name_problem" in session and not reference:
        with outcome:
            show.error(session["name_problem"])
    return reference
