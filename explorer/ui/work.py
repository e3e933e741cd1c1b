"""Results that are worth keeping, and slow work that shows progress and can be cancelled.

A visitor's page waits for one job at a time. jobs.py decides where that runs.
"""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from contextvars import ContextVar
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from explorer.engine import ExplorerError
from explorer.engine.chat import sandbox
from explorer.engine.formats import trials
from explorer.engine.training import Progress
from explorer.ui import assets, housekeeping, jobs, memory, state, warmup, workers
from explorer.ui.cache import MISSING, BoundedCache, Page
from explorer.ui.cost import Cost
from explorer.ui.jobs import Job
from explorer.ui.lanes import Ticket

Result = TypeVar("Result")

_QUIET_SECONDS = 0.4  # a quicker page is drawn without a progress bar flashing by
_GLANCE_SECONDS = 0.1  # between a slow page's looks at its job
_MORE_ROOM = 1.25  # how far free memory must grow before refused work is tried again

sandbox.memory_bytes = memory.TEMPLATE_BYTES
_shared = BoundedCache(memory.SHARED_BYTES)
_work: ContextVar["_VisitorWork"] = ContextVar("work")
_progress_place: ContextVar[DeltaGenerator] = ContextVar("progress_place")


class _VisitorWork:
    """What one visitor has under way and has finished."""

    def __init__(self) -> None:
        self.results = BoundedCache(memory.SESSION_BYTES)
        self.page = Page()
        self.job: Job[Any] | None = None
        self.job_key: Hashable = None
        self.latest: tuple[Hashable, Any] = MISSING, None
        self.refused: dict[Hashable, tuple[int, str]] = {}  # how much memory was free, and the message
        self.asked_at = 0.0  # when the page on screen was asked for
        self.stopping = False  # Cancel was pressed, and this run of the page is the one that follows
        self.left = threading.Event()

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled.set()

    def forget(self) -> None:
        self.cancel()
        self.job, self.latest = None, (MISSING, None)
        self.refused.clear()
        self.results.clear()
        self.page.start()
        self.page.finish()  # an empty page needs nothing
        _shared.trim()
        housekeeping.tidy_soon()

    def close(self) -> None:
        self.left.set()
        self.forget()
        housekeeping.later(housekeeping.RETURN_SECONDS, workers.end_deserted)


@st.cache_resource(scope="session", on_release=_VisitorWork.close, show_spinner=False)
def _session_work() -> _VisitorWork:
    return _VisitorWork()


def _visitor_work() -> _VisitorWork:
    """A page that outlasts its visitor must not get a new one, which nobody would close."""
    return _work.get(None) or _session_work()


def start_page() -> None:
    trials.are_on = True  # here and not on import, since workers import this module too
    _work.set(own := _session_work())
    own.asked_at = time.monotonic()
    own.page.start()
    jobs.visitor_left.set(own.left)
    own.stopping = st.session_state.pop("cancel_pressed", False)
    # Every run keeps this place. One that came and went would make the browser rebuild all that follows it.
    _progress_place.set(st.empty())


def finish_page() -> None:
    """What only the page before this one needed may now be dropped."""
    own = _visitor_work()
    own.page.finish()
    own.results.trim()
    _shared.trim()


def forget_all() -> None:
    _visitor_work().forget()


def remember(key: Hashable, make: Callable[[], Result], *, public: bool = False, needs: int = 0) -> Result:
    """Quick work, done once. Only a result that owes nothing to any visitor's text may be `public`.

    `needs` is the bytes of memory that making it takes, where that can be many megabytes.
    """
    own = _work.get(None)  # there is none on the thread that gets a new server ready
    results, page = _shared if public else _visitor_work().results, own.page if own else Page()
    value = results.get(key, page)
    if value is MISSING:
        results.put(key, value := within_budget(make, needs), page)
    return value


def latest(key: Hashable, make: Callable[[], Result], *, needs: int = 0) -> Result:
    """As `remember`, for what changes with each keystroke and would push trained models out of the cache."""
    own = _visitor_work()
    kept, value = own.latest
    if kept != key:
        own.latest = MISSING, None
        own.latest = key, (value := within_budget(make, needs))
    return value


