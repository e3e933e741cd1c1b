"""The first tenth of the largest corpus against the whole of it."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import measure, print_table
from explorer.engine.settings import ALGORITHMS


def run(corpora: list[Path]) -> None:
    whole = max(corpora, key=lambda path: path.stat().st_size)
    text, tenth = whole.read_text(encoding="utf-8"), whole.with_name("tenth.txt")
    tenth.write_text(text[: len(text) // 10], encoding="utf-8")
    print_table([whole.name, "Time, against a tenth", "Memory, against a tenth", "Peak"], _rows(whole, tenth))


def _rows(whole: Path, tenth: Path) -> Iterator[list[str]]:
    for algorithm, name in ALGORITHMS.items():
        large, small = measure("ours", whole, algorithm), measure("ours", tenth, algorithm)
        ratios = large.seconds / small.seconds, large.megabytes / small.megabytes
        yield [name, *(f"{ratio:.1f}×" for ratio in ratios), f"{large.megabytes:.0f} MB"]
