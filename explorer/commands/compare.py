"""The `compare` command."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

from explorer.commands.shared import RANK_PATTERN_HELP, add_reading_flags, reading_options, say_how_read
from explorer.engine import load
from explorer.engine.metrics.comparison import Comparison, Row, compare, read_texts
from explorer.engine.metrics.scorecard import METRICS
from explorer.engine.text.document import valid_utf8
from explorer.engine.wording import counted, percent

_SHOWN = ("bytes_per_token", "tokens_per_word", "unknown_rate", "round_trip_loss")


def add_command(commands: Any) -> None:
    """`commands` is what `add_subparsers` returned."""
    command = commands.add_parser("compare", help="score tokenizers on whole files")
    add = command.add_argument
    add(
        "models",
        nargs="+",
        metavar="MODEL",
        help="model files or folders, Hub models, or names such as gpt-4o",
    )
    add(
        "--on",
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="files and folders, or - for standard input",
    )
    add("--json", action="store_true", help="print every measure, as JSON")
    add("--pattern", help=RANK_PATTERN_HELP)
    add_reading_flags(command, without=["kind"])
    command.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    models = {name: load(name, pattern=options.pattern) for name in dict.fromkeys(options.models)}
    corpus = read_texts(options.on, **reading_options(options))
    say_how_read(corpus)
    found = compare(models, corpus)
    output = json.dumps(found._asdict(), ensure_ascii=False, indent=2) if options.json else _report(found)
    sys.stdout.buffer.write(valid_utf8(output) + b"\n")  # whatever the console's own encoding is
    sys.stdout.buffer.flush()


def _report(found: Comparison) -> str:
    by_file: dict[str, list[Row]] = {}
    for row in found.files:
        by_file.setdefault(row["file"], []).append(row)
    sections = [*by_file.items(), *[(f"All {len(by_file):,} files", found.totals)] * (len(by_file) > 1)]
    tables = (f"{name}: {counted(rows[0]['bytes'], 'byte')}\n{_table(rows)}" for name, rows in sections)
    return "\n\n".join([*tables, found.verdict])


def _table(rows: Sequence[Row]) -> str:
    headings = ["Model", "Tokens", "Cost", "Against the best", *(METRICS[name].name for name in _SHOWN)]
    lines = [headings, *map(_cells, rows)]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, figures, others)]) for name, *figures in lines
    )


def _cells(row: Row) -> list[str]:
    ratio = row["cost_against_best"]
    cells = [row["model"], f"{row['tokens']:,}", f"{row['cost']:,}"]
    cells.append("n/a" if ratio is None else "best" if ratio == 1 else f"{ratio - 1:+.1%}")
    for name in _SHOWN:
        value = row[name]
        cells.append("n/a" if value is None else percent(value) if METRICS[name].is_share else f"{value:.2f}")
    return cells
