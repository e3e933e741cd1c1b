"""A class on one server: everyone uploads, trains at once, then moves a slider every three seconds."""

import asyncio
import os
import random
import re
import threading
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import quantiles
from typing import Any

import psutil

from benchmarks import browser as support
from benchmarks.measuring import nearest_to, print_table
from benchmarks.pages import answer_time, open_page
from benchmarks.server_memory import ServerMemory
from benchmarks.student import Student
from explorer.engine import Corpus, train
from explorer.engine.settings import ALGORITHMS
from explorer.ui.snapshots import Snapshot, to_query

SIZES = [int(size) for size in os.environ.get("CLASS_SIZES", "30,100").split(",")]
BUDGET = os.environ.get("TOKENIZER_EXPLORER_MEMORY_BYTES", "2700000000")
SENTENCE = "Nevertheless the unhappiest gentleman remembered Elizabeth"
QUERY = to_query(Snapshot("start", {"sentence": SENTENCE, "sampling.view": "histogram"})) or ""
_PAUSE, _MOVES, _TEXT_BYTES = 3.0, 6, 200_000
_TIDYING = 15  # seconds for the server to hand memory back


@dataclass
class Signals:
    """Keeps the one real browser, which has a thread of its own, in step with the class."""

    ready: threading.Event = field(default_factory=threading.Event)
    train: threading.Event = field(default_factory=threading.Event)
    leave: threading.Event = field(default_factory=threading.Event)
    trainings: list[float] = field(default_factory=list)  # seconds: alone, then in the burst
    answers: list[float] = field(default_factory=list)


def run(corpora: list[Path]) -> None:
    text = nearest_to(10, corpora).read_text(encoding="utf-8")
    results = [asyncio.run(_class_of(size, text)) for size in SIZES]
    print_table(
        ["Sessions", *map(str, SIZES)], ([name, *(result[name] for result in results)] for name in results[0])
    )


async def _class_of(size: int, text: str) -> dict[str, str]:
    stride = max(len(text) - _TEXT_BYTES, size) // size
    texts = [text[n * stride :][:_TEXT_BYTES] for n in range(size)]
    with support.serving(env={"TOKENIZER_EXPLORER_MEMORY_BYTES": BUDGET}) as (address, process):
        memory = ServerMemory(process.pid, every=1)
        lone = await _seated(address, texts[0])
        await lone.rerun()
        await asyncio.sleep(3)  # lets the server finish warming up
        alone = await _move_slider(lone, 0.3, 40)
        await lone.socket.close()
        idle = memory.now()

        in_turn = await _one_after_another(address, texts[1:])

        signals = Signals()
        chromium = asyncio.create_task(asyncio.to_thread(_use_chromium, address, texts[0], signals))
        await asyncio.to_thread(signals.ready.wait, 120)
        students = await asyncio.gather(*(_seated(address, own) for own in texts[1:]))
        large = await _seated(address, text)
        signals.train.set()
        burst = max(await asyncio.gather(*(student.rerun() for student in students)))
        pages = [student.html() for student in students]

        usual = await _all(_move_slider(student, _PAUSE, _MOVES) for student in students)
        moving = asyncio.create_task(_all(_move_slider(student, _PAUSE, _MOVES) for student in students))
        busy = await _keep_training(large, moving)
        during = [seconds for started, seconds in moving.result() if any(a <= started <= b for a, b in busy)]

        signals.leave.set()
        await chromium
        await asyncio.gather(*(student.socket.close() for student in [*students, large]))
        await asyncio.sleep(_TIDYING)
        used = idle, memory.take_peak(), memory.now()

    in_turn, burst = in_turn + signals.trainings[0], max(burst, signals.trainings[1])
    base = _p95([seconds for _, seconds in alone])
    return {
        "Sessions shown a wrong result": str(sum(map(_is_wrong, pages, texts[1:]))),
        "Burst of training, against one after another": f"{burst:.1f} s, {burst / in_turn:.2f}×",
        "Lone session, 95th percentile": f"{base * 1e3:.0f} ms",
        "Class, 95th percentile": f"{_p95([seconds for _, seconds in usual]) / base:.1f}×",
        "The same during the large job": f"{_p95(during) / base:.1f}×",
        "Chromium, 95th percentile, drawing included": f"{_p95(signals.answers):.0f} ms",
        "Memory: before, peak, after": ", ".join(f"{m / 1e6:.0f}" for m in used) + " MB",
        "Load average": f"{psutil.getloadavg()[0]:.1f}",
    }


