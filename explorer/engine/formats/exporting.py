"""The files that a tokenizer can be written as, and saving them."""

import secrets
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from explorer.engine.errors import ExplorerError
from explorer.engine.formats import vocab_files
from explorer.engine.formats.pretrained import ModelFile
from explorer.engine.formats.sentencepiece_library import SentencePieceLibrary
from explorer.engine.formats.sentencepiece_model import write_sentencepiece_model
from explorer.engine.formats.tokenizer_json import write_tokenizer_json
from explorer.engine.formats.tokenizers_library import TokenizersLibrary
from explorer.engine.settings import Settings
from explorer.engine.text.presets import Splitter
from explorer.engine.text.units import Notation
from explorer.engine.tokenizer import Tokenizer

Files = dict[str, bytes]

_JSON, _MODEL, _VOCAB_TXT, _VOCAB_JSON = "tokenizer.json", "tokenizer.model", "vocab.txt", "vocab.json"
_NEEDS = {
    _MODEL: "A .model holds only BPE or Unigram with the sentencepiece preset and no normalisation.",
    _VOCAB_TXT: "A vocab.txt holds only WordPiece.",
    _VOCAB_JSON: "vocab.json and merges.txt hold only BPE with the gpt2 or gpt4o preset.",
}

_LOAD_JSON = """from tokenizers import Tokenizer

# This is tokenizers 1.x. In 0.23, leave out .compile() and encode_special_tokens.
tokenizer = Tokenizer.from_file("tokenizer.json").compile()"""
_USE_TOKENIZERS = """
ids = tokenizer.encode("Hello, world!", add_special_tokens=False, encode_special_tokens=True).ids
print(ids, tokenizer.decode(ids))
"""
_USE_MODEL = """from sentencepiece import SentencePieceProcessor

tokenizer = SentencePieceProcessor(model_file="tokenizer.model")
ids = tokenizer.encode("Hello, world!")
print(ids, tokenizer.decode(ids))
"""


@dataclass(frozen=True)
class ExportFormat:
    name: str  # stable: "tokenizer.json", "sentencepiece", "vocab.txt" or "vocab.json"
    label: str
    file_names: tuple[str, ...]
    snippet: str  # a few lines of Python that use the files
    build: Callable[[], Files] = field(repr=False, compare=False)
    load_in_library: Callable[[Files], ModelFile] = field(repr=False, compare=False)


def exports(tokenizer: Tokenizer) -> list[ExportFormat]:
    """The formats that can hold this tokenizer, most complete first. An opened one has its own file."""
    if isinstance(library := tokenizer.library, ModelFile):
        as_opened = _model_format if isinstance(library, SentencePieceLibrary) else _json_format
        return [as_opened(lambda: library.data)]
    settings = _settings_of(tokenizer)
    return [_format(file, tokenizer, settings) for file in _files_for(settings)] if settings else []


def save(tokenizer: Tokenizer, path: str | Path) -> None:
    """Write the format that the name asks for: *.model, *.txt, vocab.json, or else tokenizer.json."""
    path, available = Path(path), exports(tokenizer)
    if not available:
        raise ExplorerError("No file can hold this tokenizer. Save a trained or an opened one.")
    wanted = _file_asked_for(path)
    chosen = next((format for format in available if format.file_names[0] == wanted), None)
    if not chosen:
        reason = "An opened tokenizer keeps its own format." if tokenizer.library else _NEEDS[wanted]
        raise ExplorerError(f"{reason} Save this one as {available[0].file_names[0]}.")
    files = chosen.build()
    _write_all({path if len(files) == 1 else path.with_name(name): data for name, data in files.items()})


def check_destination(settings: Settings, path: Path) -> None:
    """Refuse before training what `save` would refuse after it."""
    if (wanted := _file_asked_for(path)) not in _files_for(settings):
        raise ExplorerError(f"{_NEEDS[wanted]} Save this one as {_JSON}.")
    if path.is_dir() or not path.parent.is_dir():
        raise ExplorerError(f"Cannot write {path}. Give a file name in a folder that exists.")


def _file_asked_for(path: Path) -> str:
    if path.name in (_VOCAB_JSON, "merges.txt"):
        return _VOCAB_JSON
    return {".model": _MODEL, ".txt": _VOCAB_TXT}.get(path.suffix.lower(), _JSON)


def _files_for(settings: Settings) -> list[str]:
    if settings.notation is Notation.SPACE and not settings.splitter.normalizes:
        return [_JSON, _MODEL]
    if settings.notation is Notation.BYTES:
        return [_JSON, _VOCAB_JSON]
    return [_JSON, _VOCAB_TXT] if settings.algorithm == "wordpiece" else [_JSON]


def _settings_of(tokenizer: Tokenizer) -> Settings | None:
    """A typed table or an earlier step of a run has no settings, but its parts say all that a file needs."""
    if tokenizer.settings or not isinstance(tokenizer.splitter, Splitter):
        return tokenizer.settings
    vocabulary = tokenizer.vocabulary
    settings = Settings(
        tokenizer.algorithm,
        tokenizer.vocab_size,
        byte_fallback=vocabulary.byte_fallback,
        special_tokens=tuple(vocabulary.pieces[id] for id in sorted(vocabulary.special_ids)),
        **asdict(tokenizer.splitter),
    )
    replays_wordpiece = tokenizer.algorithm == "bpe" and vocabulary.notation is Notation.CONTINUATION
    return None if replays_wordpiece else settings.resolve()


def _format(file: str, tokenizer: Tokenizer, settings: Settings) -> ExportFormat:
    if file == _JSON:
        return _json_format(lambda: write_tokenizer_json(tokenizer, settings))
    if file == _MODEL:
        return _model_format(lambda: write_sentencepiece_model(tokenizer, settings))
    names = (file,) if file == _VOCAB_TXT else (file, "merges.txt")
    write = vocab_files.write_vocab_txt if file == _VOCAB_TXT else vocab_files.write_vocab_and_merges
    return ExportFormat(
        file,
        " and ".join(names),
        names,
        vocab_files.usage(tokenizer, settings) + _USE_TOKENIZERS,
        lambda: write(tokenizer),
        lambda files: vocab_files.load_with_pipeline(files, tokenizer, settings),
    )


def _json_format(write: Callable[[], bytes]) -> ExportFormat:
    return ExportFormat(
        _JSON,
        "Hugging Face tokenizer.json",
        (_JSON,),
        _LOAD_JSON + _USE_TOKENIZERS,
        lambda: {_JSON: write()},
        lambda files: TokenizersLibrary(files[_JSON]),
    )


def _model_format(write: Callable[[], bytes]) -> ExportFormat:
    return ExportFormat(
        "sentencepiece",
        "SentencePiece .model",
        (_MODEL,),
        _USE_MODEL,
        lambda: {_MODEL: write()},
        lambda files: SentencePieceLibrary(files[_MODEL]),
    )


def _write_all(files: Mapping[Path, bytes]) -> None:
    """Each file is finished under another name first, so a failure leaves the old ones as they were."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
                path.write_bytes(data)
                continue
            target = path.resolve()
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.tmp")
            drafts[target].write_bytes(data)
            if target.exists():
                shutil.copymode(target, drafts[target])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise ExplorerError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
