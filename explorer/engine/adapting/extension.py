"""Adding tokens to a finished tokenizer: first the characters that it lacks, and then what training finds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex

from explorer.engine.adapting.adaptation import Adaptation
from explorer.engine.adapting.continued_merges import ContinuedMerges, continue_merging
from explorer.engine.adapting.new_pieces import choose_pieces
from explorer.engine.adapting.refusals import require_adaptable
from explorer.engine.adapting.rewriting import rewrite
from explorer.engine.adapting.variants import restricted, split_units
from explorer.engine.adapting.words import count_model_words
from explorer.engine.errors import require_number
from explorer.engine.limits import LIMITS
from explorer.engine.text.corpus import Corpus
from explorer.engine.text.counting import WordCounts
from explorer.engine.text.presets import Splitter
from explorer.engine.text.units import GAP, SPACE_MARK, Notation, gaps, in_use
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress
from explorer.engine.unigram.tokenizer import UnigramTokenizer
from explorer.engine.wording import counted


def extend(
    tokenizer: Tokenizer, corpus: Corpus, add: int, *, progress: Progress | None = None
) -> "Extension":
    """Add up to `add` tokens that suit the corpus. Every old token keeps its id."""
    require_adaptable(tokenizer, corpus)
    require_number("The number of tokens to add", add, 1, LIMITS.vocab_size - tokenizer.vocab_size)
    return Extension(tokenizer, corpus, int(add), progress or (lambda share: None))


class Extension(Adaptation):
    """`pieces` are the new tokens in order of id, and `characters` says how many of them are characters."""

    def __init__(self, base: Tokenizer, corpus: Corpus, add: int, progress: Progress) -> None:
        def training(share: float) -> None:
            progress(0.5 + share / 2)

        self.base = base
        words = _by_script(base, count_model_words(corpus, base, lambda share: progress(share / 2)))
        missing = missing_characters(base, words)
        characters = missing[:add]
        self.merging: ContinuedMerges | None = None
        if isinstance(base, UnigramTokenizer):
            self._additions = choose_pieces(base, words, characters, add, training)
        else:
            self.merging = continue_merging(base, words, characters, add, training)
            self._additions = self.merging.additions
        self.pieces, self.characters = list(self._additions.pieces), len(characters)
        self.vocab_size = base.vocab_size + len(self.pieces)

        if len(missing) >= add:
            self.stop_reason = (
                f"The corpus has {counted(len(missing), 'character')} that the tokenizer lacks, and those "
                "come first. Add more tokens than that to get longer ones too."
            )
        elif not self.pieces:
            self.stop_reason = "The corpus gave no new token: nothing in it is left to join. Use other text."
        elif len(self.pieces) < add:
            self.stop_reason = (
                f"The corpus gave {counted(len(self.pieces), 'new token')} of the {add:,} asked for: nothing "
                "else in it is left to join. Use more text to get more."
            )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return rewrite(self.base, np.arange(self.base.vocab_size), self._additions)

    @cached_property
    def old_ids(self) -> list[list[int]]:
        spelled = split_units(self.base, self.base.vocabulary.notation.lay_out_pieces(self.pieces))
        return [[id] for id in range(self.base.vocab_size)] + spelled.rows()

    def model_at(self, size: int, words: Sequence[str]) -> Tokenizer:
        require_number("The vocabulary size", size, self.base.vocab_size, self.vocab_size)
        if size == self.base.vocab_size:
            return self.base
        return restricted(self.tokenizer, np.arange(self.vocab_size) < size, words)


def missing_characters(base: Tokenizer, words: WordCounts) -> list[str]:
    """The base symbols of the corpus that have no token, the commonest first."""
    notation, known = base.vocabulary.notation, base.vocabulary.ids
    units = notation.lay_out(words.words)
    # SentencePiece's files cannot hold these two as text.
    unfit = (0, ord(SPACE_MARK)) if notation is Notation.SPACE else ()
    missing = [
        unit for unit in in_use(units).tolist() if unit not in unfit and notation.spell([unit]) not in known
    ]
    if not missing:
        return []
    weights = np.repeat(words.counts, np.diff(gaps(units)) - 1)
    counts = np.bincount(units[units != GAP], weights)
    return [notation.spell([unit]) for unit in sorted(missing, key=lambda unit: -counts[unit])]


def _by_script(base: Tokenizer, words: WordCounts) -> WordCounts:
    """SentencePiece's trainer ends a piece where the script changes, but its files do not say so.

    Without this, new tokens would go to "word," and "word." beside "word". Digits stay apart if the model has
    no token of two digits.
    """
    if not base.library or base.vocabulary.notation is not Notation.SPACE:
        return words
    vocabulary = base.vocabulary
    joins_digits = any(regex.fullmatch(r"\d\d", piece) for piece in vocabulary.pieces if len(piece) == 2)
    splitter = Splitter("sentencepiece", split_digits=not joins_digits)
    added = {vocabulary.content(id).decode() for id in vocabulary.added_ids}
    counts: Counter[str] = Counter()
    for word, parts, count in zip(
        words.words, splitter.cut(list(words.words)), words.counts.tolist(), strict=True
    ):
        for part in [word] if word in added or word.startswith("  ") else parts:
            counts[part] += count
    return WordCounts.from_dict(counts)