async def _one_after_another(address: str, texts: list[str]) -> float:
    """As in the burst, everyone stays to the end, so that nobody is spared the cost of fresh memory."""
    students = [await _seated(address, text) for text in texts]
    seconds = sum([await student.rerun() for student in students])
    await asyncio.gather(*(student.socket.close() for student in students))
    await asyncio.sleep(_TIDYING)
    return seconds


async def _seated(address: str, text: str) -> Student:
    """On the start page with a file chosen. The next rerun trains all three algorithms."""
    student = Student(address, QUERY)
    await student.connect()
    await student.rerun()
    await student.upload("text.txt", text.encode())
    return student


async def _move_slider(student: Student, pause: float, moves: int) -> list[tuple[float, float]]:
    """When each move began, and how long its answer took."""
    await asyncio.sleep(random.uniform(0, pause))
    if student.page != "sampling":
        student.page = "sampling"
        await student.rerun()
        await asyncio.sleep(pause)
    answers = []
    for _ in range(moves):
        student.state_of("sampling.alpha").double_array_value.data.append(round(random.uniform(0.05, 1), 2))
        answers.append((time.perf_counter(), await student.rerun()))
        if not any(element.HasField("plotly_chart") for element in student.elements):
            raise RuntimeError(f"The histogram is missing: {student.html()}")
        await asyncio.sleep(max(pause - answers[-1][1], 0))
    return answers


async def _keep_training(student: Student, until: asyncio.Task[Any]) -> list[tuple[float, float]]:
    """Train all three on the large text, at one size after another. Returns when each job ran."""
    busy: list[tuple[float, float]] = []
    while not until.done():
        started = time.perf_counter()
        busy.append((started, started + await student.rerun()))
        student.state_of("vocab_size").double_value = 8_000 + len(busy)
        await asyncio.sleep(_PAUSE)
    return busy


def _use_chromium(address: str, text: str, signals: Signals) -> None:
    def upload(page: Any) -> None:
        started, file = time.perf_counter(), {"name": "text.txt", "mimeType": "", "buffer": text.encode()}
        page.locator(".st-key-corpus-files input[type=file]").set_input_files(file)
        page.wait_for_function("document.body.textContent.includes('trained here, on text.txt')", polling=25)
        signals.trainings.append(time.perf_counter() - started)

    with support.chromium() as browser, open_page(browser, f"{address}/?{QUERY}") as page:
        _lower_chromiums_priority()
        page.set_default_timeout(300_000)  # in the burst, it queues behind the whole class
        support.settle(page)
        upload(page)
        page.get_by_role("button", name="Remove").click()
        support.settle(page)
        page.reload()  # a new session, which has trained nothing
        support.settle(page, 1_000)
        signals.ready.set()
        signals.train.wait(300)
        upload(page)
        support.go(page, "Sampling")
        while not signals.leave.wait(_PAUSE):
            signals.answers.append(answer_time(page, "slider", len(signals.answers) % 10))


def _lower_chromiums_priority() -> None:
    """A student's browser would have a machine of its own. On Linux, each thread has its own priority."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, ProcessLookupError):
            for id in [thread.id for thread in child.threads()] if psutil.LINUX else [child.pid]:
                if "chrom" in child.name().lower():
                    os.setpriority(os.PRIO_PROCESS, id, 19)


def _is_wrong(page: str, text: str) -> bool:
    corpus = Corpus.from_text(text)
    size = max(train(corpus, algorithm).tokenizer.vocab_size for algorithm in ALGORITHMS)
    runs = (train(corpus, algorithm, size) for algorithm in ALGORITHMS)
    expected = [str(id) for run in runs for id in run.tokenizer.encode(SENTENCE)]
    return re.findall(r"title='id (\d+)'", page) != expected


async def _all(tasks: Any) -> list[tuple[float, float]]:
    started: list[Coroutine[Any, Any, list[tuple[float, float]]]] = list(tasks)
    return [answer for answers in await asyncio.gather(*started) for answer in answers]


def _p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]
