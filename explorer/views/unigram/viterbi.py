"""Viterbi as an animation: fill the table from left to right, then follow the backpointers home."""

import math
from html import escape

from explorer.engine.unigram.lattice import Lattice
from explorer.engine.wording import counted, percent
from explorer.views import markup, tokens
from explorer.views.animation import Animation, from_frames
from explorer.views.paging import ELLIPSIS
from explorer.views.unigram import paths
from explorer.views.unigram.lattice import edges_within, line_weight
from explorer.views.unigram.paths import edge_chip, edge_classes, restyle
from explorer.views.unigram.probabilities import Scale

_MOST_CANDIDATES = 5
_REVEALED = "body:not([data-concealed])"
_FADED = "--fade:0.4"
_LIT = "--ink:var(--highlight);--ring:var(--highlight);--fade:1;--least:3.5px"


def viterbi_animation(lattice: Lattice, window: range, scale: Scale) -> Animation:
    """The steps that fall in one window of the word. Their numbers are those of the whole word."""
    story = _Story(lattice, window, scale)
    forward = [story.fill(position) for position in range(window.start + 1, window.stop + 1)]
    back = [story.trace(taken) for taken in range(1, len(story.homeward) + 1)]
    return from_frames([story.opening(), *forward, *back, story.ending()])


