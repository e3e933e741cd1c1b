"""The `extend` and `shrink` commands."""

import argparse
import sys
from pathlib import Path
from typing import Any

from explorer.commands.shared import (
    RANK_PATTERN_HELP,
    add_reading_flags,
    check_output,
    reading_options,
    showing_progress,
)
from explorer.engine import Corpus, ExplorerError, extend, load, shrink
from explorer.engine.adapting import Adaptation
from explorer.engine.adapting.adaptation import names_zip
from explorer.engine.adapting.words import opening_text
from explorer.engine.formats import verify
from explorer.engine.writers.saving import FOLDER_FORMAT, check_place


def add_commands(commands: Any) -> None:
    """`commands` is what `add_subparsers` returned."""
    longer = commands.add_parser("extend", help="add tokens to a tokenizer, keeping every old id")
    longer.add_argument("--add", type=int, required=True, metavar="N", help="how many tokens to add")
    longer.set_defaults(run=lambda options: _run(options, extend, options.add))
    shorter = commands.add_parser("shrink", help="drop the tokens that a corpus needs least")
    shorter.add_argument("--vocab-size", type=int, required=True, metavar="N", help="how many to keep")
    shorter.set_defaults(run=lambda options: _run(options, shrink, options.vocab_size))

    for command in longer, shorter:
        add = command.add_argument
        add("model", metavar="MODEL", help="a model file or folder, a Hub model, or a name such as gpt-4o")
        add("files", nargs="+", metavar="FILE", help="files and folders, or - for standard input")
        add(
            "--output",
            "-o",
            default="adapted/",
            help="a folder for transformers (default: adapted/), or NAME.zip",
        )
        add("--pattern", help=RANK_PATTERN_HELP)
        add_reading_flags(command)


def _run(options: argparse.Namespace, adapt: Any, number: int) -> None:
    _check_destination(options.output, options.model, options.files)  # first, since reading may use up a pipe
    base = load(options.model, pattern=options.pattern)
    corpus = Corpus.from_files(options.files, **reading_options(options))
    with showing_progress("Adapting") as progress:
        run: Adaptation = adapt(base, corpus, number, progress=progress)
    check = verify(run.tokenizer, FOLDER_FORMAT, opening_text(corpus))
    if not check.ok:
        raise ExplorerError(f"Nothing was saved. {check.summary}")
    run.save(options.output)

    _, (before, after), unknown = run.count_tokens(corpus, [base.vocab_size, run.vocab_size])
    lost = f", with {unknown[1]:,} unknown where there were {unknown[0]:,}" if any(unknown) else ""
    lines = [
        corpus.summary,
        f"Saved as {options.output}, with {run.vocab_size:,} tokens where there were {base.vocab_size:,}.",
        f"This corpus now takes {after:,} tokens instead of {before:,}{lost}.",
        run.stop_reason,
        check.summary,
        "Fit a model to the new ids with resize_embeddings.py, which is saved beside the tokenizer."
        + " The new tokens' embeddings then need training." * (run.vocab_size > base.vocab_size),
    ]
    print(*filter(None, lines), sep="\n", file=sys.stderr)


def _check_destination(output: str, model: str, files: list[str]) -> None:
    path, source = Path(output), Path(model)
    check_place(path, is_folder=not names_zip(output))
    check_output(path, files)
    overwritten = path, path / "tokenizer.json", path / "tokenizer_config.json"
    if source.exists() and any(each.exists() and each.samefile(source) for each in overwritten):
        raise ExplorerError(
            f"{output} holds the tokenizer that is being adapted, which its model still needs. "
            "Give --output another name."
        )
