"""From the bytes of model files to a tokenizer, in memory. A file's content decides its format."""

import io
import json
import re
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from explorer.engine.errors import ExplorerError
from explorer.engine.formats.bounds import checked
from explorer.engine.formats.config import CONFIG_FILES, Config
from explorer.engine.formats.own_json import read_own
from explorer.engine.formats.pretrained import library_errors
from explorer.engine.formats.rank_files import open_rank_file, open_tekken
from explorer.engine.formats.sentencepiece_library import open_sentencepiece
from explorer.engine.formats.text_files import REMEDY, decode, encoding_of, parse_json
from explorer.engine.formats.tokenizers_library import open_tokenizer_json, outline_of
from explorer.engine.formats.vocab_files import open_vocab_and_merges, open_vocab_txt
from explorer.engine.limits import LIMITS
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.writers.transformers_folder import zipped

# What a model's folder or repository may call its tokenizer, most complete first.
MODEL_FILES = (
    *("tokenizer.json", "tekken.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model"),
    *("spm.model", "sentencepiece.model", "tokenizer.tiktoken", "tiktoken.model", "vocab.txt", "vocab.json"),
)
_OTHER_MODEL_FILE = re.compile(
    r"[^.].*(\.model|\.tiktoken|tokenizer\.json|vocab\.json|vocab\.txt)|encoder\.json"
)

_ZIP = b"PK\x03\x04"
_FIRST_PIECE = re.compile(rb"\n[^\n]\n|\n\n\n[\x01-\x08]")  # protobuf: field 1, and field 1 inside it
_FIRST_RANK = re.compile(r"[A-Za-z0-9+/]{2}== \d+\r?\n")  # one byte in base64, and its rank
_JSON_OBJECT = re.compile(r'\s*\{\s*("|\}|$)')
_START_BYTES = 1 << 16
_MISTAKES = {
    r"version https://git-lfs": "a Git LFS pointer, not the file itself. Download the real file.",
    r"(?i)\s*<(!doctype|html)": "a web page, not the file that it shows. Download the raw file.",
    r"#version": "a merges.txt, which has no ids. Open it together with its vocab.json.",
    r"<unk>\t": "SentencePiece's .vocab listing. Open the .model file beside it.",
}


def open_model(name: str, data: bytes, *, pattern: str | None = None) -> Tokenizer:
    """Open one model file, or a zip of a model's folder. `name` is for messages.

    `pattern` says how to cut text into words, for the formats that do not: see `known_ranks.PATTERNS`.
    """
    check_model_size(name, len(data))
    if data.startswith(_ZIP):
        return open_files(name, _unzip(name, data), pattern=pattern)
    return checked(name, _open(name, data, None, Config(), pattern))


def open_files(name: str, files: Mapping[str, bytes], *, pattern: str | None = None) -> Tokenizer:
    """Open the files of one model, by their names in its folder."""
    main, *companions = files_to_read(name, files)
    for file in main, *companions:
        check_model_size(file, len(files[file]))
    merges = files[merges_for(main)] if merges_for(main) in companions else None
    config = Config({file: files[file] for file in companions})
    name = f"{name}/{main}" if name not in ("", main) else main
    return checked(name, _open(name, files[main], merges, config, pattern))


def bundle(files: Mapping[str, bytes], pattern: str | None = None) -> tuple[str, bytes]:
    """The name of the model file, and one zip of the files and their pattern, which `open_model` opens."""
    (name, data), *others = files.items()
    if data.startswith(_ZIP) and not others:
        files = _unzip(name, data)
    needed = {name: files[name] for name in files_to_read("", files)}
    if pattern:
        options = Config(needed).options | {"pattern": pattern}
        needed["tokenizer_config.json"] = json.dumps(options).encode()
    return next(iter(needed)), zipped(needed)


def other_half(names: Collection[str]) -> str | None:
    """The file that is lacking, if these hold only one of vocab.json and merges.txt and no other model."""
    halves = [name for name in names if merges_for(name) or vocab_for(name)]
    if len(halves) == 1 and set(names) <= {*halves, *CONFIG_FILES}:
        return merges_for(halves[0]) or vocab_for(halves[0])
    return None


def has_model_name(name: str) -> bool:
    """Whether a model's folder would give this name to its tokenizer, or to a file that goes with it."""
    return _is_main_file(name) or is_companion(name)


def is_companion(name: str) -> bool:
    return name in CONFIG_FILES or bool(vocab_for(name))


def starts_like_model(name: str, data: bytes) -> bool:
    """Whether a file of any name is worth trying to open. A vocab.txt starts like any other text."""
    if data.startswith(_ZIP):
        try:
            members = zipfile.ZipFile(io.BytesIO(data)).namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False
        return any(_is_main_file(PurePosixPath(member).name) for member in members)
    start = _start(data)
    is_json = _JSON_OBJECT.match(start) and not name.lower().endswith((".jsonl", ".ndjson"))
    return bool(_FIRST_PIECE.match(data) or _FIRST_RANK.match(start) or is_json)


