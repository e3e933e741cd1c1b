"""The app's own CSS and JavaScript, which need no build step."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

_STATIC = Path(__file__).parent / "static"


@cache
def component(name: str) -> Any:
    """The Streamlit component in static/<name>.js. It draws into the page, under the page's styles."""
    return st.components.v2.component(f"explorer_{name}", js=_bundle(f"{name}.js"), isolate_styles=False)


@cache
def styles(projector: bool) -> str:
    files = [path for path in sorted(_STATIC.glob("*.css")) if path.stem != "projector"]
    files += [_STATIC / "projector.css"] if projector else []
    return f"<style>{''.join(path.read_text(encoding='utf-8') for path in files)}</style>"


def _bundle(name: str) -> str:
    """A component is one module, so each import is replaced by the file that it names."""
    source = (_STATIC / name).read_text(encoding="utf-8")
    return re.sub(r'^import .* from "\./(.+)";$', lambda match: _bundle(match[1]), source, flags=re.MULTILINE)
