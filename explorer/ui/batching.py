"""Sends a quick rerun to the browser in one piece.

Streamlit sends each element as it is made, and the browser renders the whole page again whenever a few
arrive. Holding them back for a moment spares it about a fifth of its work.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_LONGEST_WAIT = 0.08  # seconds; a slower page is drawn as it comes


def in_one_piece(app: ASGIApp) -> ASGIApp:
    """ASGI middleware."""

    async def batched(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, _Outbox(send).put if scope["type"] == "websocket" else send)

    return batched


class _Outbox:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._held: list[Message] = []
        self._deadline: asyncio.Task[None] | None = None  # set while a run's messages are being held
        self._sending = asyncio.Lock()

    async def put(self, message: Message) -> None:
        self._held.append(message)
        content = ForwardMsg.FromString(message.get("bytes") or b"")
        has_ended = (
            content.HasField("session_status_changed")
            and not content.session_status_changed.script_is_running
        )
        if content.HasField("new_session"):  # which opens every run
            self._deadline = self._deadline or asyncio.create_task(self._release_later())
        elif self._deadline and (has_ended or message["type"] == "websocket.close"):
            self._deadline.cancel()
            self._deadline = None
        if not self._deadline:
            await self._release()

    async def _release_later(self) -> None:
        await asyncio.sleep(_LONGEST_WAIT)
        self._deadline = None
        with suppress(OSError, RuntimeError, WebSocketDisconnect):  # Streamlit hears of a closed tab anyway
            await self._release()

    async def _release(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.pop(0))
