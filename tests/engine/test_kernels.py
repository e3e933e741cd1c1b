import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from explorer.engine import Corpus, kernels, ragged, train
from explorer.engine.kernels import KERNELS
from explorer.ui.warmup import exercise_kernels

TRAINERS = [("bpe", {}), ("wordpiece", {}), ("wordpiece", {"rule": "ratio"}), ("unigram", {})]
TEXT = "aaaa the lowest, newest and widest of them 图书馆 aaa lower"


def outcome(corpus, algorithm, options):
    tokenizer = train(corpus, algorithm, **options).tokenizer
    return tokenizer.vocabulary.pieces, tokenizer.encode(TEXT), list(getattr(tokenizer, "scores", []))


@pytest.mark.parametrize(("algorithm", "options"), TRAINERS)
def test_interpreted_and_compiled_kernels_agree(algorithm, options, monkeypatch):
    compiled = outcome(Corpus.from_text(TEXT), algorithm, options)
    for kernel in KERNELS:
        monkeypatch.setattr(kernel, "compiled", None)
        monkeypatch.setattr(kernel, "_interpreted_seconds", -1e9)
    assert outcome(Corpus.from_text(TEXT), algorithm, options) == compiled
    assert all(kernel.compiled is None for kernel in KERNELS)


def test_warming_up_compiles_the_only_version_of_each_kernel(prose):
    """A second version, as for a read-only array, would make some visitor wait for the compiler."""
    exercise_kernels()
    assert [kernel.interpreted.__name__ for kernel in KERNELS if not kernel.compiled.signatures] == []
    for algorithm, options in TRAINERS:
        outcome(prose, algorithm, options)
    train(prose, "unigram").tokenizer.lattice("lowest").sample(5, alpha=1)
    train(prose, "bpe", preset="gpt2").tokenizer.segment_with_dropout(["lowest"], 0, 0)
    assert [kernel.interpreted.__name__ for kernel in KERNELS if len(kernel.compiled.signatures) > 1] == []


def test_a_kernel_that_is_on_disk_is_interpreted_for_less_long(monkeypatch, tmp_path):
    def is_compiled_after_half_a_second():
        fresh = kernels.Kernel(ragged._gather.interpreted)
        fresh._interpreted_seconds = 0.5
        fresh(*[np.zeros(1, np.int32)] * 4)
        return fresh.compiled is not None

    monkeypatch.setattr(kernels, "KERNELS", [])
    ragged.gather(np.arange(20_000), np.array([0]), np.array([20_000]))
    assert is_compiled_after_half_a_second()
    monkeypatch.setattr(kernels, "cache_folder", lambda: tmp_path)
    assert not is_compiled_after_half_a_second()


def test_training_in_many_threads_gives_the_same_models(prose):
    alone = [outcome(prose, *trainer) for trainer in TRAINERS]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda trainer: outcome(prose, *trainer), TRAINERS * 4)) == alone * 4


def test_progress_rises_and_can_cancel(prose):
    for algorithm in "bpe", "unigram":
        shares = []
        train(prose, algorithm, progress=shares.append)
        assert shares == sorted(shares)
        assert 0 <= shares[0] < shares[-1] <= 1
        with pytest.raises(ZeroDivisionError):
            train(prose, algorithm, progress=lambda share: 1 / 0)


def test_a_cache_folder_that_cannot_be_written_is_no_obstacle(tmp_path):
    (tmp_path / "file").touch()
    script = "from explorer.engine.kernel_cache import cache_folder; print(cache_folder().is_dir())"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"), "TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == "True"


def test_one_long_word_is_never_interpreted(monkeypatch):
    """It makes few spans and few pairs, but a great deal of work."""
    interpreted = []
    for kernel in KERNELS:
        monkeypatch.setattr(kernel, "compile", lambda compiled=kernel.compiled: compiled)
        monkeypatch.setattr(kernel, "compiled", None)
        monkeypatch.setattr(kernel, "_interpreted_seconds", 0.0)
        original = kernel.interpreted
        monkeypatch.setattr(
            kernel, "interpreted", lambda *args, f=original: interpreted.append(f.__name__) or f(*args)
        )
    train(Corpus.from_text("acgt" * 20_000), "bpe", 300).table(0)
    assert set(interpreted) <= {"_refill", "_number_levels", "_gather"}


_GATHERING = """
import resource, signal, sys
import numpy as np
from explorer.engine.ragged import gather

if sys.argv[1:]:  # no file may grow, as on a full disk
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(gather(np.arange(20_000), np.array([0]), np.array([20_000])).sum())
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files as Unix does")
def test_a_full_cache_is_bypassed_and_a_damaged_one_is_rebuilt(tmp_path):
    def run(*arguments):
        command, env = [sys.executable, "-c", _GATHERING, *arguments], {"NUMBA_CACHE_DIR": str(tmp_path)}
        assert int(subprocess.check_output(command, env=os.environ | env)) == sum(range(20_000))
        return sorted(tmp_path.rglob("*.nb?"))

    assert run("full") == []
    data, index = run()
    for file, damaged in (data, data.read_bytes()[:500]), (index, b""):
        file.write_bytes(damaged)
        assert run() == []
        assert run() == [data, index]
