"""A tokenizer.json run by Hugging Face's `tokenizers`, and rebuilt as one of our models to explain it."""

import json
import re
from array import array
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.arrays import Array, blocks
from explorer.engine.decoding import Decoder
from explorer.engine.errors import ExplorerError
from explorer.engine.formats.bounds import check_markers, check_post_processor
from explorer.engine.formats.config import Config
from explorer.engine.formats.own_json import merge_ids
from explorer.engine.formats.pretrained import (
    Library,
    PretrainedBPE,
    PretrainedUnigram,
    PretrainedVocabulary,
    PretrainedWordPiece,
    byte_pieces,
    library_errors,
)
from explorer.engine.formats.text_files import checked_size
from explorer.engine.formats.tokenizers_chunks import (
    chunks_of,
    cuts_after_clauses,
    cuts_before_spaces,
    has_short_chunks,
    parts_of,
)
from explorer.engine.formats.tokenizers_decoding import LibraryTableDecoder, decodes_by_token
from explorer.engine.formats.tokenizers_splitter import PipelineSplitter
from explorer.engine.formats.trials import Trial
from explorer.engine.formats.version_2 import to_version_1
from explorer.engine.text.document import excerpt, well_formed
from explorer.engine.text.patterns import GPT2
from explorer.engine.text.units import BYTE_ALIASES, CONTINUATION_MARK, Notation
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.unknowns import Fusing
from explorer.engine.word_cache import word_cache
from explorer.engine.writers import pipeline
from explorer.engine.writers.pipeline import Json
from explorer.engine.writers.rank_file import write_rank_file
from explorer.engine.writers.saving import Writers
from explorer.engine.writers.tokenizer_json import json_bytes

_ENCODING = library_errors("tokenizers cannot encode this text with this model", "Try other text.")
_DECODING = library_errors("tokenizers cannot decode these ids with this model", "Try other ids.")
_SHORT_TEXT = 5_000  # characters; such a text reuses the ids of chunks from earlier ones
_CHARACTERS_AT_ONCE = 2_000_000  # the library's results take far more memory than their ids
_VOCAB_START = re.compile(rb'"vocab": ?\{')
_AFTER_VOCAB = re.compile(rb'\},\s*"(\w+)":')
_BEFORE_MODEL = {"added_tokens", "normalizer", "pre_tokenizer", "post_processor", "decoder"}
_MARKERS = "continuing_subword_prefix", "end_of_word_suffix"
_NO_BYTE_ALIAS = re.compile(f"[^{re.escape(BYTE_ALIASES)}]")


class Shortcuts(NamedTuple):
    """The quicker ways to the library's own results that a file allows."""

    by_chunks: bool = False  # these two are in tokenizers_chunks.py
    at_clauses: bool = False
    by_token: bool = False  # tokenizers_decoding.py

    @classmethod
    def allowed_by(cls, document: Json) -> "Shortcuts":
        by_token = decodes_by_token(document.get("decoder"))
        return cls(cuts_before_spaces(document), cuts_after_clauses(document), by_token)


