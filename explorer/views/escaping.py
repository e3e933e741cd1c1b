"""Keeping users' text as text. For HTML, use `html.escape`."""

import csv
import html
import io
from collections.abc import Iterable, Mapping
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def for_dot(label: str) -> str:
    """A visible label, to pass to the `graphviz` package."""
    import graphviz

    return graphviz.escape(label.replace("&", "&amp;"))


def for_plotly(label: str) -> str:
    """Plotly reads tags and entities in labels, and %{...} in templates."""
    return html.escape(label, quote=False).replace("%{", "%&#123;")


def to_csv(columns: Mapping[str, Iterable[Any]]) -> bytes:
    """UTF-8 with a BOM, which Excel needs. Text that would run as a formula gets a leading apostrophe."""
    file = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(file).writerows([_inert(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
