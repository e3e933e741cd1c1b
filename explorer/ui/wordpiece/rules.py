"""The three rules side by side, on the same corpus and vocabulary size."""

from dataclasses import replace

import streamlit as st

from explorer.engine import MergeRun
from explorer.engine.metrics.words import total_tokens, whole_words
from explorer.engine.wording import counted
from explorer.ui import controls, cost, merge_player, models, options, pager, show, state, work
from explorer.views import splits
from explorer.views.merging.merge_history import first_repeated_merges

_RULES = {
    "ratio": "count(A,B) / (count(A) × count(B))",
    "likelihood": "The exact gain in log-likelihood",
    "frequency": "count(A,B), as in BPE",
}
_SOURCES = {"ratio": "as taught", "likelihood": "the stated aim", "frequency": "as Hugging Face trains"}
_LABELS = {"likelihood": "Likelihood", "ratio": "Ratio: the formula as taught", "frequency": "Frequency"}
_MERGES_LISTED = 4


def rule_control() -> None:
    controls.switch("wordpiece.rule", "Rule", _LABELS, options.default("wordpiece").rule, wrap=True)


def view(model: models.Model) -> None:
    if not merge_player.history_of(model):
        return
    corpus, settings = state.corpus(), options.chosen("wordpiece")
    trained = {rule: models.trained(replace(settings, rule=rule)) for rule in _RULES}
    words = work.run(
        ("word total", corpus.fingerprint),
        "Counting words",
        lambda _: int(whole_words(corpus).counts.sum()),
        size=cost.of_text(corpus),
    )
    show.picture(
        f"<div class='rule-cards'>{''.join(_card(m, words) for m in trained.values())}</div>", "rules"
    )
    with st.container(key="text-to-encode"):
        sentence = controls.sentence()
    rows = [splits.by_tokenizer(rule.capitalize(), "", m.tokenizer, sentence) for rule, m in trained.items()]
    parts = pager.for_rows("wordpiece.part", sentence, 2 * pager.LINE)
    show.picture(splits.rows(rows, parts), "rule-splits", "One sentence under WordPiece's three rules")
    with show.settings("about-rules"):
        show.note(
            "Tokens a word are counted on the training corpus itself, by longest match. On real text the "
            "ratio spends its vocabulary on rare strings. Google has not published BERT's trainer, so do not "
            "judge BERT by the ratio."
        )


def _card(model: models.Model, words: int) -> str:
    run = model.run
    assert isinstance(run, MergeRun)
    rule = str(run.settings.rule)
    tokens = work.remember(
        ("corpus tokens", model.key), lambda: total_tokens(run.tokenizer, run.corpus.words, run.corpus.counts)
    )
    once = int((run.leaders["count"][:, 0] == 1).sum())
    return (
        f"<section><p><b>{rule.capitalize()}</b>, {_SOURCES[rule]}</p><p class='note'>{_RULES[rule]}</p>"
        f"<p><span class='big-figure'>{tokens / words:.2f}</span> tokens a word</p>"
        "<p class='note'>First merges that occur more than once</p>"
        f"{first_repeated_merges(run, _MERGES_LISTED)}"
        f"<p class='note'><b>{once:,}</b> of {counted(run.steps, 'merge')} occur only once</p></section>"
    )
