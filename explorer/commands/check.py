"""The `check` command, for one list of merges or a folder of submissions."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from explorer.commands.shared import add_reading_flags, reading_options
from explorer.engine import Corpus, ExplorerError
from explorer.engine.checking import Checker, EncodingReport, Report, check_encoding
from explorer.engine.courses import CONVENTIONS
from explorer.engine.settings import TIES
from explorer.engine.text.presets import PRESETS

RIGHT, WRONG, UNREADABLE = "right", "wrong", "could not be read"
_STATUS = {RIGHT: 0, WRONG: 1, UNREADABLE: 2}
_ASSIGNMENT = ("convention", "preset", "ties", "pattern", "special_tokens", "vocab_size")
_SUFFIXES = (".txt", ".json", ".model", ".pkl", ".pickle")
_NOT_MERGES = ("vocab.json", "vocab.pkl", "config.json", "tokens_map.json", "requirements.txt", "readme.txt")

Outcome = Report | EncodingReport | ExplorerError


def add_command(commands: Any) -> None:
    """`commands` is what `add_subparsers` returned."""
    command = commands.add_parser(
        "check",
        help="check someone's own BPE, and name the mistake",
        epilog="Exit status: 0 if all is right, 1 if something is wrong, and 2 if a file cannot be read.",
    )
    add = command.add_argument
    add("files", nargs="+", metavar="CORPUS", help="what was trained on; with --ids, what was encoded")
    add(
        "--merges",
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="files, or folders of them",
    )
    add("--convention", choices=list(CONVENTIONS), help="the course's (default: whichever fits)")
    add("--preset", choices=[name for name in PRESETS if name not in ("bert", "sentencepiece")])
    add("--pattern", help="a regular expression that finds the words")
    add("--ties", choices=list(TIES))
    add("--special-tokens", nargs="*", help="those that the text is split at (default: the convention's)")
    add("--vocab-size", type=int, help="the size that was asked for, so that a short list is wrong")
    add("--ids", metavar="FILE", help="check an encoder instead: the ids that it gave for the text")
    add("--vocab", metavar="FILE", help="with --ids: the vocab.json, if the ids have an unusual numbering")
    add("--json", action="store_true", help="print a line of JSON for each file")
    add_reading_flags(command)
    command.set_defaults(run=_run, failure=_STATUS[UNREADABLE])


def _run(options: argparse.Namespace) -> int:
    judge, tally = _judge(options), Counter[str]()
    is_single = len(options.merges) == 1 and not Path(options.merges[0]).is_dir()
    for path in _submissions(options.merges, options.files):
        try:
            if path.is_dir():
                raise ExplorerError(
                    f"It holds no list of merges in a file ending in {', '.join(_SUFFIXES[:3])}."
                )
            outcome: Outcome = judge(path)
        except ExplorerError as problem:
            outcome = problem
        result = UNREADABLE if isinstance(outcome, ExplorerError) else RIGHT if outcome.ok else WRONG
        tally[result] += 1
        if options.json:
            details = {"error": str(outcome)} if isinstance(outcome, ExplorerError) else outcome.to_json()
            _say(json.dumps({"file": str(path), "result": result, **details}))
        elif is_single and result != UNREADABLE:
            _say(*str(outcome).split("\n"))
        else:
            _say(f"{path}: {_in_a_line(outcome)}")
    if not is_single:
        print(", ".join(f"{tally[result]:,} {result}" for result in _STATUS) + ".", file=sys.stderr)
    return max(_STATUS[result] for result in tally)


def _judge(options: argparse.Namespace) -> Callable[[Path], Report | EncodingReport]:
    assignment = {name: getattr(options, name) for name in _ASSIGNMENT}
    if options.vocab and not options.ids:
        raise ExplorerError("--vocab goes with --ids. Give both, or leave it out.")
    reading = reading_options(options)
    reading["kind"] = "text" if options.ids else options.kind
    corpus = Corpus.from_files(options.files, **reading)
    # A file whose format was guessed is tried as plain text too, and each report says which it is about.
    settled = [document for document in corpus.documents if not document.reading.unparsed]
    if any(document.counts is not None or not document.reading.is_plain_utf8 for document in settled):
        print(corpus.summary, file=sys.stderr)
    if not options.ids:
        return Checker(corpus, **assignment).check
    vocab = options.vocab and Path(options.vocab)
    return partial(check_encoding, corpus, ids=Path(options.ids), vocab=vocab, **assignment)


def _submissions(names: list[str], corpus: list[str]) -> Iterator[Path]:
    """The files to check. A student's folder with none stands for itself, so that nobody is overlooked."""
    taken = {Path(name).resolve() for name in corpus}

    def could_be_merges(path: Path, folder: Path) -> bool:
        is_hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        is_other = is_hidden or path.name.lower().endswith(_NOT_MERGES) or path.resolve() in taken
        return not is_other and (path.is_dir() or path.suffix.lower() in _SUFFIXES)

    for folder in map(Path, names):
        found = (
            [path for path in folder.rglob("*") if could_be_merges(path, folder)] if folder.is_dir() else []
        )
        files = [path for path in found if path.is_file()]
        used = {parent for path in files for parent in path.parents}
        empty = [path for path in found if path.is_dir() and path.parent == folder and path not in used]
        yield from sorted(files + empty) or [folder]


def _in_a_line(outcome: Outcome) -> str:
    if isinstance(outcome, ExplorerError):
        return f"Could not be read. {outcome}"
    return " ".join([outcome.headline, *(f"{each.title}. {each.detail}" for each in outcome.mistakes)])


def _say(*lines: str) -> None:
    """Students choose their files' names and tokens, and a terminal would obey control characters in them."""
    for line in lines:
        shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
        encoding = sys.stdout.encoding or "utf-8"
        print(shown.encode(encoding, "backslashreplace").decode(encoding), flush=True)
