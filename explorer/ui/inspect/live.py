"""Values that the browser owns between reruns: the text being typed, and the chosen token.

The browser ignores the value that it is sent unless `seek` changes, which happens only when something else
set that value. So a late rerun cannot undo newer key presses.
"""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from explorer.engine.limits import LIMITS
from explorer.engine.text.document import well_formed
from explorer.ui import assets, state


@dataclass
class _Channel:
    value: Any  # what the browser has
    seek: int = 0
    stamp: Any = None  # of the last report that was taken
    caret: int | None = None


def mount(component: str, name: str, value: Any, **data: Any) -> None:
    channel = _channels().setdefault(name, _Channel(value))
    if channel.value != value:
        channel.value, channel.seek = value, channel.seek + 1
    data |= {"value": value, "seek": channel.seek}
    assets.component(component)(key=f"live-{name}", data=data, on_report_change=receive)


def receive() -> None:
    """Store what the browser reported. Pages call this too, since new input can cut a callback short."""
    values = state.visit().values
    for name, channel in _channels().items():
        report = st.session_state.get(f"live-{name}", {}).get("report")
        if (
            isinstance(report, dict)
            and report.get("seek") == channel.seek
            and report.get("stamp") != channel.stamp
        ):
            value, caret = report.get("value"), report.get("caret")
            if isinstance(value, str):
                value = well_formed(value[: LIMITS.text_characters + 1])
            values[name] = channel.value = value
            channel.stamp, channel.caret = report.get("stamp"), caret if type(caret) is int else None


def take_caret(name: str) -> int | None:
    """Where the text was last edited, once for each edit. It is -1 if the text was replaced whole."""
    channel = _channels()[name]
    caret, channel.caret = channel.caret, None
    return caret


def _channels() -> dict[str, _Channel]:
    return st.session_state.setdefault("live_values", {})
