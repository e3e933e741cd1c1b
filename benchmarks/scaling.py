"""The first tenth of the largest corpus against the whole of it, and the most memory that a corpus takes."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import measure, print_table
from explorer.engine.limits import LIMITS
from explorer.engine.text.units import characters

TRAINERS: dict[str, tuple[str, dict[str, str]]] = {
    "BPE": ("bpe", {}),
    "BPE, gpt2": ("bpe", {"preset": "gpt2"}),
    "WordPiece": ("wordpiece", {}),
    "Unigram": ("unigram", {}),
}


def run(corpora: list[Path]) -> None:
    whole = max(corpora, key=lambda path: path.stat().st_size)
    text, tenth = whole.read_text(encoding="utf-8"), whole.with_name("tenth.txt")
    tenth.write_text(text[: len(text) // 10], encoding="utf-8")
    hard = whole.with_name("ideographs.txt")
    hard.write_text(_without_repeats(), encoding="utf-8")
    heads = [whole.name, "Time, against a tenth", "Memory, against a tenth", "Peak", "Peak without repeats"]
    print_table(heads, _rows(whole, tenth, hard))


def _without_repeats() -> str:
    """As much text as the limit allows, like Chinese in which hardly any phrase comes twice."""
    random, size = np.random.default_rng(0), LIMITS.corpus_bytes // 3
    chances = 1 / np.arange(10, 5_010)
    points = 0x4E00 + random.choice(len(chances), size, p=chances / chances.sum())
    points[random.random(size) < 0.08] = ord("，")
    return characters(points)


def _rows(*files: Path) -> Iterator[list[str]]:
    for name, (algorithm, options) in TRAINERS.items():
        large, small, hard = (measure("ours", file, algorithm, json.dumps(options)) for file in files)
        ratios = large.seconds / small.seconds, large.megabytes / small.megabytes
        yield [
            name,
            *(f"{ratio:.1f}×" for ratio in ratios),
            *(f"{m.megabytes:.0f} MB" for m in (large, hard)),
        ]
