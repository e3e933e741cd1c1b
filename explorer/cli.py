"""The `tokenizer-explorer` command: serving, `train` and `encode`. The other commands are in commands/."""

import argparse
import atexit
import gc
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from explorer.commands import adapt, check, compare
from explorer.commands.shared import (
    RANK_PATTERN_HELP,
    add_reading_flags,
    check_output,
    progress_bar,
    reading_options,
    say_how_read,
    showing_progress,
)
from explorer.engine import Ambiguous, Corpus, ExplorerError, Settings, load
from explorer.engine.courses import CONVENTIONS
from explorer.engine.formats.commands import flag_for, role_argument, template_argument
from explorer.engine.metrics.groups import reweighted
from explorer.engine.settings import ALGORITHMS, RULES, TIES
from explorer.engine.text.counting import count_words
from explorer.engine.text.presets import PRESETS
from explorer.engine.text.reading.files import STANDARD_INPUT
from explorer.engine.text.reading.options import WHOLE_FILE, Blank
from explorer.engine.training import train_with
from explorer.engine.writers.saving import check_destination, names_folder

_PROGRAM = "tokenizer-explorer"
_SWITCH = {"action": "store_true"}
_SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "algorithm": ("the model to train (default: bpe)", {"choices": list(ALGORITHMS), "default": "bpe"}),
    "vocab_size": ("every id, special and byte tokens included (default: from the corpus)", {"type": int}),
    "preset": ("how text is cut into words", {"choices": list(PRESETS)}),
    "pattern": ("byte-level BPE: a regular expression of your own that finds the words", {}),
    "ties": ("which of the best pairs is merged (default: first)", {"choices": list(TIES)}),
    "convention": ("the preset, ties and special tokens of a course", {"choices": list(CONVENTIONS)}),
    "rule": ("how WordPiece picks a merge (default: likelihood; ratio for word counts)", {"choices": RULES}),
    "normalization": ("Unicode normalisation", {"choices": ["NFC", "NFKC"], "type": str.upper}),
    "lowercase": ("put the text in lower case", _SWITCH),
    "strip_accents": ("remove accents", _SWITCH),
    "split_digits": ("make each digit a word", _SWITCH),
    "coverage": ("the share of the corpus's characters that the alphabet covers", {"type": float}),
    "byte_fallback": ("spell unknown characters as bytes", {"action": argparse.BooleanOptionalAction}),
    "min_pair_count": ("merge no pair that is rarer than this", {"type": int}),
    "max_piece_length": ("the longest piece, in base symbols", {"type": int}),
    "special_tokens": ("tokens to reserve, such as '<pad>'", {"nargs": "+", "action": "extend"}),
    "roles": (
        "special tokens whose spelling does not show their role, such as 'eos=<stop>'; 'bos=' for none",
        {"nargs": "+", "action": "extend", "type": role_argument, "metavar": "ROLE=TOKEN"},
    ),
    "chat_template": ("a Jinja chat template, or its file", {"type": template_argument, "metavar": "FILE"}),
    "space_after_special": ("give text after a special token a leading space, as Llama 2 does", _SWITCH),
    "seed_size": ("Unigram: the size of the starting vocabulary", {"type": int}),
    "prune_share": ("Unigram: the share of pieces pruned in a round", {"type": float}),
    "em_passes": ("Unigram: EM passes in a round", {"type": int}),
    "token_cost": ("Unigram: nats added to a piece's loss for each token that it saves", {"type": float}),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{_PROGRAM}: {message}. See {self.prog} --help.\n")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A command refuses its own unknown flags, so that the message names the help that lists them."""
        options, unknown = super().parse_known_args(args, namespace)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return options, unknown


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if arguments is None and options.run is not _serve:
        # Searching Numba's objects for garbage, as it loads and again at exit, is a quarter of a short run.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    try:
        return options.run(options) or 0
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ExplorerError, OSError) as error:
        message = error.naming(flag_for(error.option)) if isinstance(error, Ambiguous) else str(error)
        print(f"{_PROGRAM}: {' '.join(message.splitlines())}", file=sys.stderr)
        return options.failure


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=_PROGRAM, description="With no command, serve the app.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8501, help="the port to listen on (default: 8501)")
    parser.add_argument("--base-path", default="", help="the path that a proxy serves the app under")
    parser.set_defaults(run=_serve, failure=1)
    commands = parser.add_subparsers(metavar="COMMAND")

    train = commands.add_parser("train", help="train a tokenizer and save it")
    train.add_argument("files", nargs="+", metavar="FILE", help="files and folders, or - for standard input")
    train.add_argument(
        "--output",
        "-o",
        default="tokenizer.json",
        help="tokenizer.json (the default), FOLDER/ or NAME.zip for transformers, NAME.model, NAME.tiktoken, "
        "vocab.txt, or vocab.json for that and merges.txt",
    )
    for name, (help, details) in _SETTINGS.items():
        train.add_argument(flag_for(name), help=help, **details)
    train.add_argument("--temperature", type=float, default=1.0, help="above 1, small files weigh more")
    train.set_defaults(run=_train)

    encode = commands.add_parser("encode", help="print the tokens of a text as one JSON list")
    encode.add_argument(
        "model", metavar="MODEL", help="a model file or folder, a Hub model, or a name such as gpt-4o"
    )
    encode.add_argument("file", nargs="?", default="-", metavar="FILE", help="default: standard input")
    encode.add_argument("--ids", action="store_true", help="print ids instead of pieces")
    encode.add_argument("--allow-special", action="store_true", help="read special tokens from the text")
    encode.add_argument("--add-special-tokens", action="store_true", help="add [CLS] and [SEP], or the like")
    encode.add_argument("--pattern", help=RANK_PATTERN_HELP)
    encode.set_defaults(run=_encode)

    add_reading_flags(train)
    add_reading_flags(encode, without=["kind", "lines"])
    adapt.add_commands(commands)
    compare.add_command(commands)
    check.add_command(commands)
    return parser


