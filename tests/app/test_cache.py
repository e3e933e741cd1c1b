import tracemalloc

import numpy as np
import pytest

from explorer.engine import train
from explorer.ui.cache import MISSING, BoundedCache, footprint


def test_the_entry_used_longest_ago_goes_first():
    cache = BoundedCache(25_000)
    for key in "abc":
        cache.put(key, np.zeros(10_000, np.uint8))
        cache.get("a")
    assert [cache.get(key) is not MISSING for key in "abc"] == [True, False, True]


def test_an_entry_over_the_budget_is_kept_alone():
    cache = BoundedCache(10)
    cache.put("a", b"x" * 100)
    cache.put("b", b"y" * 100)
    assert (cache.get("a"), cache.get("b")) == (MISSING, b"y" * 100)


@pytest.mark.parametrize("algorithm", ["bpe", "unigram"])
def test_the_footprint_covers_what_a_run_allocates(prose, algorithm):
    train(prose, algorithm).tokenizer.encode("warm")
    tracemalloc.start()
    run = train(prose, algorithm)
    estimate = footprint(run, set())
    run.tokenizer.encode("builds its tables")
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held / 1.5 < estimate < held * 4


def test_what_one_page_uses_stays_even_over_the_budget():
    cache = BoundedCache(1_000)
    cache.put("earlier", b"")
    cache.start_page()
    cache.put("run", bytes(5_000))
    cache.put("film", bytes(10))
    assert [cache.get(key) is MISSING for key in ("earlier", "run", "film")] == [True, False, False]
    cache.start_page()
    cache.put("another", bytes(10))
    assert cache.get("run") is MISSING
