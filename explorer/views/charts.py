"""What all Plotly figures share. Streamlit supplies the light or dark theme."""

from typing import Any, NamedTuple

# From Okabe and Ito's colour-blind-safe set, adjusted to read on both light and dark.
BLUE, ORANGE, GREEN, PINK, RED, SKY, GREY = (
    "#2b8ad0",
    "#e08a00",
    "#00a07a",
    "#cc6fa3",
    "#d55e00",
    "#56b4e9",
    "#8a8f98",
)
ALGORITHM_COLOURS = {"bpe": BLUE, "wordpiece": ORANGE, "unigram": GREEN}
MARGINS = {"l": 80, "r": 10, "t": 40, "b": 70}  # one that has to grow costs a second drawing


class Chart(NamedTuple):
    """A Plotly figure as nested lists and dicts, with no shorthands such as `x_title`."""

    data: list[dict[str, Any]]
    layout: dict[str, Any]


def figure(traces: list[dict[str, Any]], *, height: int = 320, **layout: Any) -> Chart:
    defaults = {
        "height": height,
        "margin": MARGINS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,  # so that a finger on a chart still scrolls the page
        "datarevision": 1,  # Streamlit hands each chart to Plotly twice; this says that the data is the same
    }
    return Chart(traces, defaults | layout)


def with_font_size(chart: Chart, size: int) -> Chart:
    font = {"font": {"size": size}}
    axis = {"tickfont": {"size": size}, "title": font}
    return Chart(chart.data, _merged(chart.layout, font | {"legend": font, "xaxis": axis, "yaxis": axis}))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        name: _merged(base.get(name, {}), change) if isinstance(change, dict) else change
        for name, change in changes.items()
    }


def following(first: float, last: float, xref: str = "x") -> list[dict[str, Any]]:
    """Two unseen shapes over a range, so that a chart follows a player or slider without being drawn again.

    static/player.css cuts the first down to a cursor. Under Predict, the second covers the steps to come.
    """
    box = {"type": "rect", "xref": xref, "x0": first, "x1": last, "yref": "paper", "y0": 0, "y1": 1}
    return [box | {"line": {"width": 0}} for _ in range(2)]


def cursor_at(share: float) -> str:
    """Markup that places the cursor on a page with no player."""
    return f"<style>.st-key-following .shapelayer {{ --step: {share} }}</style>"


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, **options}
