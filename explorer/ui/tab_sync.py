"""The server's half of static/tab_sync.js. The browser keeps a visitor's work, and the session caches it.

Each run sends the browser a copy of the `Visit`. A new session, after a reload, a restart or a long sleep,
gets that copy back with the files that it names. Newly chosen files arrive in the same way.

The browser sends numbered packets, one at a time, and repeats each with every rerun until the server has
acknowledged it. So a run that Streamlit cuts short loses nothing. A packet may hold:

    parts      base64 stretches of files, by id, to be joined to the earlier ones
    total      the bytes of all the files that those are parts of
    add        the list and the files that the visitor has just chosen, once all their parts are sent
    restore    the browser's copy, or None, once all its files' parts are sent
    holds      the ids of files that the server made and has handed over
"""

import base64
import io
import json
import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from explorer.engine.text.document import valid_utf8
from explorer.ui import assets, controls, files, housekeeping, memory, show, snapshots, state
from explorer.ui.files import File
from explorer.ui.visit import Visit

_KEY = "hidden-tab-sync"
_COOKIE = "explorer_has_work"  # so that a first visit need not wait to hear that there is none
_PATIENCE_SECONDS = 3.0
_LONGEST_NAME = 255
_SMALL_BYTES = 1_000_000  # of files
_COPIES = 6  # of a file while it is read: one here, and the rest as a worker decodes it
_NO_ROOM_TO_RESTORE = (
    "This server has no memory free for your files just now. They are safe in this browser: "
    "reload the page later to bring them back."
)


