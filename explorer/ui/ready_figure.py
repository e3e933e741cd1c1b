"""Handing a chart to Streamlit as it is. Plotly's checks and copies take longer than the rest of a view."""

from functools import cache
from typing import Any

# Plotly uses pandas if it is loaded, even half loaded by another thread. Importing it waits for that.
import pandas  # noqa: F401
from plotly.graph_objects import Figure

from explorer.views.charts import Chart


class ReadyFigure(Figure):
    """Streamlit has Plotly check a plain dict, but asks a `Figure` only for `to_dict`."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart

    def to_dict(self) -> dict[str, Any]:
        return {"data": self._chart.data, "layout": self._chart.layout | _theme()}


@cache
def _theme() -> dict[str, Any]:
    """An empty figure's layout holds Streamlit's template."""
    return Figure().to_dict()["layout"]
