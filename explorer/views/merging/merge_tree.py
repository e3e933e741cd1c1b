"""How tokens were put together, as a Graphviz forest."""

from collections.abc import Sequence
from itertools import count

from explorer.engine.merging.bpe import MergeTree
from explorer.engine.vocabulary import Vocabulary
from explorer.views import paging, tokens
from explorer.views.charts import GREY
from explorer.views.escaping import for_dot

_MOST_NODES = 70  # beyond this the picture shrinks until it cannot be read
_LEVEL_HEIGHT, _CHARACTER_WIDTH, _NODE_MARGIN = 70, 9, 28  # in pixels, as Graphviz lays these nodes out


def merge_tree_dot(
    vocabulary: Vocabulary,
    trees: Sequence[MergeTree],
    bytes_as: str = "text",
    room: tuple[int, int] | None = None,
) -> str:
    """Finished tokens stand on top, each with the number of the merge that made it.

    `room` is a width and a height in pixels. The lower levels are left out if they would not fit in it.
    """
    import graphviz

    graph = graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "ordering": "out", "nodesep": "0.12", "ranksep": "0.15"},
        node_attr={"shape": "box", "style": "rounded", "fontname": "monospace", "fontsize": "13"},
        edge_attr={"color": GREY, "arrowhead": "none"},
    )

    numbers, depth = count(), _depth_that_fits(trees)
    if room:
        depth = min(depth, room[1] // _LEVEL_HEIGHT - 1)
        while depth > 1 and sum(_width(vocabulary, tree, bytes_as, depth) for tree in trees) > room[0]:
            depth -= 1

    def add(tree: MergeTree, level: int) -> str:
        name = f"n{next(numbers)}"
        text = for_dot(_label(vocabulary, tree, bytes_as))
        if tree.rank is not None:
            text += rf"\nmerge {tree.rank + 1:,}" + ("…" if level == depth else "")
        classes = f"tree-token {tokens.style(vocabulary, tree.id)}" + (" root" if level == 0 else "")
        graph.node(
            name, graphviz.nohtml(text), height="0.3", width="0.3", margin="0.07", **{"class": classes}
        )
        for part in tree.parts if level < depth else ():
            graph.edge(name, add(part, level + 1))
        return name

    for tree in trees[:_MOST_NODES]:
        add(tree, 0)
    return graph.source


def groups_that_fit(
    vocabulary: Vocabulary, trees: Sequence[MergeTree], bytes_as: str, width: int
) -> list[range]:
    """Runs of trees that stand side by side in `width` pixels, each with at least its two halves."""
    groups, first, used = [], 0, 0.0
    for index, tree in enumerate(trees):
        needed = _width(vocabulary, tree, bytes_as, 1)
        if used and used + needed > width:
            groups.append(range(first, index))
            first, used = index, 0
        used += needed
    return [*groups, range(first, len(trees))]


def _label(vocabulary: Vocabulary, tree: MergeTree, bytes_as: str) -> str:
    return tokens.shorten(tokens.label(vocabulary, tree.id, bytes_as), 24)


def _width(vocabulary: Vocabulary, tree: MergeTree, bytes_as: str, levels: int) -> float:
    characters = max(
        paging.text_width(_label(vocabulary, tree, bytes_as)), len("merge 1,000") if tree.parts else 0
    )
    below = sum(_width(vocabulary, part, bytes_as, levels - 1) for part in tree.parts if levels)
    return max(characters * _CHARACTER_WIDTH + _NODE_MARGIN, below)


def _depth_that_fits(trees: Sequence[MergeTree]) -> int:
    depth, nodes, level = 0, len(trees), list(trees)
    while (level := [part for tree in level for part in tree.parts]) and nodes + len(level) <= _MOST_NODES:
        depth, nodes = depth + 1, nodes + len(level)
    return depth
