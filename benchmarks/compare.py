"""The whole default comparison, against SentencePiece training one Unigram model on the same corpus.

python -m benchmarks.compare CORPUS... [--repeats 3]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer.engine import Corpus, Settings, formats
from explorer.engine.kernels import KERNELS
from explorer.engine.metrics import baselines, holdout, sizes
from explorer.engine.metrics.intervals import Bootstrap
from explorer.engine.metrics.ranking import Entry, rank
from explorer.engine.metrics.scorecard import score
from explorer.engine.training import train_with

DEFAULTS = [
    Settings("bpe"),
    Settings("wordpiece", rule="ratio"),
    Settings("wordpiece", rule="likelihood"),
    Settings("unigram"),
]
REACH = 4


def compare(paths: list[Path], *, curves: bool) -> int:
    """From the files to the scorecard of four tokenizers and two baselines. Returns their common size."""
    split = holdout.hold_out(Corpus.from_files(paths))
    bootstrap, size = Bootstrap(split), sizes.common_size(split.training, DEFAULTS)
    runs = (train_with(split.training, replace(settings, vocab_size=size)) for settings in DEFAULTS)
    entries = [Entry("", run.tokenizer, "trained") for run in runs]
    entries.append(Entry("", baselines.character_tokenizer(split.training), "baseline"))
    entries.append(Entry("", baselines.word_tokenizer(split.training, size), "baseline"))
    rank(entries, [score(entry.tokenizer, split, bootstrap) for entry in entries], bootstrap)
    for settings in DEFAULTS if curves else []:
        sizes.size_curve(split, settings, sizes.ladder(size, REACH))
    return size


def seconds(task: Callable[[], object]) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", type=Path, help="files that together make one corpus")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for kernel in KERNELS:
        kernel.compile()
    size = compare(arguments.corpus, curves=False)
    tasks: dict[str, Callable[[], object]] = {
        "SentencePiece, one Unigram model": lambda: formats.train_sentencepiece(
            Corpus.from_files(arguments.corpus), Settings("unigram", size)
        ),
        "The comparison": partial(compare, arguments.corpus, curves=False),
        "The comparison and its size curves": partial(compare, arguments.corpus, curves=True),
    }
    rounds = [[seconds(task) for task in tasks.values()] for _ in range(arguments.repeats)]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    print(f"Vocabulary size {size:,}; medians of {arguments.repeats} interleaved runs")
    for name, median in zip(tasks, medians, strict=True):
        print(f"{name:<36}{median:7.2f} s  {median / medians[0]:5.2f} ×")


if __name__ == "__main__":
    main()
