"""The report and the CSV, which hold every view whether or not it has been opened."""

from functools import cache

from explorer.ui import assets, show, state
from explorer.ui.compare import languages, size, texts, vocabulary
from explorer.ui.compare.lineup import Lineup
from explorer.views.compare.groups import Weighting
from explorer.views.compare.report import Findings, report_csv, report_html


def offer(lineup: Lineup) -> None:
    used = set(state.visit().used)
    scores = [lineup.scoring(entry).deferred() for entry in lineup.entries]
    curves = {index: task.deferred() for index, task in size.tasks(lineup).items()}
    reweighted = {index: task.deferred() for index, task in languages.tasks(lineup).items()}
    boundaries = [task.deferred() for task in vocabulary.tasks(lineup)]
    corpus, text, width, styles = state.corpus_label(), texts.typed(), size.width(), assets.styles()
    temperature, reference, morphemes = (
        languages.temperature(),
        languages.reference(lineup),
        vocabulary.morpheme_list(),
    )
    state.visit().used = used  # a link to this view must not carry the text typed in another

    @cache
    def findings() -> Findings:
        return Findings(
            corpus,
            lineup.split,
            lineup.bootstrap,
            lineup.entries,
            [get() for get in scores],
            text,
            {index: get() for index, get in curves.items()},
            lineup.size,
            width,
            Weighting(temperature, {index: get() for index, get in reweighted.items()}),
            reference,
            morphemes,
            [get() for get in boundaries],
        )

    with show.settings("downloads", horizontal=True):
        show.download("Report (HTML)", lambda: report_html(findings(), styles), "tokenizer-comparison.html")
        show.download("All results (CSV)", lambda: report_csv(findings()), "tokenizer-comparison.csv")
