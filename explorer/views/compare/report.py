"""The whole comparison as a file: one long CSV table, or one HTML page that needs nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Any, NamedTuple

from explorer.engine.metrics import cost
from explorer.engine.metrics.groups import GROUP_MEASURES, group_changes, group_costs, shares
from explorer.engine.metrics.holdout import DataSplit
from explorer.engine.metrics.intervals import Bootstrap, Estimate
from explorer.engine.metrics.morphemes import Boundaries, MorphemeList
from explorer.engine.metrics.ranking import Entry, rank
from explorer.engine.metrics.scorecard import TALLY, Score
from explorer.engine.metrics.sizes import Curve, attention_cost, embedding_parameters
from explorer.engine.metrics.vocabulary_overlap import bare_pieces, overlap, piece_lengths
from explorer.engine.wording import distinct_names
from explorer.views import markup
from explorer.views.compare import aligned, cells, groups, probes, scorecard, sizes, vocabulary
from explorer.views.escaping import to_csv

_COLUMNS = ("section", "tokenizer", "of", "measure", "value", "low", "high", "note", "temperature")
_ORIGIN_NOTES = {"seen": "trained on the test text", "outside": "trained elsewhere", "baseline": "baseline"}
_SOURCE_NOTES = {"training": "measured on the training text", "whole": "measured on the whole text"}
_PAGE = """
:root { color-scheme: light dark; }
body { margin: 0; background: var(--paper); font: 16px/1.45 system-ui, sans-serif; }
main { max-width: 66rem; margin: auto; padding: 1rem 1rem 4rem; }
h2 { margin: 2rem 0 0.4rem; } h3 { margin: 1.2rem 0 0.2rem; } .scroll { margin: 0.5rem 0; }
"""


@dataclass(frozen=True)
class Findings:
    corpus: str  # its name
    split: DataSplit
    bootstrap: Bootstrap
    entries: Sequence[Entry]
    scores: Sequence[Score]
    text: str
    curves: Mapping[int, Curve]
    size: int | None  # the common vocabulary size, if anything was trained
    width: int
    weighting: groups.Weighting
    reference: int  # the group that the others are relative to
    morphemes: MorphemeList | None
    boundaries: Sequence[Boundaries]

    @property
    def weightings(self) -> list[groups.Weighting]:
        """The chosen temperature first, if anything was trained at it."""
        return [*[self.weighting] * bool(self.weighting.scores), groups.Weighting(1.0, {})]

    @property
    def points(self) -> dict[int, int]:
        """The cost of each entry that has one size only, by its index."""
        return {
            index: self.scores[index].total("cost")
            for index in sizes.without_curve(self.entries, self.curves)
        }

    @property
    def measures(self) -> list[str]:
        return [measure for measure in GROUP_MEASURES if self.split.parallel or measure != "relative"]


class _Figure(NamedTuple):
    section: str
    of: Any
    measure: str
    value: Any  # None where there is nothing to measure
    temperature: float = 1.0


def report_html(found: Findings, styles: str) -> str:
    """`styles` is the app's own style element, so that the tables look as they do on the page."""
    sections = "".join(f"<h2>{escape(title)}</h2>{body}" for title, body in _sections(found) if body)
    title = f"Tokenizers compared on {found.corpus}"
    opening = f"<h1>{escape(title)}</h1><p>{escape(scorecard.basis(found.split))}</p>"
    if found.weighting.scores:
        opening += markup.note(
            f"Languages and domains gives the figures at temperature {found.weighting.temperature:g}, "
            "and then at 1. Every other section is at temperature 1, as it is in the app."
        )
    main = f"<main class='ours'>{opening}{markup.note(scorecard.CAVEAT)}{sections}</main>"
    return markup.document(title, f"{styles}<style>{_PAGE}</style>", f"<body class='stApp'>{main}</body>")


def report_csv(found: Findings) -> bytes:
    """A row for each figure."""
    notes = {entry.label: _ORIGIN_NOTES.get(entry.origin, "") for entry in found.entries}
    everywhere = _SOURCE_NOTES.get(found.split.source, "")
    rows = []
    for label, (section, of, measure, value, temperature) in _figures(found):
        estimate = value if isinstance(value, Estimate) else Estimate(value)
        note = "; ".join(filter(None, [notes.get(label, ""), everywhere]))
        rows.append((section, label, of, measure, *estimate, note, temperature))
    return to_csv(dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)))


def _sections(found: Findings) -> Iterator[tuple[str, str]]:
    split, entries, scores = found.split, found.entries, found.scores
    ranking = rank(entries, scores, found.bootstrap)
    parts = scorecard.verdict, scorecard.scorecard, scorecard.other_measures
    card = "".join(part(split, entries, scores, ranking) for part in parts)
    yield "Scorecard", card + scorecard.definitions(split) + scorecard.arithmetic(entries, scores)
    yield "Side by side", aligned.side_by_side(entries, found.text)
    by_size = sizes.size_table(entries, found.curves, found.width, found.size or 0)
    by_size = by_size and markup.note(sizes.EXACTNESS) + by_size
    yield "Vocabulary size", by_size + sizes.point_table(entries, found.points, found.width)
    if len(split.groups) > 1 or found.weighting.scores:
        yield "Languages and domains", "".join(_group_tables(found))
    subword = [entry for entry in entries if entry.origin != "baseline"]
    their_scores = [score for entry, score in zip(entries, scores, strict=True) if entry.origin != "baseline"]
    tables = (
        f"<h3>{label}</h3>{markup.note(lesson)}"
        + (probes.probe_table(subword, texts) if texts else probes.shredded_table(subword, their_scores))
        for label, lesson, texts in probes.PROBES.values()
    )
    yield "Probes", "".join(tables)
    pieces = [bare_pieces(entry.tokenizer.vocabulary) for entry in subword]
    yield "Shared pieces", vocabulary.overlap_table(subword, pieces)
    yield "Piece lengths", vocabulary.length_table(subword, pieces)
    if found.morphemes:
        yield "Morpheme boundaries", vocabulary.boundary_table(entries, found.boundaries, found.morphemes)
    settings = (
        cells.entry_row(entry, [f"<td>{escape(_spelled_out(asdict(entry.settings)))}</td>"])
        for entry in entries
        if entry.settings
    )
    yield "Training settings", cells.table("Training settings", [], settings) if found.curves else ""