class TokenizersLibrary(Library):
    name = "tokenizers"

    def __init__(
        self,
        data: bytes,
        pattern: str | None = None,
        shortcuts: Shortcuts | None = None,
        trial: Trial | None = None,
    ) -> None:
        import tokenizers

        self.trial = trial or Trial()
        self.trial.before_encoding([""], False)  # loading runs the normaliser on the added tokens
        self.data, self.pattern, self._shortcuts = data, pattern, shortcuts or Shortcuts()
        self.tokenizer = tokenizer = tokenizers.Tokenizer.from_buffer(data)
        tokenizer.encode_special_tokens = True  # as plain text
        dropout = getattr(tokenizer.model, "dropout", None)
        asked_for = {"padding": tokenizer.padding, "truncation": tokenizer.truncation, "dropout": dropout}
        self.turned_off = [option for option, value in asked_for.items() if value]
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if dropout:
            tokenizer.model.dropout = None

    def __reduce__(self) -> tuple[Any, ...]:
        """From the file again. The library's own pickle would lose the switch that was set above."""
        return TokenizersLibrary, (self.data, self.pattern, self._shortcuts, self.trial)

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        if self._shortcuts.by_chunks:
            if len(text) >= _SHORT_TEXT:
                parts = parts_of(text, at_clauses=self._shortcuts.at_clauses)
                return list(chain.from_iterable(self.encode_batch(parts, allow_special=allow_special)))
            if has_short_chunks(text) and not allow_special:
                return word_cache(self).encode(chunks_of(well_formed(text)), self._packed_ids)
        return self._encode_each(allow_special, [text])[0]

    def encode_batch(self, texts: Sequence[str], *, allow_special: bool = False) -> list[list[int]]:
        at_once = 1 + len(texts) * _CHARACTERS_AT_ONCE // (1 + sum(map(len, texts)))
        batches = (texts[part] for part in blocks(len(texts), at_once))
        return [ids for batch in batches for ids in self._encode_each(allow_special, batch)]

    def offsets(self, text: str, *, allow_special: bool = False) -> list[tuple[int, int]]:
        with _ENCODING:
            self.trial.before_encoding([text], allow_special)
            batch = self._tokenizer(allow_special).encode_batch([well_formed(text)], add_special_tokens=False)
        return batch[0].offsets

    def decode(self, ids: Sequence[int]) -> str:
        with _DECODING:
            self.trial.before_decoding(ids, self.tokenizer.id_to_token)
            return self.tokenizer.decode(ids, skip_special_tokens=False)

    def decoder(self, vocab_size: int) -> Decoder:
        if self._shortcuts.by_token:
            return LibraryTableDecoder(self, vocab_size).decode
        return super().decoder(vocab_size)

    def added_around(self, name: str) -> tuple[dict[int, str], list[int], list[int]]:
        """What the post-processor adds: each token's spelling by id, and the ids before and after a text."""
        import tokenizers

        one_token = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0}, unk_token="a"))
        one_token.post_processor = self.tokenizer.post_processor
        encoding = one_token.encode("a")
        check_post_processor(name, encoding.special_tokens_mask)
        added = [index for index, flag in enumerate(encoding.special_tokens_mask) if flag]
        text_at = [*encoding.special_tokens_mask, 0].index(0)
        spellings = {encoding.ids[index]: encoding.tokens[index] for index in added}
        return spellings, encoding.ids[:text_at], [encoding.ids[index] for index in added[text_at:]]

    def writers(self, tokenizer: Tokenizer) -> Writers:
        writers: Writers = {"tokenizer.json": lambda: {"tokenizer.json": self.data}}
        if self.pattern and _ids_are_ranks(tokenizer):
            writers["tiktoken"] = lambda: write_rank_file(tokenizer.vocabulary)
        return writers

    def _packed_ids(self, chunks: list[str]) -> list[bytes]:
        """As a `WordCache` keeps them. A batch would spend longer on waking the library's threads."""
        encode = self.tokenizer.encode
        with _ENCODING:
            self.trial.before_encoding(chunks, False)
            return [array("i", encode(chunk, add_special_tokens=False).ids).tobytes() for chunk in chunks]

    def _encode_each(self, allow_special: bool, texts: Sequence[str]) -> list[list[int]]:
        """Unlike the library's `encode`, this call skips the offsets and lets other threads run."""
        encode = self._tokenizer(allow_special).encode_batch_fast
        with _ENCODING:
            self.trial.before_encoding(texts, allow_special)
            try:
                encodings = encode(texts, add_special_tokens=False)
            except (TypeError, UnicodeError):  # half a surrogate pair is too rare to look for beforehand
                encodings = encode(list(map(well_formed, texts)), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def _tokenizer(self, allow_special: bool) -> Any:
        return self._reading_specials if allow_special else self.tokenizer

    @cached_property
    def _reading_specials(self) -> Any:
        """The library's switch belongs to the tokenizer, which threads share. So this is a second one, with
        the same model and stages.
        """
        import tokenizers

        first, second = self.tokenizer, tokenizers.Tokenizer(self.tokenizer.model)
        second.normalizer, second.pre_tokenizer = first.normalizer, first.pre_tokenizer
        second.post_processor = first.post_processor  # which may trim the offsets
        added = first.get_added_tokens_decoder()
        second.add_tokens([added[id] for id in sorted(added)])
        if all(second.token_to_id(token.content) == id for id, token in added.items()):
            return second
        return tokenizers.Tokenizer.from_str(first.to_str())  # some numberings survive only in a file


def open_tokenizer_json(
    name: str, document: Json, config: Config, data: bytes | None = None, note: str | None = None
) -> Tokenizer:
    """`data` is the file that `document` was read from, if there is one."""
    problem = f"{name} is not a tokenizer.json that can be opened"
    with library_errors(problem, "Use one that the tokenizers library loads."):
        if document.get("version") == "2.0":
            document, data = to_version_1(document), None
        try:
            library = TokenizersLibrary(
                data or json_bytes(document), _single_pattern(document), Shortcuts.allowed_by(document)
            )
        except ValueError:
            _name_unknown_stage(name, document)
            raise
        library.trial = Trial(library.tokenizer)
        check_markers(name, (getattr(library.tokenizer.model, marker, None) for marker in _MARKERS))
        unlisted = [t for t in config.added_tokens() if library.tokenizer.token_to_id(t["content"]) is None]
        if data and unlisted:  # transformers adds the tokens that only the files beside it name
            whole = json.loads(data)
            whole["added_tokens"] = [*(whole.get("added_tokens") or []), *unlisted]
            return open_tokenizer_json(name, whole, config, note=note)
        # Older files leave the type out, and the library works it out.
        model = document["model"] | {"type": type(library.tokenizer.model).__name__}
        spellings, before, after = library.added_around(name)
        vocabulary, splitter = _vocabulary(name, model, library, spellings)
        options: dict[str, Any] = {
            "library": library,
            "note": note or _note(model, vocabulary),
            "conventions": config.conventions(vocabulary)._replace(before=before, after=after),
            "fusing": Fusing.WITHIN_WORDS
            if model["type"] == "Unigram" or model.get("fuse_unk")
            else Fusing.NEVER,
        }
        return _rebuild(model, vocabulary, splitter, **options)


def outline_of(data: bytes) -> Json | None:
    """A tokenizer.json without its vocabulary and merges, if it ends with them as the library writes it.

    The library parses those two anyway, and doing so here as well would double the time of opening.
    """
    vocab = data.startswith(b"{") and _VOCAB_START.search(data)
    if not vocab or not b"".join(data[-100:].split()).endswith(b"]}}"):
        return None
    following = _AFTER_VOCAB.search(data, vocab.end())
    try:
        document = json.loads(data[: vocab.end()] + b"}}}")
        model = document["model"]
        is_whole = document.keys() >= _BEFORE_MODEL and list(model)[-1] == "vocab" and "explorer" not in model
        is_whole = is_whole and following and following[1] == b"merges"
        return document if is_whole and document["version"] == "1.0" else None
    except (IndexError, KeyError, RecursionError, TypeError, ValueError):
        return None


def _name_unknown_stage(name: str, document: Json) -> None:
    """The library's own message does not say which stage it does not know."""
    from tokenizers import decoders, normalizers, pre_tokenizers

    modules = {"normalizer": normalizers, "pre_tokenizer": pre_tokenizers, "decoder": decoders}
    for stage, module in modules.items():
        for step in pipeline.steps_of(document.get(stage), stage.replace("_", "") + "s"):
            if not hasattr(module, step.get("type", "Sequence")):
                raise ExplorerError(
                    f"{name} has a {stage} {excerpt(step['type'])}, which tokenizers does not "
                    "know. Use a file that it loads."
                )


def _vocabulary(
    name: str, model: Json, library: TokenizersLibrary, always_added: dict[int, str]
) -> tuple[PretrainedVocabulary, PipelineSplitter]:
    tokenizer, own = library.tokenizer, _own_pieces(name, library.tokenizer)
    added = tokenizer.get_added_tokens_decoder()
    spellings = always_added | {id: token.content for id, token in added.items()}
    beyond = {id: spelling for id, spelling in spellings.items() if id >= len(own) or not own[id]}
    size = checked_size(name, max(len(own), max(beyond, default=-1) + 1))
    pieces = own + [""] * (size - len(own))
    for id, spelling in beyond.items():
        pieces[id] = spelling

    whole_words = model["type"] == "WordLevel"  # which is WordPiece with no piece that continues a word
    marks_continuations = whole_words or model.get("continuing_subword_prefix") == CONTINUATION_MARK
    splitter = PipelineSplitter(library, pieces, marks_continuations=marks_continuations)
    special = {id for id, token in added.items() if token.special} | (always_added.keys() - added.keys())
    unmatched = [id for id in beyond if id in special or model["type"] == "BPE"]
    if splitter.notation is Notation.BYTES and _NO_BYTE_ALIAS.search("".join(own)):
        # A piece that is not written in bytes can never match.
        unmatched += [id for id, piece in enumerate(own) if _NO_BYTE_ALIAS.search(piece) and id not in added]
    unknown = None if model["type"] == "Unigram" else model.get("unk_token")
    vocabulary = PretrainedVocabulary(
        pieces,
        splitter.notation,
        unknown_id=model.get("unk_id") if unknown is None else tokenizer.model.token_to_id(unknown),
        special_ids=special,
        byte_fallback=bool(model.get("byte_fallback") and byte_pieces(set(pieces))),
        unmatched_ids=unmatched,
        added_ids=added.keys() - special,
        swallows_space={id: (token.lstrip, token.rstrip) for id, token in added.items()},
    )
    return vocabulary, splitter


def _own_pieces(name: str, tokenizer: Any) -> list[str]:
    """The model's piece for each id, without added tokens. An id that the file leaves unused has none."""
    pieces = list(map(tokenizer.model.id_to_token, range(tokenizer.get_vocab_size(with_added_tokens=False))))
    if None in pieces:
        by_id = {id: piece for piece, id in sorted(tokenizer.get_vocab(with_added_tokens=False).items())}
        return list(map(by_id.get, range(checked_size(name, max(by_id) + 1)), repeat("")))
    return pieces


def _rebuild(
    model: Json, vocabulary: PretrainedVocabulary, splitter: PipelineSplitter, **options: Any
) -> Tokenizer:
    if model["type"] == "Unigram":
        scores = np.zeros(len(vocabulary))
        scores[: len(model["vocab"])] = [score for _, score in model["vocab"]]
        scores[list(vocabulary.added_ids)] = 0.0  # so that an added token is the best path through itself
        return PretrainedUnigram(vocabulary, splitter, scores, **options)
    if model["type"] != "BPE":
        longest = min(model.get("max_input_chars_per_word", 2**31 - 1), 2**31 - 1)
        return PretrainedWordPiece(vocabulary, splitter, longest, **options)
    # Only explanations need these two, and they would take longer than all the rest of opening.
    merges = (
        np.empty((0, 3))
        if _foreign_marker(model, vocabulary)
        else partial(_merges, options["library"], vocabulary)
    )
    whole_words = partial(_whole_words, vocabulary, every_piece=bool(model.get("ignore_merges")))
    return PretrainedBPE(vocabulary, splitter, merges, whole_words=whole_words, **options)


def _merges(library: TokenizersLibrary, vocabulary: PretrainedVocabulary) -> Array:
    """Parsed a second time, since as Python lists they would take several times the file's size."""
    merges = json.loads(library.data)["model"]["merges"]
    if merges and isinstance(merges[0], str):  # the older form
        merges = [merge.split(" ") for merge in merges if not merge.startswith("#version")]
    merges = reversed(dict.fromkeys(map(tuple, reversed(merges))))  # a repeated merge takes its last rank
    with library_errors("This model's merges cannot be replayed", "Its ids still come from its library."):
        return merge_ids(merges, vocabulary)


def _whole_words(vocabulary: PretrainedVocabulary, *, every_piece: bool) -> dict[bytes, int]:
    looked_up = vocabulary.matchable_ids.tolist() if every_piece else []
    return {vocabulary.content(id): id for id in [*looked_up, *vocabulary.added_ids]}


def _single_pattern(document: Json) -> str | None:
    """The regular expression that finds the words, if the file does no more to a text than tiktoken would."""
    steps = pipeline.steps_of(document.get("pre_tokenizer"), "pretokenizers")
    if (
        document.get("normalizer")
        or not steps
        or steps[-1].get("type") != "ByteLevel"
        or steps[-1].get("add_prefix_space")
    ):
        return None
    if steps[-1].get("use_regex", True):
        return GPT2 if len(steps) == 1 else None
    pattern = steps[0].get("pattern", {}).get("Regex")
    return pattern if steps[:-1] == [pipeline.isolate(pattern)] else None


def _ids_are_ranks(tokenizer: Tokenizer) -> bool:
    """tiktoken needs every byte, and merges the pair whose result has the lowest id."""
    vocabulary, made = tokenizer.vocabulary, tokenizer.parameters().merges[:, 2]
    pieces = sum(map(bool, vocabulary.pieces)) - len(vocabulary.special_ids)
    has_bytes = all(alias in vocabulary.ids for alias in BYTE_ALIASES)
    return has_bytes and bool(np.all(np.diff(made) >= 0)) and pieces == 256 + len(np.unique(made))


def _foreign_marker(model: Json, vocabulary: PretrainedVocabulary) -> str | None:
    prefix = None if vocabulary.notation is Notation.CONTINUATION else model.get("continuing_subword_prefix")
    return prefix or model.get("end_of_word_suffix")


def _note(model: Json, vocabulary: PretrainedVocabulary) -> str | None:
    if marker := _foreign_marker(model, vocabulary):
        return (
            f"This model attaches {marker} to its characters, which cannot be replayed here. "
            "Its ids and decoding come from the tokenizers library."
        )
    if model["type"] == "WordLevel":
        return (
            "This model knows only whole words. It is shown as WordPiece with no pieces that continue a word."
        )
    if model.get("dropout"):
        return f"The file asks for BPE-dropout of {model['dropout']:g}. That is off here, so that ids repeat."
    if model["type"] == "Unigram" and vocabulary.special_ids - set(vocabulary.unmatched_ids):
        return "This model's special tokens are pieces too, so text that spells one can become it."
    return None
