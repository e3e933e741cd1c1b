"""A word's lattice as a Graphviz graph: positions along a line, and an arc for each piece.

Every coordinate is given, so that the picture is compact and the same whatever is highlighted. Colours come
from static/unigram.css, by class: `e7` is everything drawn for edge 7, and `p3` for position 3.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from explorer.engine.text.units import utf8
from explorer.engine.unigram.lattice import Edge, Lattice
from explorer.engine.wording import percent
from explorer.views import tokens
from explorer.views.escaping import for_dot
from explorer.views.unigram.probabilities import LOGS, Scale

WINDOW = 13  # symbols; more would shrink the text too far
_DEEPEST, _DEEPEST_IF_ALL = 6, 40  # arcs over one symbol

# In points. All text has one size, which is 16 px where the picture is drawn at its natural size.
_FONT = 12
_CELL, _LANE, _FIRST_ABOVE, _FIRST_BELOW, _CORNER, _OVERHANG = 41, 18, 21, 32, 16, 21
_ROOMY_CELL, _PHONE_WIDTH = 54, 285  # a short word spreads out, but only as far as fits a phone
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"

Point = tuple[float, float]


def windows(size: int) -> list[range]:
    """A word of `size` symbols in nearly equal stretches that each fit one picture."""
    parts = max(math.ceil(size / WINDOW), 1)
    return [range(size * part // parts, size * (part + 1) // parts) for part in range(parts)]


def lattice_dot(
    lattice: Lattice, window: range | None = None, *, shares: bool = False, every: bool = False
) -> str:
    """The best path is highlighted, and a line is as heavy as the share of paths that take it.

    Pieces are labelled with their log probability, or with that share. The default window is the first.
    """
    window = window or windows(len(lattice.symbols))[0]
    best, marginals = set(lattice.best().path), lattice.marginals()
    notes = {
        index: percent(marginals[index]) if shares else LOGS.write(lattice.edges[index].score)
        for index in drawn_edges(lattice, window, every=every)
    }
    drawing = _Drawing(lattice, window, notes)
    for index in drawing.heights:
        drawing.piece(index, line_weight(marginals[index]), "best" * (index in best))
    drawing.caption()
    return drawing.finish()


def unmarked_dot(lattice: Lattice, window: range, drawn: Iterable[int], scale: Scale) -> str:
    """The pieces and their scores, with no hint of which paths are likely."""
    return _unmarked(lattice, window, drawn, scale).finish()


def viterbi_dot(lattice: Lattice, window: range, drawn: Iterable[int], scale: Scale) -> str:
    """The lattice with nothing highlighted, over Viterbi's table. The frames of an animation restyle it."""
    table = lattice.viterbi_table()
    cells = {
        position: scale.write(score) + ("" if last is None else f"\nfrom {lattice.edges[last].start}")
        for position, (score, last) in enumerate(table[window.start : window.stop + 1], window.start)
    }
    drawing = _unmarked(lattice, window, drawn, scale, "\n".join(cells.values()).split("\n"))
    floor = min(-16, *drawing.heights.values()) - 28
    drawing.box("best", (-drawing.cell / 2 - 12, floor), "best", 22, 30, "lat-caption")
    for position, text in cells.items():
        place = (drawing.x(position), floor)
        drawing.box(
            f"t{position}", place, text, drawing.cell - 3, 31, f"lat-cell p{position}", style="filled"
        )
    return drawing.finish()


def _unmarked(
    lattice: Lattice, window: range, drawn: Iterable[int], scale: Scale, under_positions: Iterable[str] = ()
) -> "_Drawing":
    notes = {index: scale.write(lattice.edges[index].score) for index in drawn}
    drawing = _Drawing(lattice, window, notes, under_positions)
    for index in drawing.heights:
        drawing.piece(index, 1.3, "")
    return drawing


def viterbi_key(scale: Scale) -> str:
    return (
        f"Each line is a piece, with its {scale.name}, and each cell below holds the best score up to its "
        "position. At the last step, orange is the best path, dots are the longest piece each time, and a "
        "heavier line is more often taken."
    )


