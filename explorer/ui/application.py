"""The app as a server runs it. Nothing heavy is imported here, so that the server answers at once."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from explorer.ui import housekeeping
from explorer.ui.turns import at_work, taking_a_turn

_loading = threading.Lock()  # two threads that import one library can each see half of it


def main() -> None:
    with _loading:
        from explorer.ui import shell
    with taking_a_turn():
        shell.main()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    housekeeping.collect_rarely()
    housekeeping.share_one_heap()
    threading.Thread(target=_get_ready, name="start page", daemon=True).start()
    yield


def _get_ready() -> None:
    """While the first browser loads Streamlit's own scripts."""
    with _loading, at_work():
        from explorer.ui import shell, start  # noqa: F401

        start.get_ready()
