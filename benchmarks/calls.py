"""The Python calls that a program makes over and over, beside the same calls in `tokenizers`."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import tokenizers

from benchmarks.contenders import VOCAB_SIZE, ours, times
from benchmarks.encoding import trained_models
from benchmarks.measuring import ROOT, nearest_to, print_table
from explorer.engine import Corpus, load, train

_LINES = 20_000
_LINE_LENGTH = 70  # characters; a longer line is cut
_LARGE_VOCABULARY = 128_000
_RUNS = 5

Call = Callable[[Any], object]


def run(corpora: list[Path]) -> None:
    calls = [
        "encode, line by line",
        "the same lines again",
        "encode, whole text",
        "encode_batch",
        "decode, line by line",
        "decode, whole",
    ]
    print(f"How many times faster than tokenizers {tokenizers.__version__}:\n")
    print_table(["Corpus", "Model", *calls], (row for file in corpora for row in _rows(file)))
    print_table(["Tokens", "Opening it", "Times as long as tokenizers"], [_opening(nearest_to(10, corpora))])
    print_table(["Corpus", "The whole train command", "Of which training"], map(_train_command, corpora))


def _rows(file: Path) -> Iterator[list[str]]:
    text, model = file.read_text(encoding="utf-8")[:1_000_000], file.with_name("x.json")
    lines = [
        line[start : start + _LINE_LENGTH]
        for line in text.split("\n")
        for start in range(0, len(line), _LINE_LENGTH)
    ][:_LINES]
    models = trained_models(file)
    for name, trained in models.items():
        trained.tokenizer.save(model)
        yield [file.name, name, *_ratios(model, text, lines)]
    models["BPE, gpt2"].tokenizer.save(model)
    _save_with_library(model)
    yield [file.name, "BPE, gpt2, run by its library", *_ratios(model, text, lines)]


def _ratios(model: Path, text: str, lines: list[str]) -> Iterator[str]:
    """Each run gets a model just opened, which remembers no words, except in the second column."""
    ids, rows = load(model).encode(text), load(model).encode_batch(lines)
    used, used_peer = load(model), _peer(model)
    calls: list[tuple[Call, Call]] = [
        (lambda own: list(map(own.encode, lines)), lambda peer: [peer.encode(line).ids for line in lines]),
        (lambda _: list(map(used.encode, lines)), lambda _: [used_peer.encode(line).ids for line in lines]),
        (lambda own: own.encode(text), lambda peer: peer.encode_batch_fast([text])[0].ids),
        (
            lambda own: own.encode_batch(lines),
            lambda peer: [each.ids for each in peer.encode_batch_fast(lines)],
        ),
        (lambda own: list(map(own.decode, rows)), lambda peer: list(map(peer.decode, rows))),
        (lambda own: own.decode(ids), lambda peer: peer.decode(ids)),
    ]
    for own, peer in calls:
        runs = [
            (_seconds(partial(own, load(model))), _seconds(partial(peer, _peer(model)))) for _ in range(_RUNS)
        ]
        own_seconds, peer_seconds = map(min, zip(*runs, strict=True))
        yield f"{peer_seconds / own_seconds:.1f}"


def _opening(file: Path) -> list[str]:
    model = file.with_name("large.json")
    # Words alone would run out before the vocabulary is full.
    corpus = Corpus.from_files([file])
    tokenizer = train(
        corpus, "bpe", _LARGE_VOCABULARY, preset="gpt2", pattern=r"\s*\S+(?: \S+)?|\s+"
    ).tokenizer
    tokenizer.save(model)
    _save_with_library(model)
    runs = [(_seconds(partial(load, model)), _seconds(partial(_peer, model))) for _ in range(2 * _RUNS)]
    own, peer = map(min, zip(*runs, strict=True))
    return [f"{tokenizer.vocab_size:,}", f"{own:.2f} s", f"{own / peer:.1f}"]


def _train_command(file: Path) -> list[str]:
    """The rest is starting Python and loading Numba."""
    compileall.compile_dir(ROOT / "explorer", quiet=1)  # as installing does
    command = [sys.executable, "-m", "explorer", "train", str(file), "--vocab-size", str(VOCAB_SIZE)]
    command += ["--output", str(file.with_name("x.json"))]
    whole = min(times(partial(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)))
    return [file.name, f"{whole:.2f} s", f"{min(times(partial(ours, str(file), 'bpe'))):.2f} s"]


def _peer(model: Path) -> Any:
    return tokenizers.Tokenizer.from_file(str(model))


def _save_with_library(model: Path) -> None:
    """That drops our own fields, so the file then opens as anyone else's does."""
    _peer(model).save(str(model))


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    result = call()  # noqa: F841  (freeing it is not part of the call)
    return time.perf_counter() - started
