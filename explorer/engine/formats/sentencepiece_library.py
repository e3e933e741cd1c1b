"""A SentencePiece .model run by its library, and rebuilt as one of our models to explain it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

from explorer.engine.arrays import Array
from explorer.engine.conventions import Conventions
from explorer.engine.errors import ExplorerError, require_number
from explorer.engine.formats.bounds import check_charsmaps, check_markers
from explorer.engine.formats.config import Config
from explorer.engine.formats.pretrained import (
    Library,
    PretrainedBPE,
    PretrainedUnigram,
    PretrainedVocabulary,
    library_errors,
    word_cutter,
)
from explorer.engine.limits import LIMITS
from explorer.engine.text.document import well_formed
from explorer.engine.text.units import SPACE_MARK, Notation
from explorer.engine.threads import THREADS
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.unknowns import Fusing
from explorer.engine.writers.conversion import convert_sentencepiece
from explorer.engine.writers.model_data import Files
from explorer.engine.writers.saving import Writers
from explorer.engine.writers.sentencepiece_model import (
    CONTROL,
    MODEL_TYPES,
    NORMAL,
    UNKNOWN_PIECE,
    USER_DEFINED,
    new_message,
)

MOST_NBEST = 512  # the library's own limit
_FEW_TEXTS = 100  # not worth starting threads for


class SentencePieceLibrary(Library):
    """Pieces are spelled as in the vocabulary, so an unknown character shows as the unknown token."""

    name = "sentencepiece"

    def __init__(self, data: bytes) -> None:
        import sentencepiece

        self.data = data
        self.processor = sentencepiece.SentencePieceProcessor(model_proto=data)

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]:
        """The library never reads a special token from text, whatever `allow_special` says."""
        return self.processor.encode(well_formed(text))

    def encode_batch(self, texts: Sequence[str], *, allow_special: bool = False) -> list[list[int]]:
        threads = THREADS if len(texts) > _FEW_TEXTS else 1
        return self.processor.encode(list(map(well_formed, texts)), num_threads=threads) if texts else []

    def decode(self, ids: Sequence[int]) -> str:
        return self.processor.decode(list(map(int, ids))) if ids else ""

    def writers(self, tokenizer: Tokenizer) -> Writers:
        def converted() -> Files:
            message = new_message().FromString(self.data)
            user_defined = [id for id, piece in enumerate(message.pieces) if piece.type == USER_DEFINED]
            model = tokenizer.vocabulary, tokenizer.parameters(), tokenizer.conventions
            return convert_sentencepiece(
                *model, message.normalizer_spec, user_defined * (tokenizer.algorithm == "bpe")
            )

        return {"sentencepiece": lambda: {"tokenizer.model": self.data}, "tokenizer.json": converted}

    def pieces(self, text: str) -> list[str]:
        return self._spell(self.encode(text))

    def nbest(self, text: str, n: int) -> list[list[str]]:
        """The best segmentations, best first. The library lists at most 512."""
        require_number("n", n, 1, LIMITS.draws)
        try:
            found = self.processor.nbest_encode(well_formed(text), nbest_size=min(n, MOST_NBEST))
        except (RuntimeError, ValueError) as error:
            raise ExplorerError("SentencePiece has no n-best list for BPE. Use a Unigram model.") from error
        return list(map(self._spell, found))

    def sample(self, text: str, n: int, alpha: float) -> list[list[str]]:
        """Unseeded draws from the whole lattice. For a BPE model, `alpha` is the dropout."""
        require_number("The number of draws", n, 1, LIMITS.draws)
        require_number("alpha", alpha, 0, 1_000, whole=False)
        texts = [well_formed(text)] * n
        drawn = self.processor.encode(texts, enable_sampling=True, nbest_size=-1, alpha=alpha, num_threads=1)
        return list(map(self._spell, drawn))

    def _spell(self, ids: list[int]) -> list[str]:
        return list(map(self.processor.id_to_piece, ids))


class SentencePieceSplitter:
    """The library normalises. It has no words, so these end at spaces, which changes no token."""

    def __init__(self, library: SentencePieceLibrary, pieces: Sequence[str], whole: Sequence[str]) -> None:
        """`whole` holds the pieces that are cut out of the text before the model sees it."""
        self._processor = library.processor
        self._cut = word_cutter(pieces)
        self._whole = regex.compile(r"(\L<whole>)", whole=list(map(_unmark, whole))) if whole else None
        self.leading_space = self._prepare("a").startswith(" ")

    def normalize(self, text: str) -> str:
        return self._prepare(text).removeprefix(" " * self.leading_space)

    def split(self, text: str) -> list[str]:
        prepared = self._prepare(text)
        parts = self._whole.split(prepared) if self._whole else [prepared]
        return [
            word for index, part in enumerate(parts) for word in ([part] if index % 2 else self._cut(part))
        ]

    def _prepare(self, text: str) -> str:
        return _unmark(self._processor.normalize(well_formed(text)))


def open_sentencepiece(name: str, data: bytes, config: Config, caveat: str = "") -> Tokenizer:
    """`caveat` goes at the start of the tokenizer's note."""
    model = _parse(name, data)
    with library_errors(f"{name} is a damaged SentencePiece model", "Download it again."):
        library = SentencePieceLibrary(data)
        pieces = [piece.piece for piece in model.pieces]
        "".join(pieces)  # fails on a piece that is not UTF-8, which arrives as bytes
    kinds = np.array([piece.type for piece in model.pieces])
    scores = np.array([piece.score for piece in model.pieces])
    user_defined = np.flatnonzero(kinds == USER_DEFINED).tolist()
    vocabulary = PretrainedVocabulary(
        pieces,
        Notation.SPACE,
        unknown_id=int(np.argmax(kinds == UNKNOWN_PIECE)),
        special_ids=np.flatnonzero(kinds == CONTROL).tolist(),
        byte_fallback=model.trainer_spec.byte_fallback,
        unmatched_ids=np.flatnonzero((kinds != NORMAL) & (kinds != USER_DEFINED)).tolist(),
        added_ids=user_defined,
    )
    note = (
        f"{caveat}SentencePiece encodes a text whole, so the words shown end at spaces, "
        "and it never reads a special token from text."
    )
    options: dict[str, Any] = {
        "library": library,
        "note": note,
        "fusing": Fusing.ACROSS_WORDS,
        "conventions": _conventions(library.processor, vocabulary, config),
    }
    if model.trainer_spec.model_type == MODEL_TYPES["unigram"]:
        scores[user_defined] = [_user_defined_score(pieces[id]) for id in user_defined]
        return PretrainedUnigram(vocabulary, SentencePieceSplitter(library, pieces, []), scores, **options)
    splitter = SentencePieceSplitter(library, pieces, [pieces[id] for id in user_defined])
    return _bpe(vocabulary, splitter, scores, **options)


