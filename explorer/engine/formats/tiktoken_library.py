"""Byte-level BPE given as ranks: run by tiktoken, and rebuilt with its merges to explain it."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain, pairwise

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.errors import ExplorerError
from explorer.engine.formats.config import Config
from explorer.engine.formats.known_ranks import TEKKEN_PATTERN
from explorer.engine.formats.pretrained import Library, PretrainedBPE, PretrainedVocabulary, library_errors
from explorer.engine.formats.text_files import checked_size
from explorer.engine.text.document import well_formed
from explorer.engine.text.patterns import PATTERNS, WHOLE_TEXT
from explorer.engine.text.units import BYTE_ALIASES, Notation
from explorer.engine.text.user_pattern import UserPattern
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.writers.conversion import convert_ranks
from explorer.engine.writers.rank_file import write_rank_file
from explorer.engine.writers.saving import Writers

Ranks = dict[bytes, int]  # a token's rank is also its id

_ENCODING = library_errors("tiktoken cannot encode this text with this model", "Try other text.")
_DECODING = library_errors("tiktoken cannot decode these ids with this model", "Try other ids.")
_NO_TOKEN = 2**31  # ranks after every token


class TiktokenLibrary(Library):
    name = "tiktoken"
    pattern: str

    def __init__(self, ranks: Ranks, pattern: str, special_tokens: Mapping[str, int]) -> None:
        import tiktoken

        self.pattern = pattern
        self.encoding = tiktoken.Encoding(
            "opened", pat_str=pattern, mergeable_ranks=ranks, special_tokens=dict(special_tokens)
        )

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        with _ENCODING:
            if allow_special:
                return self.encoding.encode(well_formed(text), allowed_special="all")
            return self.encoding.encode_ordinary(well_formed(text))

    def decode(self, ids: Sequence[int]) -> str:
        with _DECODING:
            return self.encoding.decode(ids)

    def writers(self, tokenizer: Tokenizer) -> Writers:
        return {
            "tiktoken": lambda: write_rank_file(tokenizer.vocabulary),
            "tokenizer.json": lambda: convert_ranks(
                tokenizer.vocabulary, tokenizer.parameters(), tokenizer.conventions, self.pattern
            ),
        }


class PatternSplitter:
    """tiktoken has no normaliser, and its words are the matches of one regular expression."""

    leading_space = False

    def __init__(self, pattern: str) -> None:
        self._pattern = UserPattern(pattern)

    def normalize(self, text: str) -> str:
        return text

    def split(self, text: str) -> list[str]:
        return list(self._pattern.matches(well_formed(text)))


class _TimedTiktoken(TiktokenLibrary):
    """For a pattern that came from a user. tiktoken cannot be stopped, so it is given one word at a time."""

    def __init__(self, ranks: Ranks, pattern: str, special_tokens: Mapping[str, int]) -> None:
        super().__init__(ranks, WHOLE_TEXT, special_tokens)
        self.pattern, self._splitter, self._special_ids = pattern, PatternSplitter(pattern), special_tokens

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        special = self._special_ids if allow_special else {}
        parts = regex.split(r"(\L<special>)", text, special=special) if special else [text]
        encode_word, ids = cache(super().encode), list[int]()
        for index, part in enumerate(parts):
            ids += (
                [special[part]]
                if index % 2
                else chain.from_iterable(map(encode_word, self._splitter.split(part)))
            )
        return ids


def open_ranks(
    name: str,
    ranks: Ranks,
    pattern: str,
    special_tokens: Mapping[str, int],
    config: Config,
    note: str = "",
    *,
    trusted: bool = False,
) -> Tokenizer:
    """`trusted`: the pattern is known to be quick, though it is not one of ours."""
    size = checked_size(name, max([*ranks.values(), *special_tokens.values()]) + 1)
    if missing := sum(bytes([byte]) not in ranks for byte in range(256)):
        raise ExplorerError(
            f"{name} lacks {missing} of the 256 single bytes, so it is truncated. Download it again."
        )
    with library_errors(f"tiktoken cannot load {name}", "Check the file and its pattern."):
        is_quick = trusted or pattern in (*PATTERNS.values(), TEKKEN_PATTERN)
        splitter = PatternSplitter(pattern)
        library = (TiktokenLibrary if is_quick else _TimedTiktoken)(ranks, pattern, special_tokens)
    pieces = [""] * size
    for token, id in reversed(list(special_tokens.items())):
        pieces[id] = token
    for data, id in ranks.items():
        pieces[id] = data.decode("latin-1").translate(BYTE_ALIASES)
    special_ids = list(special_tokens.values())
    vocabulary = PretrainedVocabulary(
        pieces,
        Notation.BYTES,
        unknown_id=None,
        special_ids=special_ids,
        byte_fallback=False,
        unmatched_ids=special_ids,
    )
    return PretrainedBPE(
        vocabulary,
        splitter,
        partial(recover_merges, ranks),  # seconds of work, which encoding does not need
        whole_words=ranks,
        library=library,
        conventions=config.conventions(vocabulary),
        note=f"{note}The file holds ranks and no merges, so the merges shown are worked out from the ranks.",
    )


def recover_merges(ranks: Ranks) -> Array:
    """A row of left, right and result id for each token that merging can make, in order of rank.

    tiktoken joins any neighbours that spell a token, lowest rank first. Wherever a token comes about, its
    bytes have merged just as they do alone. So only one pair ever makes it: the last two parts of that.
    """
    rank_of, merges = ranks.get, []
    for token, rank in ranks.items():
        parts = [token[index : index + 1] for index in range(len(token))]
        offers = [rank_of(left + right, _NO_TOKEN) for left, right in pairwise(parts)]
        while len(parts) > 2 and (best := min(offers)) != _NO_TOKEN:
            index = offers.index(best)
            parts[index] += parts.pop(index + 1)
            del offers[index]
            if index < len(offers):
                offers[index] = rank_of(parts[index] + parts[index + 1], _NO_TOKEN)
            if index:
                offers[index - 1] = rank_of(parts[index - 1] + parts[index], _NO_TOKEN)
        if len(parts) == 2:  # with more, the token is reached only as a whole word
            merges.append((ranks[parts[0]], ranks[parts[1]], rank))
    rows = np.array(merges, np.int32).reshape(-1, 3)
    return rows[np.argsort(rows[:, 2])]
