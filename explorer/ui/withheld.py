"""Under Predict, a lesson's text waits until the view under it has shown its answer.

The text arrives hidden, and a style that names its step shows it. So the last step's answer, which may still
be on screen, cannot show the next step's text. A player adds that style itself; otherwise `finish` does.
"""

from dataclasses import dataclass

import streamlit as st


@dataclass
class _Text:
    name: str
    answer_step: int  # of the player
    has_to_wait: bool = False


def start() -> None:
    st.session_state["withheld"] = None


def withhold(markup: str, question: str, name: str, answer_step: int) -> str:
    st.session_state["withheld"] = _Text(name, answer_step)
    return f"<span data-withheld='{name}'><span class='lesson-prompt'>{question}</span>{markup}</span>"


def wait() -> dict[str, str | int] | None:
    """For a view that hides an answer. Returns what a player needs to show the text, if any is withheld."""
    if not (text := st.session_state.get("withheld")):
        return None
    text.has_to_wait = True
    return {"step": text.answer_step, "style": _showing(text)}


def finish() -> None:
    """Call after the page is drawn."""
    text = st.session_state.get("withheld")
    if text and not text.has_to_wait:
        st.html(f"<style>{_showing(text)}</style>")


def _showing(text: _Text) -> str:
    return f'[data-withheld="{text.name}"] {{ --text: visible; --prompt: none }}'