def _parse(name: str, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    model = new_message()
    try:
        model.ParseFromString(data)
    except DecodeError:
        model.Clear()
    # The specifications follow the pieces, so a file cut between two pieces parses but lacks them.
    if not (model.HasField("trainer_spec") and model.HasField("normalizer_spec")):
        raise ExplorerError(f"{name} is a truncated or damaged SentencePiece model. Download it again.")
    kind = next(kind for kind, number in MODEL_TYPES.items() if number == model.trainer_spec.model_type)
    if kind not in ("unigram", "bpe"):
        raise ExplorerError(f"{name} is a SentencePiece {kind} model. Only Unigram and BPE can be opened.")
    if len(model.pieces) > LIMITS.vocab_size:
        raise ExplorerError(f"{name} has too many pieces. Use a model with up to {LIMITS.vocab_size:,}.")
    check_charsmaps(
        name, (spec.precompiled_charsmap for spec in (model.normalizer_spec, model.denormalizer_spec))
    )
    check_markers(name, [model.trainer_spec.unk_surface])
    return model


def _conventions(processor: Any, vocabulary: PretrainedVocabulary, config: Config) -> Conventions:
    ids = {"bos": processor.bos_id(), "eos": processor.eos_id(), "pad": processor.pad_id()}
    conventions = config.conventions(
        vocabulary, {role: vocabulary.pieces[id] for role, id in ids.items() if id >= 0}
    )
    like_t5 = conventions.roles.get("eos") == "</s>" and not {"bos", "cls"} & conventions.roles.keys()
    if like_t5 and config.options.get("add_eos_token", True):
        return conventions._replace(after=[vocabulary.ids["</s>"]])
    return conventions


def _user_defined_score(piece: str) -> float:
    """The library ignores the stored score, and gives a bonus that grows with length."""
    return 0.1 * (len(piece.encode()) - 1)


def _bpe(
    vocabulary: PretrainedVocabulary, splitter: SentencePieceSplitter, scores: Array, **options: Any
) -> PretrainedBPE:
    """The file stores no pairs. Any two neighbours that spell a piece may merge, best score first."""
    ids = {vocabulary.pieces[id]: id for id in vocabulary.matchable_ids.tolist()}
    ids = {piece: id for piece, id in ids.items() if id not in vocabulary.added_ids}
    found = [
        (ids[piece[:cut]], ids[piece[cut:]], id)
        for piece, id in ids.items()
        for cut in range(1, len(piece))
        if piece[:cut] in ids and piece[cut:] in ids
    ]
    merges = np.array(found, np.int32).reshape(-1, 3)
    ranks = np.unique(-scores[merges[:, 2]], return_inverse=True)[1]
    order = np.argsort(ranks, kind="stable")
    whole_words = {vocabulary.content(id): id for id in vocabulary.added_ids}
    return PretrainedBPE(
        vocabulary, splitter, merges[order], ranks[order], whole_words=whole_words, **options
    )


def _unmark(text: str) -> str:
    return text.replace(SPACE_MARK, " ")
