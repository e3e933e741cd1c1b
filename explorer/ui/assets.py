"""The app's own CSS and JavaScript, as Streamlit takes them."""

from functools import cache
from typing import Any

import streamlit as st

from explorer.ui.static_files import mode, script, styles

__all__ = ["Verbatim", "component", "mode", "styles"]


class Verbatim:
    """For `st.html`, which would otherwise search a long stylesheet for indentation on every run."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def _repr_html_(self) -> str:
        return self._markup


@cache
def component(name: str) -> Any:
    """The Streamlit component in static/<name>.js. It draws into the page, under the page's styles."""
    return st.components.v2.component(f"explorer_{name}", js=script(name), isolate_styles=False)
