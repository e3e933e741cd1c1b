"""A client that speaks Streamlit's websocket protocol, as a student's browser would."""

import asyncio
import time
import urllib.request
from typing import Any

import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState


class Student:
    def __init__(self, address: str, query: str) -> None:
        self.address, self.query, self.page = address, query, ""
        self.states: dict[str, WidgetState] = {}
        self.elements: list[Any] = []  # of the last run
        self.cached: dict[str, Any] = {}
        self.session = ""

    async def connect(self) -> None:
        health = await asyncio.to_thread(urllib.request.urlopen, f"{self.address}/_stcore/health")
        self.cookie = health.headers["Set-Cookie"].partition(";")[0]
        self.socket = await websockets.connect(
            f"ws{self.address.removeprefix('http')}/_stcore/stream",
            max_size=None,
            open_timeout=60,
            proxy=None,
        )

    async def rerun(self) -> float:
        """Returns the seconds until the run has finished. A traceback on the page is raised."""
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        request.rerun_script.widget_states.widgets.extend(self.states.values())
        request.rerun_script.cached_message_hashes.extend(self.cached)
        started, self.elements = time.perf_counter(), []
        await self.socket.send(request.SerializeToString())
        while not (message := await self._receive()).HasField("script_finished") or message.script_finished:
            if message.HasField("new_session"):
                self.session = message.new_session.initialize.session_id
            if message.delta.HasField("new_element"):
                self.elements.append(message.delta.new_element)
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
        request = BackMsg()
        request.file_urls_request.request_id, request.file_urls_request.session_id = "1", self.session
        request.file_urls_request.file_names.append(name)
        await self.socket.send(request.SerializeToString())
        while not (message := await self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        head = f'--cut-here\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        headers = {
            "Content-Type": "multipart/form-data; boundary=cut-here",
            "Cookie": self.cookie,
            "X-Xsrftoken": self.cookie.partition("=")[2],
        }
        body = head.encode() + data + b"\r\n--cut-here--\r\n"
        put = urllib.request.Request(self.address + urls.upload_url, body, headers, method="PUT")
        await asyncio.to_thread(urllib.request.urlopen, put)
        files = self.state_of("corpus-files").file_uploader_state_value.uploaded_file_info
        files.add(file_id=urls.file_id, name=name, size=len(data), file_urls=urls)

    async def _receive(self) -> Any:
        data = await asyncio.wait_for(self.socket.recv(decode=False), 180)
        message = ForwardMsg.FromString(data)
        if message.metadata.cacheable:
            self.cached[message.hash] = message
        return self.cached[message.ref_hash] if message.ref_hash else message
