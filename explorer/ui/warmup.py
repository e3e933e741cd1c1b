"""Gets the kernels and the heavy libraries ready without holding up the first page.

`python -m explorer.ui.warmup` compiles everything, as a container build does.
"""

import importlib
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

from explorer.engine import Corpus, check, train
from explorer.engine.kernel_cache import cache_folder
from explorer.engine.kernels import KERNELS
from explorer.engine.merging.affected import most_affected
from explorer.ui import housekeeping, turns

compiled = threading.Event()
_needed = threading.Event()
_FIRST_PAGE_SECONDS = 1.0  # the browser is still fetching that page's scripts from this process
_DONE = "complete"


def exercise_kernels() -> None:
    """Numba compiles a kernel, or loads it from disk, on its first call."""
    for kernel in KERNELS:
        kernel.compile()
    # With enough distinct words that the table which counts them has to grow.
    text = "low lower newest widest " * 2_000 + " ".join(map(str, range(3_000)))
    corpus = Corpus.from_text(text)
    for run in train(corpus, "bpe"), train(corpus, "wordpiece"):
        run.table(0)
        most_affected(run, 1, 1)
        run.tokenizer.encode(text)
    unigram = train(corpus, "unigram").tokenizer
    unigram.encode(text)
    unigram.lattice("lowest").ids_of([0])
    check(corpus, [(b"w", b"e"), (b"x", b"y")], convention="cs336")


@cache
def start() -> None:
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()


def hurry() -> None:
    """A job is waiting."""
    _needed.set()
    start()


def _warm_up() -> None:
    _needed.wait(_FIRST_PAGE_SECONDS)
    try:
        if not (cache_folder() / _DONE).exists():
            # In a process of its own, because compiling holds the GIL for seconds.
            root = Path(__file__).parents[2]
            subprocess.run([sys.executable, "-m", "explorer.ui.warmup"], cwd=root, check=False)
    finally:
        compiled.set()
    _load_everything()


@turns.at_work()
def _load_everything() -> None:
    exercise_kernels()
    for module in "pandas", "plotly.graph_objects", "plotly.io", "graphviz", "chardet":
        importlib.import_module(module)
    Corpus.from_files(Path(__file__))  # loads the encoding detector's tables
    housekeeping.settle_libraries()


if __name__ == "__main__":
    housekeeping.yield_to_pages()
    exercise_kernels()
    (cache_folder() / _DONE).touch()
