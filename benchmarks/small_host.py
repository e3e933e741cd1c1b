"""A class types on a small host with GPT-2 open, while one demanding visitor after another arrives."""

import asyncio
import html
import os
import random
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks import browser as support
from benchmarks.measuring import nearest_to, print_row
from benchmarks.server_memory import ServerMemory
from benchmarks.student import Student
from explorer.ui.snapshots import Snapshot, to_query

BUDGET = os.environ.get("TOKENIZER_EXPLORER_MEMORY_BYTES", "1000000000")
CLASS_SIZE = int(os.environ.get("CLASS_SIZE", "30"))
_REAL_MODEL = "hub:openai-community/gpt2"
_TEXT_BYTES, _PAUSE = 200_000, 3.0
_PATIENCE = 40  # seconds, after which a visitor gives up and closes the tab
_TIDYING = 15  # seconds for the server to let go of visitors who have left


class Room:
    """The server's address, and the texts that visitors bring."""

    def __init__(self, address: str, prose: bytes) -> None:
        self.address, self.prose = address, prose

    async def enter(self, page: str, values: dict[str, Any], text: bytes = b"") -> Student:
        """The next rerun draws the page, with the text as its corpus if there is one."""
        student = Student(self.address, to_query(Snapshot(page, values)) or "", page.removeprefix("start"))
        await student.connect()
        if text:
            await student.rerun()
            await student.upload("text.txt", text)
        return student

    async def visit(
        self, page: str, values: dict[str, Any], text: bytes = b"", patience: float = _PATIENCE
    ) -> str:
        """Open a page, wait for it and leave. Returns what came of it."""
        student = await self.enter(page, values, text)
        try:
            async with asyncio.timeout(patience):
                seconds = await student.rerun()
        except TimeoutError:
            return f"left after {patience:g} s"
        finally:
            await student.socket.close()
        alert = re.search(r"role='alert'>(.*?)</p>", student.html())
        return f"{seconds:.1f} s: " + (html.unescape(alert[1]) if alert else "served")

    def passage(self, size: int = _TEXT_BYTES) -> bytes:
        start = random.randrange(max(len(self.prose) - size, 1))
        return self.prose[start : start + size].decode(errors="ignore").encode()


def dna(size: int) -> bytes:
    lines = np.random.default_rng().choice(np.frombuffer(b"ACGT", np.uint8), (size // 71, 71))
    lines[:, -1] = ord("\n")
    return lines.tobytes()


def chinese(size: int) -> bytes:
    """Clauses of characters drawn by Zipf's law, so that hardly any clause repeats."""
    weights = 1 / np.arange(1, 4_001)
    codes = 0x4E00 + np.random.default_rng().choice(4_000, size // 3, p=weights / weights.sum())
    codes[11::12], codes[239::240] = ord("，"), ord("\n")
    return codes.astype("<u2").tobytes().decode("utf-16-le").encode()


async def _together(*visits: Awaitable[str]) -> str:
    return "; ".join(dict.fromkeys(await asyncio.gather(*visits)))


async def _sentencepiece_then_another(room: Room) -> str:
    await room.visit("unigram", {"unigram.view": "reference"}, room.prose, patience=8)
    return "the next upload, " + await room.visit("start", {}, room.prose)


def _visitors(room: Room) -> dict[str, Callable[[], Awaitable[str]]]:
    marks = "e" + "\u0301" * 70_000 + "\u0316" * 70_000  # in the order that takes longest to sort
    large = (room.prose * (49_000_000 // len(room.prose) + 1))[:49_000_000].decode(errors="ignore").encode()
    genome, clauses = dna(49_000_000), chinese(48_000_000)
    return {
        "Nobody": lambda: asyncio.sleep(3 * _PAUSE, ""),
        "49 MB of DNA": lambda: room.visit("start", {}, genome),
        "48 MB of Chinese, a million tokens": lambda: room.visit("start", {"vocab_size": 10**6}, clauses),
        "140,000 combining marks": lambda: room.visit(
            "inspect", {"normalization": "NFC", "inspect.text": marks}
        ),
        "Two with 1.9 MB of DNA": lambda: _together(*(room.visit("start", {}, dna(1_900_000)) for _ in "12")),
        "SentencePiece on 10 MB, closed": lambda: _sentencepiece_then_another(room),
        "Four with 49 MB of prose": lambda: _together(*(room.visit("start", {}, large) for _ in "1234")),
        "XLM-R, then Export": lambda: room.visit(
            "inspect", {"inspect.model": "hub:FacebookAI/xlm-roberta-base", "inspect.view": "export"}
        ),
    }


def run(corpora: list[Path]) -> None:
    prose = nearest_to(10, corpora).read_bytes()
    with support.serving(env={"TOKENIZER_EXPLORER_MEMORY_BYTES": BUDGET}) as (address, process):
        asyncio.run(_lesson(Room(address, prose), ServerMemory(process.pid)))


async def _lesson(room: Room, memory: ServerMemory) -> None:
    visitors = _visitors(room)
    await room.visit("inspect", {"inspect.model": _REAL_MODEL}, patience=120)
    students = [
        await room.enter("start", {"start.models": [_REAL_MODEL]}, room.passage()) for _ in range(CLASS_SIZE)
    ]
    await asyncio.gather(*(student.rerun() for student in students))
    answers: list[float] = []
    typing = [asyncio.create_task(_type(student, answers)) for student in students]
    print(f"Budget {int(BUDGET) / 1e6:,.0f} MB, {CLASS_SIZE} students.\n")
    heads = ["Peak, MB", "Class: 95th percentile, slowest, s", "Slowest small job, s", "Load", "The visitor"]
    print_row(["Visitor", *heads])
    print_row(["---"] * (1 + len(heads)))
    for name in filter(re.compile(os.environ.get("VISITORS", "")).search, visitors):
        answers.clear()
        trainings: list[float] = []
        training = asyncio.create_task(_train_small_texts(room, trainings))
        outcome = await visitors[name]()
        await asyncio.sleep(_PAUSE)
        for task in filter(asyncio.Task.done, typing):
            task.result()
        training.cancel()
        with suppress(asyncio.CancelledError):
            await training
        times = f"{np.quantile(answers, 0.95):.2f}, {max(answers):.2f}", f"{max(trainings):.1f}"
        print_row(
            [name, f"{memory.take_peak() / 1e6:,.0f}", *times, f"{psutil.getloadavg()[0]:.1f}", outcome]
        )
    for task in typing:
        task.cancel()
    await asyncio.gather(*(student.socket.close() for student in students))
    await asyncio.sleep(_TIDYING)
    print(f"\n{_TIDYING} s after everyone has left: {memory.now() / 1e6:,.0f} MB.")


async def _type(student: Student, answers: list[float]) -> None:
    await asyncio.sleep(random.uniform(0, _PAUSE))
    while True:
        student.state_of("sentence").string_value = f"The unhappiest gentleman had {random.random()} pounds"
        answers.append(seconds := await student.rerun())
        if "role='alert'" in student.html():
            raise RuntimeError(f"A student was refused: {student.html()}")
        await asyncio.sleep(max(_PAUSE - seconds, 0))


async def _train_small_texts(room: Room, trainings: list[float]) -> None:
    """One newcomer after another. One who is still waiting at the end counts too."""
    while True:
        started = time.perf_counter()
        try:
            if not (outcome := await room.visit("start", {}, room.passage())).endswith(("served", " s")):
                raise RuntimeError(f"A small job was refused: {outcome}")
        finally:
            trainings.append(time.perf_counter() - started)
        await asyncio.sleep(_PAUSE)
