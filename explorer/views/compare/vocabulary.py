"""Vocabularies side by side: shared pieces, their lengths, and morpheme boundaries."""

from collections.abc import Sequence, Set

from explorer.engine.metrics.morphemes import Boundaries, MorphemeList
from explorer.engine.metrics.ranking import Entry
from explorer.engine.metrics.vocabulary_overlap import LONGEST_COUNTED, overlap, piece_lengths
from explorer.engine.wording import percent
from explorer.views import charts, markup
from explorer.views.compare import cells
from explorer.views.escaping import for_plotly

LENGTHS = [*map(str, range(1, LONGEST_COUNTED)), f"{LONGEST_COUNTED}+"]


def overlap_table(entries: Sequence[Entry], pieces: Sequence[Set[bytes]]) -> str:
    rows = []
    for row, (entry, own) in enumerate(zip(entries, pieces, strict=True)):
        drawn = (
            "<td class='number muted'>itself</td>"
            if column == row
            else cells.number(percent(overlap(own, other)), f"{len(own & other):,}", bar=overlap(own, other))
            for column, other in enumerate(pieces)
        )
        rows.append(f"<tr>{cells.named(entry.label, f'{len(own):,} pieces')}{''.join(drawn)}</tr>")
    headings = [cells.heading("Pieces of … also in", ""), *map(cells.entry_heading, entries)]
    return cells.table("Shared pieces", headings, rows, "even") + markup.note(
        "The share of each row's pieces that the column has too. Markers are set aside, so est, ##est "
        "and ▁est are one piece. Special and fallback tokens are left out."
    )


def length_chart(entries: Sequence[Entry], pieces: Sequence[Set[bytes]]) -> charts.Chart:
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": for_plotly(entry.label),
            "x": LENGTHS,
            "y": piece_lengths(own),
            "marker": cells.marker(index),
        }
        for index, (entry, own) in enumerate(zip(entries, pieces, strict=True))
    ]
    return charts.figure(
        traces,
        height=260,
        showlegend=True,
        xaxis=charts.axis("Characters in the piece", type="category"),
        yaxis=charts.axis("Share of pieces", tickformat=".0%", rangemode="tozero"),
    )


def length_table(entries: Sequence[Entry], pieces: Sequence[Set[bytes]]) -> str:
    rows = (
        cells.entry_row(entry, (cells.number(f"{share:.0%}", bar=share) for share in piece_lengths(own)))
        for entry, own in zip(entries, pieces, strict=True)
    )
    return cells.table("Piece lengths", [cells.heading("Characters", ""), *map(cells.heading, LENGTHS)], rows)


def boundary_table(entries: Sequence[Entry], found: Sequence[Boundaries], morphemes: MorphemeList) -> str:
    rows = []
    for entry, counts in zip(entries, found, strict=True):
        figures = [
            (counts.precision, f"{counts.right:,} of {counts.made:,}"),
            (counts.recall, f"{counts.right:,} of {counts.wanted:,}"),
            (counts.f1, ""),
        ]
        drawn = (cells.MISSING if v is None else cells.number(percent(v), how, bar=v) for v, how in figures)
        rows.append(cells.entry_row(entry, drawn))
    headings = [cells.heading("Tokenizer", ""), *map(cells.heading, ["Precision", "Recall", "F1"])]
    skipped = f" Rows left out, since their morphemes do not spell the word: {morphemes.skipped:,}."
    return cells.table("Morpheme boundaries", headings, rows, "even") + markup.note(
        f"Words from {morphemes.name}: {len(morphemes.words):,}.{skipped * bool(morphemes.skipped)} "
        "Precision is the share of a tokenizer's cuts that fall between morphemes, and recall the share "
        "of such places that it cuts. F1 is their harmonic mean."
    )
