"""Lanes, workers and the memory budget, with real processes."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from explorer.engine import Ambiguous, Corpus, ExplorerError, Settings, formats, load, train
from explorer.engine.text.reading.reader import read_documents
from explorer.ui import cost, jobs, memory, warmup, workers
from explorer.ui.cache import MISSING, BoundedCache, Page
from explorer.ui.cost import Cost
from explorer.ui.lanes import Lane, Ticket

ROOT = Path(__file__).parents[2]
IN_WORKER = Cost(1, needs_worker=True)


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    monkeypatch.setattr(warmup, "compiled", threading.Event())
    warmup.compiled.set()


def start(task, expected=IN_WORKER):
    return jobs.Job("Testing", task, expected, Ticket(time.monotonic()))


def result(task, expected=IN_WORKER):
    return start(task, expected).future.result(120)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def leave_room(monkeypatch, room):
    workers._pool.release(0, urgent=False)
    monkeypatch.setattr(memory, "BUDGET", memory.BUDGET - memory.room() + room)


def test_the_page_that_has_waited_longest_goes_first():
    lane, order, waiting = Lane(1), [], set()
    lane.enter(first := Ticket(0), lambda: None)

    def take_a_turn(ticket):
        lane.enter(ticket, lambda: waiting.add(ticket))
        order.append(ticket.asked_at)
        lane.leave(ticket)

    for asked_at in 3, 1, 2, 1:
        threading.Thread(target=take_a_turn, args=[Ticket(asked_at)]).start()
    until(lambda: len(waiting) == 4)
    lane.leave(first)
    until(lambda: len(order) == 4)
    assert order == [1, 1, 2, 3]


def test_a_job_that_overstays_holds_up_only_the_same_work():
    def give_up():
        raise jobs.Cancelled

    lane = Lane(1, seconds=0)
    lane.enter(Ticket(0, "model"), give_up)
    lane.enter(Ticket(1, "another"), give_up)
    with pytest.raises(jobs.Cancelled):
        lane.enter(Ticket(2, "model"), give_up)


def test_only_small_work_stays_in_the_server():
    places = [
        result(lambda _: os.getpid(), Cost(size)) == os.getpid() for size in (1_000, 10**7, 10**9, None)
    ]
    assert places == [True, False, False, False]


def test_text_that_does_not_repeat_costs_more_than_its_size(prose):
    letters = np.random.default_rng(0).choice(list("ACGT"), (20_000, 70))
    dna = Corpus.from_text("\n".join(map("".join, letters)))
    assert dna.size < jobs.SMALL_BYTES < cost.of_training(dna, Settings("bpe")).size
    assert cost.of_training(prose, Settings("bpe")).size < 2 * prose.size


def test_a_small_job_that_turns_out_slow_moves_to_a_worker(monkeypatch):
    monkeypatch.setattr(jobs, "_SMALL_SECONDS", 0.01)
    server = os.getpid()

    def task(progress):
        while os.getpid() == server:
            progress(0.0)
        return "moved"

    assert result(task, Cost(1)) == "moved"


def test_a_run_comes_back_whole_and_its_inputs_are_not_copied(prose):
    run, same = result(lambda progress: (train(prose, "bpe", 600, progress=progress), prose))
    assert run.merges == train(prose, "bpe", 600).merges
    assert same is prose


@pytest.mark.parametrize("format", ["tokenizer.json", "tiktoken", "sentencepiece"])
def test_an_opened_model_travels_both_ways(format, prose):
    name, data = "a.model", (ROOT / "sample_models/models/sentencepiece-unigram.model").read_bytes()
    if format != "sentencepiece":
        ours = train(prose, "bpe", 400, preset="gpt2", special_tokens=["<end>"]).tokenizer
        # Without its own settings in the file, it is opened as any other program's would be.
        files = {
            name: data.replace(b'"explorer"', b'"other"') for name, data in ours.writers()[format]().items()
        }
        name, data = formats.bundle(files, "gpt2" if format == "tiktoken" else None)
    text, here = "The lowest <end> 中", formats.open_model(name, data)
    opened = result(lambda _: formats.open_model(name, data))
    assert opened.library.name == {"tokenizer.json": "tokenizers"}.get(format, format)
    assert opened.encode(text) == opened.replay(text).tolist() == here.encode(text)
    assert result(lambda _: opened.encode(text, allow_special=True)) == here.encode(text, allow_special=True)


def test_failures_reach_the_page_and_the_next_job_runs():
    with pytest.raises(Ambiguous) as asked:
        result(lambda _: read_documents("a.csv", b"one,two\nsome words here,more words here\n" * 5))
    assert asked.value.option == "column"
    with pytest.raises(ZeroDivisionError):
        result(lambda _: 1 / 0)
    with pytest.raises(ExplorerError, match="stopped without an answer"):
        result(lambda _: os._exit(1))
    assert result(lambda _: print("noise") or load(ROOT / "sample_models/models/bpe.json").algorithm) == "bpe"


@pytest.mark.parametrize("by_leaving", [False, True])
def test_work_that_never_yields_is_ended(by_leaving):
    worker, left = result(lambda _: os.getpid()), threading.Event()
    token = jobs.visitor_left.set(left)
    job = start(lambda progress: progress(0.5) or sum(range(10**15)))
    jobs.visitor_left.reset(token)
    until(lambda: job.share == 0.5)
    (left if by_leaving else job.cancelled).set()
    assert isinstance(job.future.exception(60), jobs.Cancelled)
    assert not psutil.pid_exists(worker)


def test_a_worker_that_goes_over_the_budget_is_ended(monkeypatch):
    def hoard(_):
        held = [time.sleep(0.01) or np.ones(1_000_000) for _ in range(150)]
        return len(held)

    leave_room(monkeypatch, 250_000_000)
    with pytest.raises(memory.NoRoom, match=r"Testing needs more memory .* About [\d.]+ MB"):
        result(hoard, Cost(10**7, what_fits="About {} MB would fit."))
    assert not workers.is_any_busy()
    with pytest.raises(memory.NoRoom):
        result(lambda _: "never tried", Cost(10**7, least_bytes=400_000_000))


def test_what_is_on_screen_gives_way_only_to_small_work(monkeypatch):
    cache, page = BoundedCache(10**9), Page()
    for key in "old", "shown":
        page.start()
        cache.put(key, np.ones(10_000_000), page)
        page.finish()
    monkeypatch.setattr(memory, "_holders", [cache])
    monkeypatch.setattr(memory, "room", lambda small=False: 170_000_000 - cache._size)
    assert not memory.make_room(120_000_000)
    assert cache.get("old", Page()) is not MISSING  # nothing is dropped in vain
    assert memory.make_room(50_000_000)
    assert [cache.get(key, Page()) is MISSING for key in ("old", "shown")] == [True, False]
    assert memory.make_room(120_000_000, small=True)


def test_a_busy_worker_does_not_outlive_the_server():
    program = (
        "import os, threading, time; from explorer.ui import workers\n"
        "task = lambda progress: progress(os.getpid()) or time.sleep(600)\n"
        "workers.call(task, lambda pid: print(int(pid), flush=True), lambda _: None, threading.Event())"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=pipe, stderr=pipe) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill()
        server.wait()
        assert server.stderr.read() == b""
    until(lambda: not memory.own_bytes(worker))


@pytest.mark.parametrize(
    ("groups", "files", "limit"),
    [
        ("0::/", {"memory.max": "max"}, None),
        ("0::/pod/app", {"pod/app/memory.max": "max", "pod/memory.max": "2700\n"}, 2700),
        ("5:cpu:/\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "1000\n"}, 1000),
    ],
)
def test_the_budget_comes_from_the_container(tmp_path, groups, files, limit):
    for name, text in {"../../../proc/self/cgroup": groups, **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert memory.container_limit(tmp_path) == limit
