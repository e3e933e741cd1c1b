"""A text at each stage of a tokenizer: normalised, split into words, tokens, and decoded again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.errors import ExplorerError
from explorer.engine.inspection.alignment import Alignment, Spans, align, rewrite_each
from explorer.engine.inspection.changes import Change, Stage, Step, find_changes, trace_back
from explorer.engine.limits import LIMITS
from explorer.engine.ragged import Ragged
from explorer.engine.text.document import well_formed
from explorer.engine.text.units import Notation
from explorer.engine.tokenizer import Tokenizer

# \X alone would count back to the start of a row of flags at each one.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")
_LONG_TEXT, _GROWTH = 10_000, 3  # NFKC can make 18 characters of one
_FENCE = "|"  # keeps a normaliser from trimming a lone space, and combines with nothing

Part = str | int  # plain text, or the id of a special token


@dataclass(frozen=True)
class Stages:
    """Spans count characters, so the tokens that share one character's bytes each span all of it."""

    text: str
    normalized: str
    words: list[str]
    ids: list[int]  # always what `encode` gives
    decoded: str
    disputed: frozenset[int]  # words for which this engine's replay does not arrive at those ids
    word_of: Array  # for each token, the word in which it starts
    in_text: Spans
    in_normalized: Spans
    in_word: Spans
    changes: list[Change]
    decoded_at: Array  # for each position in the text

    def token_at(self, position: int) -> int:
        """The token that covers a character of the text, or else the nearest after it."""
        return min(int(np.searchsorted(self.in_text.ends, position, "right")), len(self.ids) - 1)

    def longest_token(self, among: int | None = None) -> int:
        """The one that covers most of the text, of all tokens or of the first few."""
        return int((self.in_text.ends - self.in_text.starts)[:among].argmax())

    def tokens_of(self, word: int) -> range:
        return range(*np.searchsorted(self.word_of, [word, word + 1]).tolist())

    def surroundings(self, index: int, longest: int) -> tuple[str, int]:
        """A token's word, cut between tokens to about `longest` characters, and the token's place in it."""
        word, tokens = self.words[self.word_of[index]], self.tokens_of(self.word_of[index])
        if len(word) <= longest:
            return word, index - tokens.start
        starts, ends = (array[tokens.start : tokens.stop] for array in self.in_word)
        place = index - tokens.start
        spare = max(longest - (ends[place] - starts[place]), 0) // 2
        cuts = np.flatnonzero(np.append(True, starts[1:] >= ends[:-1]))  # none inside a character
        before, after = cuts[cuts <= place], np.append(cuts[cuts > place], len(starts))
        first = before[starts[before] >= starts[place] - spare].min(initial=before[-1])
        stop = after[ends[after - 1] <= ends[place] + spare].max(initial=after[0])
        return word[starts[first] : ends[stop - 1]], int(place - first)


class _Replay(NamedTuple):
    ids: Array
    widths: Array  # in bytes
    word_of: Array


