"""The scorecard."""

from explorer.engine.metrics.ranking import rank
from explorer.ui import controls, show, state
from explorer.ui.compare.lineup import Lineup
from explorer.views.compare import scorecard


def view(lineup: Lineup) -> None:
    split, entries, scores = lineup.split, lineup.entries, lineup.scores()
    ranking = rank(entries, scores, lineup.bootstrap)
    warn_if_unsplit(lineup)
    show.html(scorecard.verdict(split, entries, scores, ranking))
    show.picture(scorecard.scorecard(split, entries, scores, ranking), "scorecard")
    with show.settings("definitions"):
        say_basis(lineup, scorecard.CAVEAT)
    if not state.projecting() and (
        section := controls.folded("More measures, and what they mean", "compare-measures")
    ):
        with section:
            show.picture(scorecard.other_measures(split, entries, scores, ranking), "more-measures")
            show.html(scorecard.definitions(split))
            show.html(scorecard.arithmetic(entries, scores))


def warn_if_unsplit(lineup: Lineup) -> None:
    if lineup.split.source == "training":
        show.notice(scorecard.basis(lineup.split))


def say_basis(lineup: Lineup, more: str) -> None:
    show.note(more if lineup.split.source == "training" else f"{scorecard.basis(lineup.split)} {more}")
