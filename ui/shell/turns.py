"""The browser's reports take turns, so that none is lost behind the next.

Streamlit drops a report that the next one overtakes before its callbacks have run. On a slow line they come in
bunches: a click is then lost, and so is a value that was entered just before leaving the page.

A session's runs also share the page that is asked for. So a run that was starting when a click to another page overtook
it, such as a progress bar's, can put its own page back. That click is then reported once more.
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
        self._page, self._landed_on, self._landed = "", "", asyncio.Event()
        self._leaving: tuple[str, Message] | None = None
        """The page that the last report asked for, if it was another, and that report."""

    async def receive(self) -> Message:
        lost = await self._lost_click()
        message = lost or await self._receive()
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
                page = report.rerun_script.page_script_hash
                if page not in ("", self._page) and not lost and not report.rerun_script.fragment_id:
                    self._leaving = page, message
                    self._landed.clear()
        return {"type": "websocket.disconnect", "code": 1006} if self._closed else message

    async def _lost_click(self) -> Message | None:
        if self._leaving is None:
            return None
        (page, message), self._leaving = self._leaving, None
        with suppress(TimeoutError):
            await asyncio.wait_for(self._landed.wait(), _PATIENCE)
            return None if self._landed_on == page else message
        return None

    async def send(self, message: Message) -> None:
        answer = ForwardMsg.FromString(message.get("bytes") or b"")
        kind = answer.WhichOneof("type")
        self._started |= kind == "new_session"
        if self._started and kind in _AFTER_CALLBACKS:
            self._noted.set()
        if kind == "navigation":
            self._page = answer.navigation.page_script_hash
            if self._started and not self._landed.is_set():
                self._landed_on = self._page
                self._landed.set()
        try:
            await self._send(message)
        except OSError:  # the tab was closed, perhaps while a report of it was waiting
            self._closed = True
            self._noted.set()
            self._landed.set()
            raise