def line_weight(share: float) -> float:
    return round(0.8 + 5 * share, 2)


def edges_within(lattice: Lattice, window: range) -> list[int]:
    """The edges that cover any of the window's symbols."""
    return [i for i, edge in enumerate(lattice.edges) if edge.end > window.start and edge.start < window.stop]


def drawn_edges(
    lattice: Lattice, window: range, keep: Iterable[int] = (), *, every: bool = False
) -> list[int]:
    """As `edges_within`, less the least likely arcs where they would pile too high to read."""
    marginals, kept = lattice.marginals(), {*lattice.best().path, *lattice.greedy().path, *keep}
    depths: Counter[int] = Counter()
    drawn = []
    for index in sorted(edges_within(lattice, window), key=lambda i: (i not in kept, -marginals[i])):
        edge = lattice.edges[index]
        covered = (
            range(max(edge.start, window.start), min(edge.end, window.stop)) if _length(edge) > 1 else ()
        )
        if all(depths[symbol] < (_DEEPEST_IF_ALL if every else _DEEPEST) for symbol in covered):
            depths.update(covered)
            drawn.append(index)
    return sorted(drawn)


def edge_look(lattice: Lattice, edge: Edge) -> tuple[str, str]:
    """An edge's label and the class of its chip. An unknown character is drawn as what it becomes."""
    vocabulary = lattice.tokenizer.vocabulary
    if edge.id is not None:
        return tokens.label(vocabulary, edge.id), tokens.style(vocabulary, edge.id)
    return tokens.visible(edge.piece), "byte" if vocabulary.byte_fallback else "unknown"


def becomes(lattice: Lattice, edge: Edge) -> str:
    """What is emitted for an unknown character: its bytes, or the unknown token."""
    vocabulary = lattice.tokenizer.vocabulary
    if vocabulary.byte_fallback:
        return tokens.hex_bytes(utf8(lattice.character(edge.start)))
    return "dropped" if vocabulary.unknown_id is None else tokens.label(vocabulary, vocabulary.unknown_id)


