"""Running a chat template in another process, within limits on time, memory and output."""

import json
import threading
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from typing import Any

from explorer.engine.errors import ExplorerError
from explorer.engine.limits import LIMITS
from explorer.processes import renderer
from explorer.processes.pool import Pool, Worker

_ANOTHER = "Use another template."
memory_bytes = 250_000_000  # for each process; a server with a small budget lowers it

_pool = Pool(lambda: Worker(renderer.limit_memory, memory_bytes))
_turns = threading.Semaphore(3)


def render(source: str, variables: Mapping[str, Any]) -> str:
    try:
        given = json.dumps(variables)
    except (TypeError, ValueError, RecursionError) as error:
        raise ExplorerError(f"A chat can hold only what JSON can: {error}.") from error
    longest = LIMITS.text_characters + 4 * len(given)  # a template may repeat and indent what it is given
    try:
        with _turns, _pool.worker() as worker:
            outcome, text = worker.call(renderer.answer, source, given, longest, LIMITS.template_seconds)
    except BrokenExecutor:
        outcome, text = "too slow", ""
    problems = {
        "refused": f"The chat template refuses these messages: {text}",
        "failed": f"The chat template cannot be run on these messages: {text.rstrip('.')}. Check both.",
        "too long": f"The chat template wrote over {longest:,} characters, and was stopped. {_ANOTHER}",
        "too large": f"The chat template used too much memory, and was stopped. {_ANOTHER}",
        "too slow": f"The chat template did not finish in {LIMITS.template_seconds} s. {_ANOTHER}",
    }
    if outcome in problems:
        raise ExplorerError(problems[outcome])
    return text