def follow(tokenizer: Tokenizer, text: str, *, allow_special: bool = False) -> Stages:
    if len(text) > LIMITS.text_characters:
        raise ExplorerError(
            f"The text is over the limit of {LIMITS.text_characters:,} characters. Shorten it."
        )
    text = well_formed(text)
    if len(text) > _LONG_TEXT and len(tokenizer.splitter.normalize(text)) > _GROWTH * LIMITS.text_characters:
        raise ExplorerError(
            f"Once it is normalised, the text is over {_GROWTH * LIMITS.text_characters:,} characters long. "
            "Shorten it."
        )
    ids = tokenizer.encode(text, allow_special=allow_special)
    parts: list[Part] = [text]
    if allow_special and ids != tokenizer.encode(text):  # some libraries ignore the switch
        parts, sequence = tokenizer.split_specials(text), tokenizer.split_with_specials(text)
    else:
        sequence = [*tokenizer.splitter.split(text)]

    normalized, steps = _normalize(tokenizer, text, parts)
    words, replay = _replay(tokenizer, sequence)
    joined, word_spans = "".join(words), Spans.of_sizes(list(map(len, words)))
    splitting = [(Stage.SPLITTER, align(normalized, joined))]

    agree = replay.ids.tolist() == ids
    widths = replay.widths if agree else _library_widths(tokenizer, ids, replay)
    in_words, spelled, modelling = _place_tokens(tokenizer, joined, ids, widths)
    word_of = replay.word_of if agree else np.searchsorted(word_spans.ends[:-1], in_words.starts, "right")
    word_starts = np.append(word_spans.starts, 0)[word_of]
    in_normalized = trace_back(splitting, in_words)

    in_text = trace_back(steps, in_normalized)
    if reported := _library_offsets(tokenizer, text, allow_special):
        # Some files trim spaces out of their offsets, which leaves a token for a space with no place.
        in_text = Spans(*np.where(reported.starts < reported.ends, reported, in_text))

    decoded = tokenizer.decode(ids)
    # Where markers stand for the edges of words, the decoder can only guess at what the splitter dropped.
    guesses = tokenizer.vocabulary.notation in (Notation.CONTINUATION, Notation.END_OF_WORD)
    decoding = Stage.SPLITTER if guesses else Stage.DECODER, align(spelled, decoded)
    return Stages(
        text,
        normalized,
        words,
        ids,
        decoded,
        frozenset() if agree else _disputed(ids, word_of, replay),
        word_of,
        in_text,
        in_normalized,
        Spans(in_words.starts - word_starts, in_words.ends - word_starts),
        *find_changes(text, decoded, [*steps, *splitting, (Stage.MODEL, modelling), decoding]),
    )


def offsets(
    tokenizer: Tokenizer, text: str, *, allow_special: bool = False, add_special_tokens: bool = False
) -> list[tuple[int, int]]:
    """For each id that `encode` gives, its start and end in the text. An added token has (0, 0)."""
    starts, ends = (
        _library_offsets(tokenizer, text, allow_special)
        or follow(tokenizer, text, allow_special=allow_special).in_text
    )
    before, after = (
        [(0, 0)] * len(ids) * add_special_tokens
        for ids in (tokenizer.conventions.before, tokenizer.conventions.after)
    )
    return [*before, *zip(starts.tolist(), ends.tolist(), strict=True), *after]


def _library_offsets(tokenizer: Tokenizer, text: str, allow_special: bool) -> Spans | None:
    found = tokenizer.library_offsets(text, allow_special=allow_special)
    return None if found is None else Spans(*np.array(found, np.int64).reshape(-1, 2).T)


def _normalize(tokenizer: Tokenizer, text: str, parts: Sequence[Part]) -> tuple[str, list[Step]]:
    """The normaliser is also run on each grapheme alone, to see what becomes of that grapheme."""
    pieces, normalize = tokenizer.vocabulary.pieces, tokenizer.splitter.normalize
    normalized = "".join(pieces[part] if isinstance(part, int) else normalize(part) for part in parts)
    if normalized == text:
        return text, []
    specials = {pieces[part] for part in parts if isinstance(part, int)}
    units = ([pieces[part]] if isinstance(part, int) else _GRAPHEME.findall(part) for part in parts)

    def alone(unit: str) -> str:
        if unit in specials:
            return unit
        return normalize(_FENCE + unit + _FENCE).removeprefix(_FENCE).removesuffix(_FENCE)

    expected, by_grapheme = rewrite_each(list(chain.from_iterable(units)), alone)
    return normalized, [(Stage.NORMALIZER, by_grapheme), (Stage.NORMALIZER, align(expected, normalized))]