def within_budget(make: Callable[[], Result], needs: int) -> Result:
    """Work on the page's own thread, which nothing can stop once it has begun."""
    with memory.reserving(needs, small=needs < memory.SMALL_BYTES) as fits:
        if not fits:
            raise memory.NoRoom("This view")
        return make()


def recall(key: Hashable, *, public: bool = False) -> Any:
    """What `remember` or a job has kept, or None."""
    own = _visitor_work()
    value = (_shared if public else own.results).get(key, own.page)
    return None if value is MISSING else value


def run(
    key: Hashable,
    doing: str,
    task: Callable[[Progress], Result],
    *,
    size: int | Cost | None,
    public: bool = False,
    if_cancelled: ExplorerError | None = None,
) -> Result:
    """Slow work, done once, away from the page. `doing` is our own words, such as "Training BPE".

    `task` may be sent to another process, so it must return its result, and not touch Streamlit or the
    session. `size` is a `Cost`, or just the size in one. Cancel halts the page and offers to start again,
    unless there is an error to raise `if_cancelled`.
    """
    own = _visitor_work()
    if (value := (_shared if public else own.results).get(key, own.page)) is not MISSING:
        return value
    if key in own.refused and memory.free() <= own.refused[key][0] * _MORE_ROOM:
        raise ExplorerError(own.refused[key][1])
    if own.job is None or own.job_key != key:
        own.cancel()
        own.job, own.job_key = start(key, doing, task, size=size, public=public), key
    job = own.job
    if own.stopping:  # a page may run many jobs, and have moved on from the one whose button was pressed
        own.cancel()
    patience = max(own.asked_at + _QUIET_SECONDS - time.monotonic(), _GLANCE_SECONDS)
    if not job.cancelled.is_set() and not wait([job.future], patience).done:
        _show_progress(job, doing)
    if job.cancelled.is_set() and if_cancelled:
        own.stopping = False
        raise if_cancelled
    if job.cancelled.is_set():
        st.info(f"{doing} was cancelled. Change the corpus or a setting, or start it again.")
        st.button("Start again", on_click=lambda: setattr(own, "job", None))
        raise state.Halt
    own.job = None
    if isinstance(problem := job.future.exception(), memory.NoRoom):
        own.refused[key] = memory.free(), str(problem)
    return job.future.result()


def start(
    key: Hashable,
    doing: str,
    task: Callable[[Progress], Result],
    *,
    size: int | Cost | None,
    public: bool = False,
) -> Job[Result]:
    """As `run`, but the page carries on. The result is kept for `recall`."""
    own = _visitor_work()
    results = _shared if public else own.results
    warmup.hurry()
    return Job(
        doing,
        task,
        size if isinstance(size, Cost) else Cost(size),
        Ticket(own.asked_at, key if public else None),
        lambda: results.get(key, own.page),
        lambda value: results.put(key, value, own.page),
    )


def _press_cancel() -> None:
    st.session_state["cancel_pressed"] = True


def _show_progress(job: Job[Any], doing: str) -> None:
    place = _progress_place.get()
    with place.container(horizontal=True, vertical_alignment="center", key=f"progress-{job.number}"):
        bar = st.progress(0.0)
        st.button("Cancel", key=f"cancel-{job.number}", on_click=_press_cancel)
        st.html(f"<span>{assets.mode('waiting')}</span>")  # so that it leaves with the bar
    shown = None
    while not job.future.done():
        if not warmup.compiled.is_set():
            note = "Compiling the trainers, which happens once and takes a few seconds…"
        else:
            note = f"{doing}: waiting for a turn…" if job.share is None else f"{doing}…"
        if shown != (shown := (min(job.share or 0.0, 1.0), note)):
            bar.progress(*shown)
        state.visit()  # reading the session lets Streamlit interrupt the page for new input
        wait([job.future], _QUIET_SECONDS if job.share is None else _GLANCE_SECONDS)
    place.empty()
