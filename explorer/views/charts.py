"""What all Plotly figures share. Streamlit supplies the light or dark theme."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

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


def figure(traces: list[dict[str, Any]], *, height: int = 320, **layout: Any) -> "Figure":
    """Takes plain dicts in Plotly's own nested form. Skipping validation saves most of the time."""
    # Plotly uses pandas if it is loaded, even half loaded by another thread. Importing it waits for that.
    import pandas  # noqa: F401
    from plotly.graph_objects import Figure

    defaults = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,  # so that a finger on a chart still scrolls the page
    }
    return Figure({"data": traces, "layout": defaults | layout}, _validate=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "automargin": True, **options}