class _Story:
    def __init__(self, lattice: Lattice, window: range, scale: Scale) -> None:
        self.lattice, self.window, self.scale = lattice, window, scale
        self.edges, self.table, self.best = lattice.edges, lattice.viterbi_table(), lattice.best()
        self.shown = edges_within(lattice, window)
        self.homeward = sorted(set(self.best.path).intersection(self.shown), reverse=True)

    def opening(self) -> str:
        start, scale = self.window.start, self.scale
        known = "The empty start" if not start else f"Position {start:,}, from the steps before this window,"
        return self._frame(
            start,
            self._unfilled(start),
            "<span class='opening'>Every split is a path from left to right</span>",
            f"<p>Each line is a piece, with its {scale.name}. Along a path they "
            f"{'add up' if scale.logs else 'multiply'}. Viterbi keeps only the best score for each position, "
            f"so it never has to list the paths.</p><p class='note'>{known} scores "
            f"{scale.write(self.table[start][0])}. Step forward for the next position.</p>",
        )

    def fill(self, position: int) -> str:
        winner = self.table[position][1]
        assert winner is not None
        arriving = [index for index in self.shown if self.edges[index].end == position]
        likeliest = sorted(arriving, key=lambda index: (index != winner, -self._total(index)))
        head = markup.headings("Last piece", "From") + markup.number_headings("Best there", "Piece", "Total")
        rows = (self._candidate(index, winner) for index in sorted(likeliest[:_MOST_CANDIDATES]))
        notes = []
        if len(arriving) > _MOST_CANDIDATES:
            notes.append(f"Not listed: {counted(len(arriving) - _MOST_CANDIDATES, 'lower total')}.")
        if len(arriving) > 1 and math.isclose(self._total(likeliest[1]), self._total(winner), abs_tol=1e-12):
            exact = self._total(likeliest[1]) == self._total(winner)
            notes.append("A tie: the longest last piece wins." if exact else "A tie, but for rounding.")
        style = [
            self._unfilled(position),
            restyle(edge_classes(self.shown), _FADED),
            restyle(edge_classes(self._backpointers(position - 1)), "--fade:1"),
            restyle(edge_classes(arriving), "--ink:var(--accent);--fade:1;--least:2px;--dash:5 3"),
            restyle([f"p{position}"], "--ring:var(--highlight)"),
            restyle([f"p{position}"], "--filled:hidden", "body[data-concealed]"),
            restyle([f"e{winner}"], f"{_LIT};--dash:none", _REVEALED),
        ]
        return self._frame(
            position,
            "".join(style),
            f"Position {position:,}: <span class='question'>which piece arrives best?</span>"
            f"<span class='answer'>arrive by {edge_chip(self.lattice, winner, 'lit')} "
            f"<span class='note'>{' '.join(notes)}</span></span>",
            markup.table(head, rows, "candidates"),
        )

    def trace(self, taken: int) -> str:
        followed = self.homeward[:taken]
        edge = self.edges[followed[-1]]
        style = [
            restyle(edge_classes(self.shown), _FADED),
            restyle(edge_classes(self._backpointers(self.window.stop)), "--fade:1"),
            restyle([*edge_classes(followed[:-1]), *(f"p{self.edges[i].end}" for i in followed)], _LIT),
            restyle([f"e{followed[-1]}", f"p{edge.start}"], _LIT, _REVEALED),
        ]
        chips = [edge_chip(self.lattice, index, "lit" * (index == followed[-1])) for index in followed[::-1]]
        unfinished = self.edges[followed[0]].end < len(self.lattice.symbols)
        so_far = tokens.row([ELLIPSIS * (edge.start > 0), *chips, ELLIPSIS * unfinished])
        return self._frame(
            edge.start,
            "".join(style),
            f"Trace back: <span class='question'>which piece led to {edge.end:,}?</span>"
            f"<span class='answer'>{edge.end:,} was reached from {edge.start:,}</span>",
            f"<p class='large answer'>{so_far}</p>"
            "<p class='note'>Each cell of the table remembers where its best score came from. "
            "Read from the end, those backpointers spell the best path.</p>",
        )

    def ending(self) -> str:
        marginals, greedy = self.lattice.marginals(), self.lattice.greedy()
        strays = set(greedy.path).intersection(self.shown).difference(self.best.path)
        stops = {f"p{end}" for index in self.homeward for end in self.edges[index][:2]}
        style = [restyle([f"e{i}"], f"--width:{line_weight(marginals[i])}px", _REVEALED) for i in self.shown]
        style += [
            restyle(edge_classes(sorted(strays)), "--ink:currentColor;--least:2.5px;--dash:2 4", _REVEALED),
            restyle([*edge_classes(self.homeward), *sorted(stops)], f"{_LIT};--least:0px", _REVEALED),
            restyle(["lat-cell"], "--filled:hidden", "body[data-concealed]"),
        ]
        share = percent(math.exp(self.best.log_prob - self.lattice.log_total()))
        _, *second = self.lattice.nbest(2)
        is_tie = any(math.isclose(path.log_prob, self.best.log_prob, rel_tol=1e-12) for path in second)
        longest = "Taking the longest piece each time finds the same path."
        if greedy.path != self.best.path:
            longest = (
                "<span class='line-key greedy'></span>Taking the longest piece each time gives "
                f"{paths.telling_chips(greedy, self.best)} at {self.scale.write(greedy.log_prob)}."
            )
        return self._frame(
            self.window.start,
            "".join(style),
            "Best path<span class='question'>: which is it?</span> "
            f"<span class='answer'>{paths.path_chips(self.best, self.window)}</span>",
            f"<div class='answer solved'><p><span class='line-key'></span>{self.scale.name.capitalize()} "
            f"{paths.working(self.best, self.scale)}, which is {escape(share)} of all paths' probability."
            f"{' Another path ties with it.' * is_tie}</p>"
            f"<p>{longest}</p><p class='note'>A heavier line is more often taken. "
            "Press play to watch Viterbi.</p></div>",
        )

    def _candidate(self, index: int, winner: int) -> str:
        edge, write = self.edges[index], self.scale.write
        mark = "✓ " * (index == winner)
        return (
            f"<tr class='{'winning' * (index == winner)}'><td>{edge_chip(self.lattice, index)}</td>"
            f"<td>{edge.start:,}</td><td class='number'>{write(self.table[edge.start][0])}</td>"
            f"<td class='number'>{f'{self.scale.operator} {write(edge.score)}'.replace('+ −', '− ')}</td>"
            f"<td class='number'><span class='answer'>{mark}= {write(self._total(index))}</span></td></tr>"
        )

    def _total(self, index: int) -> float:
        return self.table[self.edges[index].start][0] + self.edges[index].score

    def _backpointers(self, position: int) -> list[int]:
        return [last for _, last in self.table[self.window.start + 1 : position + 1] if last is not None]

    def _unfilled(self, position: int) -> str:
        return restyle(
            (f"p{later}" for later in range(position + 1, self.window.stop + 1)), "--filled:hidden"
        )

    def _frame(self, position: int, style: str, headline: str, body: str) -> str:
        along = (position - self.window.start) / len(self.window)
        return (
            f"<style>{style}</style><div class='viterbi' data-along='{along:.2f}'>"
            f"<p class='headline'>{headline}</p>{body}</div>"
        )
