"""New BPE and WordPiece tokens: the usual trainer goes on merging, from the model's own splits.

The trainer needs no change for this. It is given a corpus whose base symbols are the model's tokens:

    word       " привет"
    old split  " п" "ри" "в" "ет"      four symbols, of which two may merge next

A stretch of a word between two token boundaries splits just as it would alone. So each new token comes out of
its own spelling, and no two merges spell the same token.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.adapting.rewriting import Additions
from explorer.engine.adapting.variants import with_characters
from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.arrays import Array
from explorer.engine.merging.run import MergeRun
from explorer.engine.settings import Settings
from explorer.engine.text.counting import WordCounts
from explorer.engine.text.units import GAP, Notation, in_use
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.training import Progress
from explorer.engine.vocabulary import Vocabulary


class SplitCorpus(SpelledCorpus):
    """Each distinct word once, as a model's tokens. Only those in use are numbered, in order of their ids."""

    has_model_ids = True

    def __init__(self, model: Tokenizer, counted: WordCounts, settings: Settings) -> None:
        self.settings, (self.words, self.counts) = settings, counted
        vocabulary, split = model.vocabulary, model.segment(counted.words)
        ids, sizes = split.ids
        # Byte and unknown tokens never merge. Like characters outside an alphabet, they become gaps.
        merges = np.ones(len(vocabulary), bool)
        merges[[*vocabulary.byte_ids, *vocabulary.special_ids]] = False
        if vocabulary.unknown_id is not None:
            merges[vocabulary.unknown_id] = False
        is_symbol = merges[ids]
        self.uncovered_tokens = 0 if is_symbol.all() else int(split.ids.totals(~is_symbol) @ self.counts)

        self.old_ids = in_use(ids[is_symbol])
        self.alphabet, self.first_symbol = np.arange(len(self.old_ids)), 0
        self.vocabulary = Vocabulary(
            [vocabulary.pieces[id] for id in self.old_ids.tolist()], vocabulary.notation
        )
        symbol_of = np.full(len(vocabulary), GAP, np.int32)
        symbol_of[self.old_ids] = self.alphabet
        word_starts = np.append(0, np.cumsum(sizes))
        self.units = np.insert(symbol_of[ids], word_starts, GAP)
        self.gaps = word_starts + np.arange(len(word_starts))
        self.longest_piece_at = self._longest_pieces()

    def find_symbols(self) -> Array:
        return self.units

    def forbid(self, symbols: Sequence[int]) -> None:
        """Let no merge make the token that these symbols spell."""
        places = self.places_of(np.array(symbols))
        self.longest_piece_at[places] = np.minimum(self.longest_piece_at[places], len(symbols) - 1)

    def _longest_pieces(self) -> Array:
        """The setting counts characters or bytes, and the trainer counts the symbols that it is given."""
        longest = int(self.settings.max_piece_length or 0)
        pieces = self.vocabulary.notation.lay_out_pieces(self.vocabulary.pieces)
        widths = np.append(np.diff(np.flatnonzero(pieces == GAP)) - 1, 0)[self.units]
        ends = np.cumsum(widths)
        if np.diff(ends[self.gaps]).max() <= longest:
            return np.full(len(self.units), longest, np.int16)
        fitting = np.searchsorted(ends, ends - widths + longest, "right") - np.arange(len(ends))
        return fitting.clip(max=longest).astype(np.int16)


class ContinuedMerges(NamedTuple):
    additions: Additions
    run: MergeRun  # over a SplitCorpus, and so with ids of its own
    made: Array  # the id in the new tokenizer that each merge makes


def continue_merging(
    base: Tokenizer, counted: WordCounts, characters: Sequence[str], add: int, progress: Progress
) -> ContinuedMerges:
    """Up to `add` new tokens, of which `characters` are the first."""
    model = with_characters(base, characters)
    corpus = SplitCorpus(model, counted, _settings(base))
    wanted, old_ids = add - len(characters), model.vocabulary.ids
    # A merge seldom spells a token that exists. When one does, training starts again and allows for it.
    steps = wanted
    while True:
        run = MergeRun(corpus, len(corpus.vocabulary) + steps, progress)
        pieces = run.vocabulary.pieces[run.base_size :]
        repeated = [step for step, piece in enumerate(pieces) if piece in old_ids]
        unsafe = [step for step in repeated if not _may_be_made(base, old_ids[pieces[step]])]
        unsafe += _misread(run)
        for step in unsafe:
            corpus.forbid(_symbols_of(run, run.base_size + step))
        if not unsafe and (len(pieces) - len(repeated) == wanted or run.steps < steps):
            break
        steps = wanted + len(set(repeated) - set(unsafe))

    new_pieces = [piece for piece in pieces if piece not in old_ids]
    new_ids = {piece: id for id, piece in enumerate(new_pieces, model.vocab_size)}
    made = np.array([new_ids[piece] if piece in new_ids else old_ids[piece] for piece in pieces], np.int64)
    id_of, winners = np.append(corpus.old_ids, made), run.leaders[:, 0]
    additions = Additions([*characters, *new_pieces])
    if base.algorithm == "bpe":
        merges = np.column_stack([id_of[winners["left"]], id_of[winners["right"]], made])
        additions = additions._replace(merges=merges)
    return ContinuedMerges(additions, run, made)


def _settings(base: Tokenizer) -> Settings:
    """Our own models keep their rule. Others get the usual one, and ties as `tokenizers` breaks them."""
    if base.settings and not base.library:
        return base.settings
    if base.vocabulary.notation is Notation.CONTINUATION:
        return Settings(
            "wordpiece", rule="frequency" if base.algorithm == "bpe" else None, ties="ids"
        ).resolve()
    return Settings("bpe", ties="ids").resolve()


def _may_be_made(base: Tokenizer, id: int) -> bool:
    """Whether a new merge may lead to an old token that the old merges never reach.

    It must be an ordinary piece, and no old merge may build on it: that one would go ahead of the new ones.
    """
    vocabulary = base.vocabulary
    is_ordinary = (
        vocabulary.kind(id) == "piece" and id in vocabulary.matchable_ids and id not in vocabulary.added_ids
    )
    return is_ordinary and base.algorithm == "bpe" and id not in base.parameters().merges[:, :2]


def _misread(run: MergeRun) -> list[int]:
    """The steps whose token would be read as having a marker, for spelling ## or </w> in plain text."""
    notation = run.vocabulary.notation
    if notation not in (Notation.CONTINUATION, Notation.END_OF_WORD):
        return []
    content = notation.content
    return [
        step
        for step, (left, right, *_) in enumerate(run.merges)
        if content(notation.join(left, right)) != content(left) + content(right)
    ]


def _symbols_of(run: MergeRun, id: int) -> list[int]:
    parts = run.tree(id).parts
    return [symbol for part in parts for symbol in _symbols_of(run, part.id)] if parts else [id]
