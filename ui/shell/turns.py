"""The browser's reports take turns, so that none is lost behind the next.

Streamlit drops a report that the next one overtakes before its callbacks have run. On a slow line they come in
bunches: a click is then lost, and so is a value that was entered just before leaving the page.
"""

import asyncio
from contextlib import suppress

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_PATIENCE = 5
"""In seconds. A report to a fragment that is gone starts no run, and is never answered."""
_AFTER_CALLBACKS = ("page_config_changed", "delta", "script_finished")


def in_turn(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            line = _Line(receive, send)
            receive, send = line.receive, line.send
        await app(scope, receive, send)

    return serve


class _Line:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._started, self._closed, self._noted = False, False, asyncio.Event()
        self._noted.set()

    async def receive(self) -> Message:
        message = await self._receive()
        report = BackMsg()
        with suppress(DecodeError):  # Streamlit refuses it
            report.ParseFromString(message.get("bytes") or b"")
        if report.HasField("rerun_script"):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._noted.wait(), _PATIENCE)
            if report.rerun_script.is_auto_rerun:  # a progress bar's, which holds no act
                self._noted.set()
            else:
                self._started = False
                self._noted.clear()
        return {"type": "websocket.disconnect", "code": 1006} if self._closed else message

    async def send(self, message: Message) -> None:
        if not self._noted.is_set():
            kind = ForwardMsg.FromString(message.get("bytes") or b"").WhichOneof("type")
            self._started |= kind == "new_session"
            if self._started and kind in _AFTER_CALLBACKS:
                self._noted.set()
        try:
            await self._send(message)
        except OSError:  # the tab was closed, perhaps while a report of it was waiting
            self._closed = True
            self._noted.set()
            raise