class _Drawing:
    def __init__(
        self, lattice: Lattice, window: range, notes: Mapping[int, str], under_positions: Iterable[str] = ()
    ) -> None:
        """`notes` has the figure beside each edge that is drawn. Positions move apart to fit the figures."""
        from graphviz import Graph

        self.lattice, self.window, self.notes = lattice, window, notes
        self.heights = _heights(lattice.edges, notes)
        emitted = [becomes(lattice, lattice.edges[i]) for i in notes if lattice.edges[i].id is None]
        widest = max(
            map(_note_width, [*notes.values(), *(f" {text} " for text in emitted), *under_positions])
        )
        self.cell = max(min(_ROOMY_CELL, _PHONE_WIDTH / (len(window) + 1)), _CELL, widest + 4)
        crowded = len(set(self.heights.values())) > _DEEPEST + 3
        classes = "lat" + " crowded" * crowded
        self.graph = Graph(
            graph_attr={
                "layout": "nop2",  # Graphviz's engine for coordinates that are given
                "outputorder": "edgesfirst",
                "bgcolor": "transparent",
                "class": classes,
                "tooltip": " ",
                "pad": "0.03",
            },
            node_attr={"shape": "box", "style": "rounded,filled", "fillcolor": "white", "fixedsize": "shape"},
        )

    def x(self, position: int) -> float:
        """A piece that reaches outside the window runs off its side."""
        along = (position - self.window.start) * self.cell
        return min(max(along, -_OVERHANG), len(self.window) * self.cell + _OVERHANG)

    def box(
        self,
        name: str,
        at: Point,
        text: str,
        width: float,
        height: float,
        classes: str,
        size: float = _FONT,
        **more: str,
    ) -> None:
        from graphviz import nohtml

        label = r"\n".join(map(for_dot, text.split("\n")))
        sizes = {"width": f"{width / 72:.3f}", "height": f"{height / 72:.3f}", "fontsize": f"{size:.1f}"}
        self.graph.node(name, nohtml(label), pos=_points([at]), **sizes, **more, **{"class": classes})

    def piece(self, index: int, weight: float, marks: str) -> None:
        edge, y, note = self.lattice.edges[index], self.heights[index], self.notes[index]
        left, right = self.x(edge.start), self.x(edge.end)
        label, style = edge_look(self.lattice, edge)
        classes, middle = f"e{index} {marks}", (left + right) / 2
        note_width = _note_width(note) + 3
        room = right - left - (note_width + 10 if y else 22)
        label = tokens.shorten(label, max(int(room / _FONT / _ems("m")), 3 if y else 8))
        size = min(_FONT, room / _ems(label))
        width = max(_ems(label) * size + 6, 16)
        chip, beside = (middle - note_width / 2, y), (middle + width / 2 + 1, y)
        if not y:
            chip, beside = (middle, 0), (middle, -16)
        self.box(f"n{index}", beside, note, note_width, 11, f"lat-note {classes}")
        self.box(f"e{index}", chip, label, width, 17, f"lat-piece {style} {classes}", size)
        if edge.id is None:
            self.box(
                f"u{index}", (middle, 15), becomes(self.lattice, edge), 20, 11, f"lat-note {style} {classes}"
            )
        ends = edge.start >= self.window.start, edge.end <= self.window.stop
        line = {"pos": _points(_arc(left, right, y, *ends)), "class": f"lat-line {classes}"}
        self.graph.edge(f"n{index}", f"e{index}", penwidth=str(weight), **line)

    def finish(self) -> str:
        for position in range(self.window.start, self.window.stop + 1):
            name, size = str(position), min(_FONT, 18 / len(str(position)) / 0.5)
            self.box(f"p{name}", (self.x(position), 0), name, 18, 18, f"lat-stop p{name}", size)
        # Headroom, so that a small lattice is not blown up to fill the picture.
        self.box("headroom", (0, _FIRST_ABOVE + _LANE), "", 1, 1, "lat-caption")
        return self.graph.source

    def caption(self) -> None:
        window, size = self.window, len(self.lattice.symbols)
        if len(window) < size:
            text = f"characters {window.start + 1:,} to {window.stop:,} of {size:,}"
            place = (len(window) * self.cell / 2, max(_LANE, *self.heights.values()) + _FIRST_ABOVE)
            self.box("window", place, text, 200, 12, "lat-caption")


def _heights(edges: Sequence[Edge], drawn: Iterable[int]) -> dict[int, float]:
    """Single characters lie on the line. Each longer piece takes the nearest free lane, above or below."""
    heights: dict[int, float] = {}
    taken: set[tuple[int, int]] = set()
    for index in sorted(drawn, key=lambda index: _length(edges[index])):
        covered = range(edges[index].start, edges[index].end)
        if len(covered) == 1:
            heights[index] = 0
            continue
        lane = next(lane for lane in count() if taken.isdisjoint((lane, symbol) for symbol in covered))
        taken.update((lane, symbol) for symbol in covered)
        heights[index] = -_FIRST_BELOW - lane // 2 * _LANE if lane % 2 else _FIRST_ABOVE + lane // 2 * _LANE
    return heights


def _arc(left: float, right: float, y: float, rises: bool, lands: bool) -> list[Point]:
    """Three Bézier curves: up to the lane, along it, and down again."""
    a, b = left + _CORNER, right - _CORNER
    bend = _CORNER / 6
    up = [(left, y * (not rises)), (left + bend, y * (0.8 if rises else 1)), (left + 2 * bend, y), (a, y)]
    down = [(right - 2 * bend, y), (right - bend, y * (0.8 if lands else 1)), (right, y * (not lands))]
    return [*up, (a, y), (b, y), (b, y), *down]


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _length(edge: Edge) -> int:
    return edge.end - edge.start


def _note_width(text: str) -> float:
    """In points, in the page's proportional font."""
    return _FONT * sum(
        0.25 if c in "., " else 0.85 if c == "%" else 0.38 if c in _RAISED else 0.5 for c in text
    )


def _ems(text: str) -> float:
    """The width of a piece's label, in the monospaced font."""
    return max(sum(1.05 if unicodedata.east_asian_width(c) in "WF" else 0.6 for c in text), 0.6)