def could_be_model(name: str, data: bytes) -> bool:
    """Looser and quicker, for offering the choice. Text with a line for [UNK] may be a vocab.txt."""
    if data.startswith(_ZIP):
        return name.lower().endswith(".zip")  # a Word document is a zip too
    has_unknown = not {"[UNK]", "<unk>"}.isdisjoint(map(str.rstrip, _start(data).splitlines()))
    return has_model_name(name) or has_unknown or starts_like_model(name, data)


def _is_main_file(name: str) -> bool:
    return name in MODEL_FILES or bool(_OTHER_MODEL_FILE.fullmatch(name))


def _start(data: bytes) -> str:
    return data[:_START_BYTES].decode(encoding_of(data), errors="replace")


def files_to_read(name: str, present: Collection[str]) -> list[str]:
    """Of the files in a folder, the model file and then those that go with it."""
    others = [file for file in present if file not in CONFIG_FILES and not vocab_for(file)]
    found = [file for file in MODEL_FILES if file in present][:1]
    found = found or sorted(filter(_OTHER_MODEL_FILE.fullmatch, others)) or others[: len(others) == 1]
    if not found:
        raise ExplorerError(f"{name or 'What was chosen'} has no tokenizer file that can be opened. {REMEDY}")
    if len(found) > 1:
        raise ExplorerError(
            f"{name or 'What was chosen'} holds several tokenizers ({', '.join(found[:5])}). Open one."
        )
    return [found[0], *(file for file in (merges_for(found[0]), *CONFIG_FILES) if file in present)]


def merges_for(vocab_name: str) -> str:
    """The name of the merges file that goes with a vocab.json, or "". OpenAI's GPT-2 has its own names."""
    if vocab_name == "encoder.json":
        return "vocab.bpe"
    return vocab_name.removesuffix("vocab.json") + "merges.txt" if vocab_name.endswith("vocab.json") else ""


def vocab_for(merges_name: str) -> str:
    """The reverse of `merges_for`."""
    if merges_name == "vocab.bpe":
        return "encoder.json"
    return merges_name.removesuffix("merges.txt") + "vocab.json" if merges_name.endswith("merges.txt") else ""


def check_model_size(name: str, size: int) -> None:
    if size > LIMITS.model_bytes:
        raise ExplorerError(
            f"{name} is over the limit of {LIMITS.model_bytes / 1e6:g} MB for a tokenizer. Choose a smaller "
            "one, or raise TOKENIZER_EXPLORER_MODEL_BYTES where the program runs."
        )


def _open(name: str, data: bytes, merges: bytes | None, config: Config, pattern: str | None) -> Tokenizer:
    pattern = pattern or config.options.get("pattern")
    if _FIRST_PIECE.match(data) and not re.match(rb"\s*\{\s*\"", data):
        return open_sentencepiece(name, data, config)
    if outline := outline_of(data):
        with suppress(ExplorerError):  # reading the whole file says better what is wrong with it
            return open_tokenizer_json(name, outline, config, data)
    text = decode(name, data)
    if not text.strip():
        raise ExplorerError(f"{name} is empty. {REMEDY}")
    if _FIRST_RANK.match(text):
        return open_rank_file(name, text, config, pattern)
    for start, what in _MISTAKES.items():
        if re.match(start, text):
            raise ExplorerError(f"{name} is {what}")
    if not _JSON_OBJECT.match(text):
        return open_vocab_txt(name, text, config)

    document = parse_json(name, text)
    if isinstance(document.get("model"), dict):
        return read_own(name, document, config) or open_tokenizer_json(name, document, config, text.encode())
    if isinstance(document.get("config"), dict) and isinstance(document.get("vocab"), list):
        return open_tekken(name, document, config)
    if not document or not all(isinstance(id, int) for id in document.values()):
        raise ExplorerError(f"{name} is JSON, but holds no tokenizer model. {REMEDY}")
    if merges is None:
        raise ExplorerError(
            f"{name} is a vocab.json, which has no merges. Open it together with its merges.txt."
        )
    return open_vocab_and_merges(name, document, decode("merges.txt", merges), config, pattern)


def _unzip(name: str, data: bytes) -> dict[str, bytes]:
    """Only the tokenizer's files, from the folder nearest to the top that has one."""
    with library_errors(f"{name} is a damaged zip file", "Download it again."):
        archive = zipfile.ZipFile(io.BytesIO(data))
        paths = {PurePosixPath(entry.filename): entry for entry in archive.infolist() if not entry.is_dir()}
        models = [path for path in paths if _is_main_file(path.name)]
        folder = min(models or paths, key=lambda path: len(path.parts)).parent
        entries = {path.name: entry for path, entry in paths.items() if path.parent == folder}
        wanted = files_to_read(name, entries)
        check_model_size(name, sum(entries[file].file_size for file in wanted))
        # Asking for the stated size stops an entry that lies about it from filling the memory.
        return {file: archive.open(entries[file]).read(entries[file].file_size) for file in wanted}
