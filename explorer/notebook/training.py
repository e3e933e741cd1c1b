"""Training runs, as the app's players."""

from dataclasses import replace

from explorer.engine import ExplorerError, MergeRun, Run, UnigramRun
from explorer.engine.adapting import Adaptation, Extension, Shrinking
from explorer.engine.checking.report import Report
from explorer.engine.metrics.words import commonest
from explorer.engine.settings import ALGORITHMS
from explorer.engine.unigram.history import History
from explorer.notebook.picture import Picture
from explorer.ui import saved_page
from explorer.ui.saved_page import Player
from explorer.views import adapting
from explorer.views.examples import example_word
from explorer.views.merging.merges import MOST_STEPS, merges_animation, sentence_states
from explorer.views.unigram import rounds

_LONGEST_FOLLOWED = 300  # characters
_COMMON_WORDS = 200


def merges(run: MergeRun, text: str | None) -> Picture:
    sentence = {"words": sentence_states(run, _followed(text))} if text else None
    cut = f"The player holds the first {MOST_STEPS:,} of {run.steps:,} merges." * (run.steps > MOST_STEPS)
    return _picture(run, Player(merges_animation(run), _title(run), "Merge", extra=sentence), cut)


def pruning(run: UnigramRun, text: str | None) -> Picture:
    history, corpus = History(run), run.corpus
    text = text or example_word(" ".join(commonest(corpus.words, corpus.counts, _COMMON_WORDS)))
    animation = rounds.rounds_animation(history, rounds.frame_parts(history), _followed(text))
    return _picture(run, Player(animation, _title(run), "Round"))


def adaptation(run: Adaptation, text: str | None) -> Picture:
    """The merges that extend a tokenizer, or else the tokens that come or go."""
    name = ALGORITHMS[run.base.algorithm]
    content = adapting.before_and_after(run, _followed(text)) if text else ""
    captions = [f"From {run.base.vocab_size:,} to {run.vocab_size:,} tokens", run.stop_reason or ""]
    title, player = f"Shrinking a {name} tokenizer", None
    if isinstance(run, Shrinking):
        content += adapting.what_goes(run)
    elif isinstance(run, Extension):
        title = f"Continued {name} training"
        if run.merging and run.merging.run.steps:
            player = Player(adapting.continued_animation(run), title, "Merge")
        else:
            content += adapting.first_pieces(run)
    return Picture(title, content and saved_page.picture(content, "adapted"), player, captions)


def checked(report: Report, text: str | None) -> Picture:
    """The right training, opened at the first wrong merge."""
    picture = replace(merges(report.run, text), title=report.headline, captions=str(report).splitlines()[1:])
    return picture.opened_at(min(report.step or 0, report.run.steps, MOST_STEPS))


def _picture(run: Run, player: Player, remark: str = "") -> Picture:
    about = f"The {run.settings.preset} preset · {run.tokenizer.vocab_size:,} tokens in the vocabulary"
    return Picture(player.label, player=player, captions=[about, remark])


def _title(run: Run) -> str:
    return f"{ALGORITHMS[run.settings.algorithm]} training"


def _followed(text: str) -> str:
    if len(text) > _LONGEST_FOLLOWED:
        raise ExplorerError(
            f"A run can follow at most {_LONGEST_FOLLOWED} characters, and this text has {len(text):,}. "
            "Give one sentence, or use show(run.tokenizer, text)."
        )
    return text
