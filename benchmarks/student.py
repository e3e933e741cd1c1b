"""A client that speaks Streamlit's websocket protocol, as a student's browser would."""

import asyncio
import base64
import json
import time
from typing import Any

import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState


class Student:
    def __init__(self, address: str, query: str, page: str = "") -> None:
        self.address, self.query, self.page = address, query, page
        self.states: dict[str, WidgetState] = {}
        self.elements: list[Any] = []  # of the last run
        self.cached: dict[str, Any] = {}
        self._once: list[WidgetState] = []

    async def connect(self) -> None:
        self.socket = await websockets.connect(
            f"ws{self.address.removeprefix('http')}/_stcore/stream",
            max_size=None,
            open_timeout=60,
            ping_interval=None,  # a browser sends none
            proxy=None,
        )

    async def rerun(self) -> float:
        """Returns the seconds until the run has finished. A traceback on the page is raised."""
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        states, self._once = self.states | {state.id: state for state in self._once}, []
        request.rerun_script.widget_states.widgets.extend(states.values())
        request.rerun_script.cached_message_hashes.extend(self.cached)
        started, by_place = time.perf_counter(), {}
        await self.socket.send(request.SerializeToString())
        while not (message := await self._receive()).HasField("script_finished") or message.script_finished:
            if message.delta.HasField("new_element"):
                by_place[tuple(message.metadata.delta_path)] = message.delta.new_element
        self.elements = list(by_place.values())
        if failures := [element.exception for element in self.elements if element.HasField("exception")]:
            raise RuntimeError(f"The page failed: {failures[0]}")
        return time.perf_counter() - started

    def html(self) -> str:
        return "".join(
            element.html.body for element in self.elements if not element.html.body.startswith("<style")
        )

    def state_of(self, key: str) -> WidgetState:
        """The state to send for the widget whose key starts like this."""
        widgets = (getattr(element, element.WhichOneof("type")) for element in self.elements)
        id = next(widget.id for widget in widgets if f"-{key}" in getattr(widget, "id", ""))
        self.states[id] = WidgetState(id=id)
        return self.states[id]

    async def upload(self, name: str, data: bytes) -> None:
        """As static/tab_sync.js does it. The next rerun carries the last packet."""
        sent = 0
        while True:
            tab_sync = next(
                e.bidi_component for e in self.elements if e.bidi_component.id.endswith("hidden-tab-sync")
            )
            asked = json.loads(tab_sync.json)
            sent = len(data) if sent and asked.get("refused") else sent
            part = data[sent : sent + asked.get("packet_bytes", 6_000_000)]
            sent += len(part)
            packet = {
                "session": asked["session"],
                "number": asked["packets"] + 1,
                "parts": {name: base64.b64encode(part).decode()},
                "total": len(data),
            }
            if sent == len(data):
                packet["add"] = {"list": "uploaded", "files": [{"id": name, "name": name, "size": len(data)}]}
            self._once = [WidgetState(id=tab_sync.id, json_value=json.dumps({"packet": packet}))]
            self.states[tab_sync.id] = WidgetState(id=tab_sync.id, json_value='{"packet": null}')
            if sent == len(data):
                return
            await self.rerun()

    async def _receive(self) -> Any:
        async with asyncio.timeout(180):  # Python 3.11's `wait_for` can swallow a cancellation
            data = await self.socket.recv(decode=False)
        message = ForwardMsg.FromString(data)
        if message.metadata.cacheable:
            self.cached[message.hash] = message
        if not message.ref_hash:
            return message
        known = ForwardMsg()
        known.CopyFrom(self.cached[message.ref_hash])
        known.metadata.CopyFrom(message.metadata)
        return known
