"""A finished BPE or WordPiece run: the tokenizer, and any step of its training on request."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.engine.alphabet import SpelledCorpus
from explorer.engine.arrays import Array
from explorer.engine.errors import require_number
from explorer.engine.merging.bpe import BPETokenizer, MergeTree
from explorer.engine.merging.pair_index import NEVER, count_pairs
from explorer.engine.merging.table import PairTable, tabulate
from explorer.engine.merging.ties import places_for
from explorer.engine.merging.trainer import learn_merges
from explorer.engine.merging.wordpiece import WordPieceTokenizer
from explorer.engine.settings import ALGORITHMS
from explorer.engine.text.units import GAP, utf8
from explorer.engine.wording import counted


class Merge(NamedTuple):
    left: str
    right: str
    count: int  # type: ignore[assignment]  # hides tuple.count
    left_count: int
    right_count: int
    score: float


class MergeRun:
    """Step k is the state after k merges. Merge k, counting from 1, makes the id `base_size + k - 1`."""

    def __init__(self, corpus: SpelledCorpus, vocab_size: int, progress: Callable[[float], None]) -> None:
        self.corpus = corpus
        self.settings = corpus.settings
        self.leaders, self.lengths, self.joined_at = learn_merges(corpus, vocab_size, progress)
        self.steps = len(self.leaders)
        self.base_size = len(corpus.vocabulary)

        winners = self.leaders[:, 0]
        self._merge_ids = np.column_stack(
            [winners["left"], winners["right"], self.base_size + np.arange(self.steps)]
        )
        pieces, join = list(corpus.vocabulary.pieces), self.settings.notation.join
        for left, right in zip(winners["left"].tolist(), winners["right"].tolist(), strict=True):
            pieces.append(join(pieces[left], pieces[right]))
        self.vocabulary = corpus.vocabulary.with_pieces(pieces)
        self.tokenizer = self.tokenizer_at(self.steps)
        self.stop_reason = self._why_it_stopped() if len(pieces) < vocab_size else None

    def __repr__(self) -> str:
        name, merges = ALGORITHMS[self.settings.algorithm], counted(self.steps, "merge")
        return f"<MergeRun: {name}, {merges} from {self.base_size:,} to {len(self.vocabulary):,} tokens>"

    @cached_property
    def merges(self) -> list[Merge]:
        return self._spelled(self.leaders[:, 0])

    def rivals(self, step: int) -> list[Merge]:
        """The best few pairs at `step`, starting with the one that is merged next."""
        require_number("The step", step, 0, self.steps - 1)
        return self._spelled(self.leaders[step][self.leaders[step]["count"] > 0])

    def table(self, step: int) -> PairTable:
        """Every pair that could be merged at `step`."""
        starts, ids = self.tokens_at(step)
        lengths = np.zeros(self.base_size + step + 1, np.int32)
        lengths[ids[:-1]] = np.diff(starts)  # GAP, being -1, writes the spare last entry
        index = count_pairs(self.corpus, ids, lengths[:-1], len(self.vocabulary))
        places = places_for(self.corpus, self.vocabulary, len(self.vocabulary))
        return tabulate(index, str(self.settings.rule), int(self.settings.min_pair_count), places)

    def tokens_at(self, step: int) -> tuple[Array, Array]:
        """The distinct words at `step`: the cell where each token or gap starts, and its id."""
        require_number("The step", step, 0, self.steps)
        return self.tokens_in(slice(None), step)

    def tokens_in(self, cells: Array | slice, step: Array | int) -> tuple[Array, Array]:
        """The same for some cells, each at its own step. Starts count along `cells`.

        A token starts at each boundary that outlives the step. The last merge inside it is the one that
        made it.
        """
        joined_at = self.joined_at[cells]
        joined = joined_at <= step
        starts = np.flatnonzero(~joined).astype(np.int32)
        made_at = np.maximum.reduceat(joined_at * joined, starts)
        ids = np.where(made_at > 0, self.base_size + made_at - 1, self.corpus.symbols[cells][starts])
        return starts, ids.astype(np.int32)

    def tokenizer_at(self, step: int) -> BPETokenizer | WordPieceTokenizer:
        """The tokenizer that training would have given had it stopped at `step`."""
        replaying = self.replayer_at(step)
        vocabulary, splitter = replaying.vocabulary, replaying.splitter
        settings = self.settings if step == self.steps else replace(self.settings, vocab_size=len(vocabulary))
        if settings.algorithm == "bpe":
            return BPETokenizer(vocabulary, splitter, replaying.merges, settings=settings)
        return WordPieceTokenizer(vocabulary, splitter, settings=settings)

    def replayer_at(self, step: int) -> BPETokenizer:
        """A tokenizer that replays the first `step` merges, whichever rule chose them."""
        require_number("The step", step, 0, self.steps)
        vocabulary = self.vocabulary
        if step < self.steps:
            vocabulary = vocabulary.with_pieces(vocabulary.pieces[: self.base_size + step])
        return BPETokenizer(vocabulary, self.settings.splitter, self._merge_ids[:step])

    def tree(self, id: int) -> MergeTree:
        """The merges that built a token."""
        if id < self.base_size:
            return MergeTree(id)
        left, right, _ = self._merge_ids[id - self.base_size].tolist()
        return MergeTree(id, id - self.base_size, (self.tree(left), self.tree(right)))

    def tokens_spelled(self, text: str) -> list[int]:
        """The tokens that are `text` but for a space or marker, such as `▁the` and `the`.

        The commonest in the finished corpus comes first. A text with its own marker finds that token alone.
        Failing all that, it finds the first token to contain it.
        """
        wanted, contents = utf8(text), self._contents
        alike = (id for id, content in enumerate(contents) if wanted in (content, content.lstrip(b" ")))
        found = [id for id in alike if self.vocabulary.kind(id) == "piece"]
        if not found and text in self.vocabulary.ids:
            return [self.vocabulary.ids[text]]
        found.sort(key=lambda id: -self.final_counts[id])
        return found or [id for id, content in enumerate(contents) if wanted in content][:1]

    def birth(self, id: int) -> int:
        """The step that made a token; 0 for a base symbol."""
        return max(id - self.base_size + 1, 0)

    @cached_property
    def final_counts(self) -> Array:
        """How often each token occurs in the corpus after the last merge."""
        starts, ids = self.tokens_at(self.steps)
        is_token = ids != GAP
        times = self.corpus.counts_at(starts[is_token])
        return np.bincount(ids[is_token], times, len(self.vocabulary)).astype(np.int64)

    @cached_property
    def _contents(self) -> list[bytes]:
        return list(map(self.vocabulary.content, range(len(self.vocabulary))))

    def _spelled(self, candidates: Array) -> list[Merge]:
        pieces = self.vocabulary.pieces
        return [Merge(pieces[left], pieces[right], *rest) for left, right, *rest in candidates.tolist()]

    def _why_it_stopped(self) -> str:
        tokens = np.count_nonzero(self.joined_at == NEVER) - len(self.corpus.gaps)
        if tokens == len(self.corpus.words):
            cause = "every word is a single token, so no pair is left to merge"
        elif self.settings.min_pair_count > 1:
            cause = f"no pair that may merge still occurs {self.settings.min_pair_count:,} times"
        else:
            cause = (
                f"each pair that is left would make a piece longer than {self.settings.max_piece_length} "
                "symbols, spell a reserved token, or hold a character outside the alphabet"
            )
        return f"Training stopped at {len(self.vocabulary):,} tokens: {cause}."