def _group_tables(found: Findings) -> Iterator[str]:
    for weighting in found.weightings:
        for measure in found.measures:
            title = GROUP_MEASURES[measure].replace("one group", found.split.groups[found.reference].name)
            title += f", at temperature {weighting.temperature:g}" * (found.split.source != "whole")
            yield f"<h3>{escape(title)}</h3>"
            yield groups.group_table(
                found.split, found.bootstrap, found.entries, found.scores, weighting, measure, found.reference
            )


def _spelled_out(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in settings.items() if value not in (None, ()))


def _figures(found: Findings) -> Iterator[tuple[str, _Figure]]:
    """Each with the label of its tokenizer."""
    relative = rank(found.entries, found.scores, found.bootstrap).relative
    pieces = {entry.label: bare_pieces(entry.tokenizer.vocabulary) for entry in found.entries}
    for index, (entry, score) in enumerate(zip(found.entries, found.scores, strict=True)):
        card: dict[str, Any] = {"vocab_size": entry.tokenizer.vocab_size, **score.metrics}
        card |= {"cost_against_best": relative[index]} | {f: score.total(f) for f in TALLY.names or ()}
        figures = [_Figure("scorecard", "", *item) for item in card.items()]
        figures += [*_size_figures(found, index), *_group_figures(found, index)]
        probed = [text for _, _, texts in probes.PROBES.values() for text in texts]
        for section, texts in ("side_by_side", [found.text]), ("probes", probed):
            figures += [
                _Figure(section, text, "cost", cost.encode(entry.tokenizer, text).cost) for text in texts
            ]
        own = pieces[entry.label]
        figures += [
            _Figure("overlap", name, "share_of_pieces", overlap(own, pieces[name])) for name in pieces
        ]
        lengths = zip(vocabulary.LENGTHS, piece_lengths(own), strict=True)
        figures += [_Figure("lengths", length, "share_of_pieces", share) for length, share in lengths]
        if found.morphemes:
            counts, name = found.boundaries[index], found.morphemes.name
            figures += [
                _Figure("morphemes", name, m, getattr(counts, m)) for m in ("precision", "recall", "f1")
            ]
        yield from ((entry.label, figure) for figure in figures if figure.value is not None)
    names = distinct_names(document.name for document in found.split.training.documents)
    for temperature, _ in found.weightings if found.split.source != "whole" else []:
        for name, share in zip(names, shares(found.split.training, temperature).tolist(), strict=True):
            yield "", _Figure("training", name, "share_of_training", share, temperature)


def _size_figures(found: Findings, index: int) -> Iterator[_Figure]:
    if (curve := found.curves.get(index)) and curve.costs:
        reference = sizes.attention_reference(found.curves, found.size or 0).cost
        for size, tokens in curve.costs.items():
            yield _Figure("size", size, "cost" if curve.exact else "approximate_cost", tokens)
            yield _Figure("size", size, "embedding_parameters", embedding_parameters(size, found.width))
            yield _Figure("size", size, "relative_attention_cost", attention_cost(tokens, reference))
    elif index in (points := found.points):
        size = found.entries[index].tokenizer.vocab_size
        yield _Figure("size", size, "cost", points[index])
        yield _Figure("size", size, "embedding_parameters", embedding_parameters(size, found.width))


def _group_figures(found: Findings, index: int) -> Iterator[_Figure]:
    split, bootstrap, plain = found.split, found.bootstrap, found.scores[index]
    names = {
        "relative": f"cost_relative_to {split.groups[found.reference].name}",
        "characters": "tokens_per_100_characters",
        "bytes": "tokens_per_100_bytes",
        "words": "tokens_per_word",
    }
    scores = {1.0: plain}
    if weighted := found.weighting.scores.get(index):
        scores = {found.weighting.temperature: weighted} | scores
    for temperature, score in scores.items():
        columns = {names[m]: group_costs(split, bootstrap, score, m, found.reference) for m in found.measures}
        totals: dict[str, Any] = {"cost": score.total("cost")}
        if temperature != 1:
            change = f"cost_ratio_at_temperature {temperature:g}"
            columns[change] = group_changes(bootstrap, plain, score)
            totals[change] = bootstrap.ratio(score.costs, plain.costs)
        for name, column in columns.items():
            for group, value in zip(split.groups, column, strict=True):
                yield _Figure("groups", group.name, name, value, temperature)
        yield from (_Figure("groups", "", name, value, temperature) for name, value in totals.items())
