"""BPE encoding as an animation: the merges on offer between neighbours, and the earliest one taken."""

from collections.abc import Sequence
from functools import cache

from explorer.engine import BPETokenizer
from explorer.engine.merging.bpe import ReplayStep
from explorer.engine.wording import counted
from explorer.views import paging, tokens
from explorer.views.animation import Animation, from_frames

_PART_BYTES = 70


def parts(words: Sequence[str], most_bytes: int = _PART_BYTES) -> list[list[str]]:
    """The words in runs that fit on a screen."""
    runs: list[list[str]] = []
    size = 0
    for word in words:
        size += len(word.encode())
        if not runs or size > most_bytes:
            runs.append([])
            size = len(word.encode())
        runs[-1].append(word)
    return runs


def replay_animation(tokenizer: BPETokenizer, words: Sequence[str], merges: int, bytes_as: str) -> Animation:
    """A step applies one merge wherever it is on offer. Words never affect each other."""

    @cache
    def chip(id: int, classes: str = "") -> str:
        return tokens.chip(tokenizer.vocabulary, id, classes, bytes_as)

    def draw(state: ReplayStep, best: int | None, made: int | None) -> str:
        cells = [chip(id, "lit" if id == made else "") for id in state.ids]
        for index, rank, _ in state.offers:
            cells[index] += f"<span class='offer{' best' * (rank == best)}'><span>{rank + 1}</span></span>"
        return tokens.row(cells)

    traces = [tokenizer.trace(word, merges) for word in words]
    states = [next(trace) for trace in traces]
    frames, made = [], None
    symbols = round(paging.width(*(chip(id) for state in states for id in state.ids)) / paging.width("a"))
    while True:
        leader = min(
            (s for s in states if s.chosen), key=lambda s: s.chosen.rank if s.chosen else 0, default=None
        )
        chosen = leader.chosen if leader else None
        total = counted(sum(len(state.ids) for state in states), "token")
        headline = f"<span class='solved'>No merge is on offer: {total}.</span>"
        if leader and chosen:
            left, right = leader.ids[chosen.index : chosen.index + 2]
            headline = (
                "<span class='question'>Which pair merges next?</span>"
                f"<span class='answer'>Next: rank {chosen.rank + 1}, "
                f"{chip(left)} + {chip(right)} → {chip(chosen.result)}</span>"
            )
        picture = "".join(draw(state, chosen.rank if chosen else None, made) for state in states)
        frames.append(
            f"<div class='headline'>{headline}</div>"
            f"<div class='replay large' style='--symbols: {symbols}'>{picture}</div>"
            "<p class='note'>Each number is a merge's rank: the order in which training learned it. "
            "The lowest goes first, wherever it is.</p>"
        )
        if chosen is None:
            return from_frames(frames)
        for number, trace in enumerate(traces):
            while (offer := states[number].chosen) and offer.rank == chosen.rank:
                states[number] = next(trace)
        made = chosen.result