def _serve(options: argparse.Namespace) -> None:
    if not 0 < options.port < 2**16:
        raise ExplorerError(f"There is no port {options.port}. Choose one from 1 to 65535.")
    from explorer.ui.server import serve  # only serving pays for Streamlit

    serve(options.host, options.port, options.base_path)


def _train(options: argparse.Namespace) -> None:
    given = {name: getattr(options, name) for name in _SETTINGS}
    settings = Settings.from_options(**{name: value for name, value in given.items() if value is not None})
    output = options.output
    check_output(Path(output), options.files)
    check_destination(settings.resolve(), output)  # before reading, which may be slow or use up a pipe
    corpus = Corpus.from_files(options.files, **reading_options(options))
    settings = settings.resolve(table=corpus.is_table)
    check_destination(settings, output)

    weighted = corpus if options.temperature == 1 else reweighted(corpus, options.temperature)
    with progress_bar("Counting words", weighted.expected_size, unit="B", unit_scale=True) as bar:
        count_words(weighted, settings.splitter, settings.special_tokens, bar.update)  # training reuses them
    with showing_progress("Training") as progress:
        run = train_with(weighted, settings, progress)
    run.tokenizer.save(output)
    model = f"{ALGORITHMS[settings.algorithm]} ({settings.preset} preset)"
    size = f"{run.tokenizer.vocab_size:,} tokens"
    print(corpus.summary, file=sys.stderr)
    print(f"Trained {model} on {corpus.size:,} bytes: {size}, saved as {output}.", file=sys.stderr)
    if names_folder(output) and not run.tokenizer.roles:
        print("It has no token to pad a batch with. For one, add --special-tokens '<pad>'.", file=sys.stderr)
    if run.stop_reason:
        print(run.stop_reason, file=sys.stderr)


def _encode(options: argparse.Namespace) -> None:
    tokenizer = load(options.model, pattern=options.pattern)
    convert = tokenizer.encode if options.ids else tokenizer.tokenize
    tokens = convert(
        _read_text(options),
        allow_special=options.allow_special,
        add_special_tokens=options.add_special_tokens,
    )
    # JSON is UTF-8 whatever the console's own encoding is.
    sys.stdout.buffer.write(json.dumps(tokens, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()


def _read_text(options: argparse.Namespace) -> str:
    is_piped = options.file == STANDARD_INPUT
    if not is_piped and not Path(options.file).exists():
        raise ExplorerError(f"There is no file {options.file!r}. Name one, or pipe the text to this command.")
    column = options.column or (WHOLE_FILE if is_piped else None)  # piped JSON or HTML is text to encode
    try:
        corpus = Corpus.from_files(options.file, encoding=options.encoding, column=column, kind="text")
    except Blank as blank:
        if not is_piped:
            raise
        return blank.text
    say_how_read(corpus)
    return "".join(document.text for document in corpus.documents)
