"""A real server and a real Chromium, for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from explorer.engine import Corpus
from explorer.ui.snapshots import Snapshot, to_query

ROOT = Path(__file__).parents[1]
QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    # Chromium would load its address bar as a page for each profile, at over a second each.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI",
]
IS_IDLE = """quiet => {
  const idle = document.querySelector('.stApp').dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-testid=stSkeleton], .player:not([data-step])')
    && !window.explorerTabSync?.deliveries.length;
  window.idleSince = idle ? window.idleSince ?? performance.now() : null;
  return idle && performance.now() - window.idleSince > quiet;
}"""


def find_chromium() -> str | None:
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next((path for name in names if name and (path := shutil.which(name))), None)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    for _ in range(3_000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                return
        time.sleep(0.02)


@contextmanager
def serving(
    script: Path = ROOT / "app.py", *flags: str, env: dict[str, str] | None = None, port: int | None = None
) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Yields the server's address and its process."""
    port = port or free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true", *flags]
    command += ["--server.address=127.0.0.1", f"--server.port={port}", "--logger.level=warning"]
    process = subprocess.Popen(command, cwd=ROOT, env=os.environ | (env or {}), stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}", process
    finally:
        for child in psutil.Process(process.pid).children() if process.poll() is None else []:
            with suppress(psutil.Error):
                if "explorer.ui.warmup" in child.cmdline():  # the others end with the server, and tidy up
                    child.kill()
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)


def link(address: str, page: str, values: dict[str, Any] | None = None, corpus: Corpus | None = None) -> str:
    query = to_query(Snapshot(page, values or {}, corpus))
    return f"{address}/{'' if page == 'start' else page}?{query}"


def settle(page: Any, quiet: int = 250) -> None:
    """Wait until the app has been idle for `quiet` ms, and fail on a traceback."""
    page.wait_for_selector(".st-key-heading", timeout=60_000)
    page.evaluate("window.idleSince = null")
    page.wait_for_function(IS_IDLE, arg=quiet, polling=40, timeout=120_000)
    assert not page.locator("[data-testid=stException]").all_inner_texts()


def upload(page: Any, *files: Path | tuple[str, bytes], to: str = "dropped") -> None:
    """Each file is a path, or a name and its bytes. `to` names a list of explorer/ui/files.py."""
    payloads = [
        {"name": f[0], "mimeType": "application/octet-stream", "buffer": f[1]} if isinstance(f, tuple) else f
        for f in files
    ]
    page.locator(f"input[data-list={to}]").set_input_files(payloads)
    settle(page, 700)


def go(page: Any, title: str) -> None:
    """Switch page within the session."""
    page.locator("[data-testid=stTopNavLink]:visible", has_text=title).first.click()
    settle(page)