@dataclass
class _Connection:
    visit: Visit
    waiting: bool  # for the browser's copy, before anything is drawn
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    packets: int = 0  # how many have been taken
    restores: int = 0
    copy: dict[str, Any] = field(default_factory=dict)
    copies: int = 0  # so that the browser can tell the later of two, whichever it is shown first
    parts: dict[str, io.BytesIO] = field(default_factory=dict)
    refusal: str | None = None  # the server has no room for the files that are on their way
    attachments: int = 0  # how often the browser has connected to this session
    is_emptied: bool = False
    reads: state.Reads = field(default_factory=state.Reads)  # of the latest run, which hold files too
    in_browser: set[str] = field(default_factory=set)  # the ids of the files that it has
    lock: threading.Lock = field(default_factory=threading.Lock)  # a stopped run may still be ending

    def update_copy(self) -> bool:
        """Whether it has changed. Streamlit does not send a long message again if it is the same."""
        copy = {"version": snapshots.VERSION, **self.visit.to_json()}
        if copy == self.copy:
            return False
        self.copy, self.copies = copy, self.copies + 1
        return True

    def message(self) -> dict[str, Any]:
        return {"session": self.id, "packets": self.packets, "order": self.copies, "copy": self.copy}

    def take(self, packet: Any) -> None:
        with self.lock:
            if not isinstance(packet, dict) or (packet.get("session"), packet.get("number")) != (
                self.id,
                self.packets + 1,
            ):
                return
            try:
                self._read(packet)
            except (TypeError, KeyError, ValueError, RecursionError):
                self.parts, self.refusal, self.waiting = {}, None, False
                self.visit.problem = (
                    "The work that this browser kept could not be brought back. It is damaged, or over "
                    "this server's limits."
                )
            self.packets += 1

    def _read(self, packet: dict[str, Any]) -> None:
        self._keep_parts(dict(packet.pop("parts", {})), int(packet.get("total", 0)))
        # Half a surrogate pair is valid JSON, but could not be sent on to a browser.
        packet = json.loads(valid_utf8(json.dumps(packet, ensure_ascii=False)))
        self.in_browser.update(packet.get("holds", ()))
        if "add" in packet and self.refusal:
            self.visit.refusals[packet["add"]["list"]], self.refusal = self.refusal, None
        elif "add" in packet:
            data = self._joined()
            self.visit.add(packet["add"]["list"], [_arrived(entry, data) for entry in packet["add"]["files"]])
        if "restore" in packet:
            data, self.waiting = self._joined(), False
            if copy := packet["restore"]:
                snapshots.check_version(copy["version"], "saved work")
                self.visit = Visit.from_json(copy, data)
                self.restores += 1
            if self.refusal:  # the files stay listed, and so the browser keeps them
                self.visit.problem, self.refusal = _NO_ROOM_TO_RESTORE, None

    def _keep_parts(self, parts: dict[str, str], total: int) -> None:
        so_far = sum(part.tell() for part in self.parts.values())
        total = max(total, so_far + sum(map(len, parts.values())) * 3 // 4)
        if total > sum(files.LIST_BYTES.values()):
            raise ValueError("More than all the lists can hold")
        if not parts or self.refusal:
            return
        if not memory.make_room(_COPIES * total - so_far, small=total < _SMALL_BYTES):
            self.parts = {}
            fits = f"Files of up to {memory.free() // _COPIES // 10**6} MB would fit."
            self.refusal = str(memory.NoRoom("This upload", fits))
            return
        for id, part in parts.items():
            self.parts.setdefault(id, io.BytesIO()).write(base64.b64decode(part))

    def empty_unless_back(self, attachments: int) -> None:
        """Streamlit keeps a session for minutes after its tab has closed. The browser has the files."""
        with self.lock:
            if self.attachments == attachments and (self.parts or any(self.visit.lists.values())):
                self.is_emptied, self.parts = True, {}
                self.visit.lists.clear()
                self.reads.lists.clear()
        housekeeping.tidy_soon()

    def _joined(self) -> dict[str, bytes]:
        data, self.parts = {id: part.getvalue() for id, part in self.parts.items()}, {}
        self.in_browser.update(data)
        return data


def _arrived(entry: Mapping[str, Any], data: Mapping[str, bytes]) -> File:
    """The browser sends only the size of a file that is over the limit."""
    id = str(entry["id"])
    size = len(data[id]) if id in data else max(int(entry["size"]), 0)
    return File(str(entry["name"])[:_LONGEST_NAME], data.get(id), id=id, size=size)


def _connection() -> _Connection:
    if "connection" not in st.session_state:
        has_work = st.context.cookies.get(_COOKIE) == "1" and not state.embedded()
        st.session_state["connection"] = _Connection(state.visit(), waiting=has_work)
    elif (old := st.session_state["connection"]).is_emptied:  # a new one makes the browser send its work
        # That restore is not counted, or the link that the session began with would be opened again.
        st.session_state["connection"] = _Connection(old.visit, waiting=True, restores=old.restores - 1)
    return st.session_state["connection"]


def _detach(connection: _Connection) -> None:
    attachments = connection.attachments
    housekeeping.later(housekeeping.RETURN_SECONDS, lambda: connection.empty_unless_back(attachments))


@st.cache_resource(scope="session", on_release=_detach, show_spinner=False)
def _attached() -> _Connection:
    """Streamlit calls this once each time that the browser connects, and `_detach` when it goes."""
    connection = _connection()
    with connection.lock:
        connection.attachments += 1
    return _connection()


def receive() -> None:
    """Take the browser's latest packet, if it is new."""
    connection = _attached()
    connection.take(st.session_state.get(_KEY, {}).get("packet"))
    st.session_state["visit"] = connection.visit


def restores() -> int:
    """How often this session's work has been replaced by the browser's copy."""
    return _connection().restores


def start_over() -> None:
    connection = _connection()
    for key in st.session_state.keys() - {"connection", "link"}:
        del st.session_state[key]
    st.session_state["visit"] = connection.visit = Visit()


def is_waiting() -> bool:
    return _connection().waiting


def wait() -> None:
    """Leave the old page on screen while the browser's copy is on its way. Its packet interrupts this."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.02)
        state.visit()  # reading the session lets Streamlit interrupt the page
    show.notice("Bringing back your work from this browser…")


def send() -> None:
    """Call before anything slow, so that a reload during training finds what is being trained."""
    connection = _connection()
    connection.reads = state.reads()
    listed = (file for each in connection.visit.lists.values() for file in each)
    made_here = {file.id: file.data for file in listed if file.data and file.id not in connection.in_browser}
    connection.update_copy()
    data = {
        **connection.message(),
        "waiting": connection.waiting,
        "packet_bytes": memory.PACKET_BYTES,
        "refused": bool(connection.refusal),
        "cookie": None if state.embedded() else _COOKIE,
        "embedded": state.embedded(),
        "files": {id: base64.b64encode(content).decode() for id, content in made_here.items()},
    }
    assets.component("tab_sync")(key=_KEY, data=data, on_packet_change=lambda: None)
    _rerun_on_reconnecting()


@st.fragment(run_every=24 * 60 * 60)
def _rerun_on_reconnecting() -> None:
    """A browser that holds a timer reruns the page when it reconnects. So a new server gets the work back
    before the visitor's next click, which it could not understand."""


def send_changes() -> None:
    """Call last, since drawing a page can change values too."""
    connection = _connection()
    data = {
        "boxes": controls.text_boxes(),
        "update": connection.message() if connection.update_copy() else None,
    }
    assets.component("tab_sync_update")(key="hidden-tab-sync-update", data=data)
