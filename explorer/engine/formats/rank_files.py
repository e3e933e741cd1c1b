"""The three sources of ranks: a rank file, Mistral's tekken.json, and OpenAI's tokenizers by name."""

import hashlib
from base64 import b64decode

from explorer.engine.errors import ExplorerError
from explorer.engine.formats.config import Config
from explorer.engine.formats.known_ranks import KNOWN_RANKS, PATTERNS, TEKKEN_SPECIAL_TOKENS
from explorer.engine.formats.pretrained import library_errors
from explorer.engine.formats.text_files import checked_size
from explorer.engine.formats.tiktoken_library import Ranks, open_ranks
from explorer.engine.text.user_pattern import pattern_for
from explorer.engine.tokenizer import Tokenizer
from explorer.engine.writers.pipeline import Json

OPENAI_MODELS = {"o200k_base": "GPT-4o", "cl100k_base": "GPT-4"}  # those that a page lists

_LONGEST_TOKEN = 2_000  # bytes; recovering a token's merge takes quadratic time


class MissingPattern(ExplorerError):
    """Open the file again with `pattern` set to a name in `PATTERNS`, or to a regular expression."""


def open_rank_file(name: str, text: str, config: Config, pattern: str | None) -> Tokenizer:
    ranks = parse_ranks(name, text)
    # The lines are put back in their usual form, since an editor may have changed their ends.
    digest = hashlib.sha256(text.replace("\r\n", "\n").rstrip().encode() + b"\n").hexdigest()
    known = KNOWN_RANKS.get(digest[:16])
    special_tokens = {token["content"]: token["id"] for token in config.added_tokens()}
    if known:
        note = f"These are the ranks of {known.name}. "
        return open_ranks(
            name,
            ranks,
            pattern_for(pattern or known.pattern),
            special_tokens or known.special_tokens,
            config,
            note,
        )
    if not pattern:
        raise MissingPattern(
            f"{name} is a tiktoken rank file, which does not say how text is cut into words, and it is not "
            f"one of the well-known ones. Give its pattern: {', '.join(PATTERNS)}, or a regular expression."
        )
    return open_ranks(name, ranks, pattern_for(pattern), special_tokens, config)


def parse_ranks(name: str, text: str) -> Ranks:
    ranks: Ranks = {}
    lines = text.rstrip().splitlines()
    for number, line in enumerate(lines, 1):
        try:
            token, rank = line.split()
            ranks[b64decode(token, validate=True)] = int(rank)
        except ValueError as error:
            fault = "is truncated" if number == len(lines) else f"is damaged at line {number:,}"
            raise ExplorerError(f"{name} {fault}. Download it again.") from error
    _check(name, ranks, len(lines))
    return ranks


def open_tekken(name: str, document: Json, config: Config) -> Tokenizer:
    """The special tokens take the first ids, and the file lists more ranks than the model uses."""
    with library_errors(f"{name} is a damaged tekken.json", "Download it again."):
        options = document["config"]
        reserved, size = options["default_num_special_tokens"], options["default_vocab_size"]
        if not 0 <= reserved < checked_size(name, size):
            raise ValueError(f"{reserved:,} of its {size:,} ids are reserved")
        entries = document["vocab"][: size - reserved]
        ranks = {b64decode(entry["token_bytes"]): entry["rank"] + reserved for entry in entries}
        _check(name, ranks, size - reserved)
        listed = {token["rank"]: token["token_str"] for token in document.get("special_tokens") or []}
        listed = listed or dict(enumerate(TEKKEN_SPECIAL_TOKENS))
        special_tokens = {listed.get(id, f"<SPECIAL_{id}>"): id for id in range(reserved)}
        return open_ranks(name, ranks, options["pattern"], special_tokens, config)


def openai_encoding(name: str) -> str | None:
    """The encoding that goes by this name, or that the OpenAI model of this name uses."""
    if "/" in name or name == "gpt2":  # that is also a model on the Hub, which has the same ids
        return None
    import tiktoken
    from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

    if name.lower() in ENCODING_CONSTRUCTORS:
        return name.lower()
    try:
        return tiktoken.encoding_name_for_model(name.lower())
    except KeyError:
        return None


def open_openai(encoding: str) -> Tokenizer:
    """tiktoken downloads the ranks on first use, checks their hash, and keeps them in its cache."""
    from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

    try:
        parts = ENCODING_CONSTRUCTORS[encoding]()
    except (OSError, ValueError) as error:  # the errors of `requests` are OSErrors
        if (response := getattr(error, "response", None)) is not None:
            problem = f"OpenAI's download host answered with error {response.status_code}"
        elif isinstance(error, ValueError):
            problem = "The download was damaged"
        elif error.filename:
            problem = f"tiktoken's cache folder cannot be written ({error.strerror})"
        else:
            problem = "OpenAI's download host cannot be reached: this machine seems to be offline"
        raise ExplorerError(f"{problem}. Try {encoding} again later, or open its .tiktoken file.") from error
    return open_ranks(
        encoding, parts["mergeable_ranks"], parts["pat_str"], parts["special_tokens"], Config(), trusted=True
    )


def _check(name: str, ranks: Ranks, expected: int) -> None:
    distinct = set(ranks.values())
    if len(distinct) != expected or min(distinct) < 0 or not all(0 < len(t) <= _LONGEST_TOKEN for t in ranks):
        raise ExplorerError(
            f"{name} is truncated or damaged: it needs a rank of its own for each token, and no token over "
            f"{_LONGEST_TOKEN:,} bytes. Download it again."
        )