def _replay(tokenizer: Tokenizer, sequence: Sequence[Part]) -> tuple[list[str], _Replay]:
    """A special token counts as a word of its own."""
    plain = [word for word in dict.fromkeys(sequence) if isinstance(word, str)]
    specials = list({word for word in sequence if isinstance(word, int)})
    spellings = {id: tokenizer.vocabulary.pieces[id] for id in specials}

    segmented = tokenizer.segment(plain)
    numbers = {word: number for number, word in enumerate([*plain, *specials])}
    rows = np.fromiter(map(numbers.__getitem__, sequence), np.int64, len(sequence))
    sizes = np.append(segmented.ids.sizes, [1] * len(specials)).astype(np.int64)
    ids = Ragged(np.append(segmented.ids.values, specials).astype(np.int64), sizes).take(rows).values
    widths = np.append(segmented.widths, [len(spelling.encode()) for spelling in spellings.values()])
    widths = Ragged(widths.astype(np.int64), sizes).take(rows).values
    word_of = np.repeat(np.arange(len(rows)), sizes[rows])

    if len(ids):
        unknown = (ids == tokenizer.vocabulary.unknown_id) & (rows[word_of] < len(plain))
        kept = tokenizer.fusing.survivors(unknown, starts_word=True)
        ids, widths, word_of = ids[kept], np.add.reduceat(widths, kept), word_of[kept]
    words = [spellings[word] if isinstance(word, int) else word for word in sequence]
    return words, _Replay(ids, widths, word_of)


def _library_widths(tokenizer: Tokenizer, ids: list[int], replay: _Replay) -> Array:
    """A piece is as wide as its content. Only the replay can say how much an unknown token stands for."""
    vocabulary = tokenizer.vocabulary
    sizes = {id: len(vocabulary.content(id)) for id in set(ids)}
    widths, unknown = np.array([sizes[id] for id in ids], int), np.array(ids) == vocabulary.unknown_id
    if unknown.sum() == len(replayed := replay.widths[replay.ids == vocabulary.unknown_id]):
        widths[unknown] = replayed
    return widths


def _disputed(ids: list[int], word_of: Array, replay: _Replay) -> frozenset[int]:
    """Often only a few words: a library's lower precision can break a near tie the other way."""

    def placed(ids: list[int], word_of: Array) -> set[tuple[int, int, int]]:
        places = np.arange(len(ids)) - np.searchsorted(word_of, word_of)
        return set(zip(word_of.tolist(), places.tolist(), ids, strict=True))

    differing = placed(ids, word_of) ^ placed(replay.ids.tolist(), replay.word_of)
    return frozenset(word for word, _, _ in differing)


def _place_tokens(
    tokenizer: Tokenizer, joined: str, ids: list[int], widths: Array
) -> tuple[Spans, str, Alignment]:
    """Each token's span of the words laid end to end, the text that the tokens spell, and how it differs."""
    vocabulary, data = tokenizer.vocabulary, joined.encode()
    contents = {id: vocabulary.content(id) for id in set(ids)}
    if vocabulary.unknown_id is not None:
        contents[vocabulary.unknown_id] = unknown = tokenizer.decode([vocabulary.unknown_id]).encode()
    spelled_data = b"".join(map(contents.__getitem__, ids))
    spelled = spelled_data.decode(errors="replace")

    if widths.sum() != len(data):  # the model has markers that we do not know, or drops what it cannot spell
        in_bytes = Spans.of_sizes([len(contents[id]) for id in ids])
        in_bytes = align(data.decode("latin-1"), spelled_data.decode("latin-1")).back(in_bytes)
        return _in_characters(data, in_bytes), spelled, align(joined, spelled)
    spans = _in_characters(data, Spans.of_sizes(widths))
    if vocabulary.notation is Notation.BYTES:  # an unknown token may stand for a part of a character
        return spans, spelled, align(joined, spelled)
    edits = [
        (spans.starts[index], spans.ends[index], len(unknown.decode()))
        for index in np.flatnonzero(np.array(ids) == vocabulary.unknown_id).tolist()
    ]
    return spans, spelled, Alignment(len(joined), edits)


def _in_characters(data: bytes, spans: Spans) -> Spans:
    starts_character = np.append(np.frombuffer(data, np.uint8) & 0xC0 != 0x80, True)
    begun = np.cumsum(starts_character)
    return Spans(begun[spans.starts] - 1, (begun - starts_character)[spans.ends])
