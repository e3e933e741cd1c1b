"""A tournament tree, which keeps track of the lowest of some integers as they change.

With n leaves, the entries are nodes n to 2n - 1 of an array. Every other node i holds the lower of nodes 2i
and 2i + 1, so node 1 holds the lowest of all. Unlike in a heap, an entry stays in its place, and changing it
takes no branch that the processor could mispredict.
"""

import numpy as np

from explorer.engine.arrays import Array
from explorer.engine.kernels import at, helper

NO_ENTRY = np.int64(2**63 - 1)


@helper
def leaves_for(entries: int) -> int:
    leaves = 1
    while leaves < entries:
        leaves *= 2
    return leaves


@helper
def play(tree: Array, leaves: int) -> None:
    """Fill in the nodes above the leaves."""
    for node in range(leaves - 1, 0, -1):
        tree[np.uint64(node)] = min(at(tree, 2 * node), at(tree, 2 * node + 1))


@helper
def winner(tree: Array) -> np.int64:
    return tree[1]


@helper
def enter(tree: Array, node: int, entry: np.int64) -> None:
    """Change a leaf, and replay the matches above it. A node's rival is node ^ 1."""
    while node > 1:
        tree[np.uint64(node)] = entry
        node, entry = node >> 1, min(entry, at(tree, node ^ 1))
    tree[1] = entry
