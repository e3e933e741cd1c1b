"""Paths through one word's lattice: as chips, as an n-best list, and lit up in the graph."""

import math
from collections.abc import Iterable, Sequence
from html import escape

from explorer.engine.inspection.alignment import shared_start
from explorer.engine.unigram.lattice import Lattice, Segmentation
from explorer.engine.wording import count, percent, plural, signed
from explorer.views import markup, paging, tokens
from explorer.views.paging import ELLIPSIS
from explorer.views.unigram.lattice import becomes, edge_look
from explorer.views.unigram.probabilities import PRODUCTS, Scale

_LISTED_IF_LONG, _LONG_WORD = 5, 500
TELLING_ROOM = 40  # characters
# The animation's first and last frames leave the graph free for a path from the list.
_AT_REST = "body:is(:not([data-concealed])[data-solved], :not([data-predicting]):has(.viterbi .opening))"


def listed(lattice: Lattice, most: int) -> list[Segmentation]:
    """The best paths; only a few for a word so long that more would be slow."""
    return lattice.nbest(_LISTED_IF_LONG if len(lattice.symbols) > _LONG_WORD else most)


def edge_chip(lattice: Lattice, index: int, classes: str = "") -> str:
    edge = lattice.edges[index]
    label, style = edge_look(lattice, edge)
    if edge.id is None:
        label = f"{label}→{becomes(lattice, edge)}"
    return tokens.text_chip(label, f"{style} {classes}")


def path_chips(path: Segmentation, window: range) -> str:
    """The part of a path that lies in a window."""
    edges = path.lattice.edges
    shown = [i for i in path.path if edges[i].end > window.start and edges[i].start < window.stop]
    before, after = shown[0] != path.path[0], shown[-1] != path.path[-1]
    return tokens.row([ELLIPSIS * before, *(edge_chip(path.lattice, i) for i in shown), ELLIPSIS * after])


def parting(path: Segmentation, best: Segmentation) -> int:
    """The position where a path first leaves the best one."""
    if path.path == best.path:
        return 0
    return path.lattice.edges[path.path[shared_start(path.path, best.path)]].start


def telling_chips(path: Segmentation, best: Segmentation, room: float = TELLING_ROOM) -> str:
    chips = [edge_chip(path.lattice, index) for index in path.path]
    return tokens.row(paging.where_it_differs(chips, path.path, best.path, room))


def working(path: Segmentation, scale: Scale) -> str:
    return scale.working([path.lattice.edges[index].score for index in path.path])


def restyle(classes: Iterable[str], declarations: str, when: str = "") -> str:
    """A CSS rule for parts of the stepped lattice. `when` is a selector for the body."""
    selector = ",".join(f".{name}" for name in classes)
    return f"{when} .st-key-picture-lattice :is({selector}){{{declarations}}}" if selector else ""


def edge_classes(indices: Iterable[int]) -> list[str]:
    return [f"e{index}" for index in indices]


def summary(lattice: Lattice) -> str:
    paths, entropy = lattice.path_count(), lattice.entropy()
    return (
        f"<p class='path-summary'><span><b>{count(paths)}</b> {plural(paths, 'path')}</span>"
        f"<span>entropy <b>{signed(entropy)}</b> nats ({signed(entropy / math.log(2))} bits)</span></p>"
    )


def nbest_rows(paths: Sequence[Segmentation], scale: Scale) -> list[str]:
    total = paths[0].lattice.log_total()
    return [
        f"<span>{rank}</span>{telling_chips(path, paths[0])}"
        f"<span class='number'>{scale.write(path.log_prob, 3)}</span>"
        f"<span class='number'>{escape(percent(math.exp(path.log_prob - total)))}</span>"
        for rank, path in enumerate(paths, 1)
    ]


def probabilities_table(paths: Sequence[Segmentation]) -> str:
    """What a class needs to guess how often each path is drawn."""
    rows = (
        f"<tr><td>{telling_chips(path, paths[0])}</td>"
        f"{markup.number_cells(PRODUCTS.write(path.log_prob))}</tr>"
        for path in paths
    )
    return markup.table(markup.headings("Likeliest paths") + markup.number_headings("Probability"), rows)


def nbest_heading(scale: Scale) -> str:
    return (
        "<div class='path-heading'><span>Choose a path</span>"
        f"<span class='number'>{'log P' if scale.logs else 'P'}</span>"
        "<span class='number'>Share</span></div>"
    )


def chosen_path(path: Segmentation, rank: int, shown: Iterable[int], scale: Scale) -> str:
    """A listed path's arithmetic, and the style that marks it in the graph."""
    marked = edge_classes(set(path.path).intersection(shown)) if rank > 1 else []
    style = restyle(marked, "--ink:var(--accent);--ring:var(--accent);--least:4px;--dash:9 3", _AT_REST)
    key = "<span class='line-key chosen'></span>" * (rank > 1)
    also = f", so P = {PRODUCTS.write(path.log_prob)}" * scale.logs
    return f"<style>{style}</style><p class='note'>{key}Path {rank}: {working(path, scale)}{also}</p>"
