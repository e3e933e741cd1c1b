"""What several commands need: flags for reading, a check of where they will write, and a progress bar."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from explorer.engine import Corpus, ExplorerError
from explorer.engine.text.reading.files import STANDARD_INPUT
from explorer.engine.training import Progress

RANK_PATTERN_HELP = "how a rank file cuts text into words: a name such as gpt4, or a regex"
_READING: dict[str, dict[str, Any]] = {
    "encoding": {"help": "the text's encoding (default: detected)"},
    "column": {"action": "append", "help": "a field of CSV, JSON or Parquet; may be repeated"},
    "kind": {"choices": ["text", "counts"], "help": "running text or a word-count table"},
    "lines": {"action": "store_true", "help": "take each line as a text of its own"},
}


def add_reading_flags(command: argparse.ArgumentParser, without: Sequence[str] = ()) -> None:
    for name, flag in _READING.items():
        if name not in without:
            command.add_argument(f"--{name}", **flag)


def reading_options(options: argparse.Namespace) -> dict[str, Any]:
    """Those flags as `Corpus.from_files` takes them."""
    return {name: value for name, value in vars(options).items() if name in _READING}


def say_how_read(corpus: Corpus) -> None:
    """On standard error, unless every file was plain UTF-8."""
    if any(not document.reading.is_plain_utf8 for document in corpus.documents):
        print(corpus.summary, file=sys.stderr)


def check_output(output: Path, inputs: Sequence[str]) -> None:
    read = [Path(name) for name in inputs if name != STANDARD_INPUT and Path(name).exists()]
    if output.is_file() and any(map(output.samefile, read)):
        raise ExplorerError(f"{output} is part of the corpus. Give --output another name.")
    if (output.is_file() or output.is_dir()) and any(
        output.resolve().is_relative_to(path.resolve()) for path in read
    ):
        raise ExplorerError(f"{output} is in a folder of the corpus. Give --output a place outside it.")
    is_device = output.exists() and not output.is_file()
    folder = output if is_device else next(each for each in output.resolve().parents if each.exists())
    if not os.access(folder, os.W_OK):
        raise ExplorerError(f"Cannot write {output}: permission denied. Choose another place.")


def progress_bar(label: str, total: int | None, **style: Any) -> Any:
    """Shown only on a terminal, and only for work that takes a while."""
    from tqdm import tqdm

    return tqdm(desc=label, total=total, disable=None, leave=False, delay=0.5, **style)


@contextmanager
def showing_progress(label: str) -> Iterator[Progress]:
    """A progress bar for work that reports the share of it that is done."""
    with progress_bar(label, 1, bar_format="{l_bar}{bar}| [{elapsed}]") as bar:
        yield lambda share: bar.update(share - bar.n)
