"""Telling one browser from another, by a random key in a cookie, so that each lists only the work that it has opened.

The cookie is set as the WebSocket opens: no cache can hand that answer to a second person, as it might a page.
"""

import base64
import re
import secrets
from contextlib import suppress

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "foldwise_browser"
_HEADER = "x-foldwise-browser"
_SECONDS = 400 * 86_400  # the most that browsers allow


def with_key(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await app(scope, receive, send)
        asked = HTTPConnection(scope)
        key = asked.cookies.get(_COOKIE, "")
        key = key if re.fullmatch(r"[0-9a-f]{64}", key) else secrets.token_hex(32)
        secure = "; Secure" if asked.headers.get("origin", "").startswith("https:") else ""
        cookie = f"{_COOKIE}={key}; Max-Age={_SECONDS}; HttpOnly; SameSite=Strict{secure}"
        MutableHeaders(scope=scope)[_HEADER] = key + _login(asked).hex()

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "websocket.accept":
                message["headers"] = [*(message.get("headers") or []), (b"set-cookie", cookie.encode())]
            await send(message)

        return await app(scope, receive, send_with_cookie)

    return serve


def _login(asked: HTTPConnection) -> bytes:
    """The name given to a proxy, so that two people who share a browser do not share a list."""
    scheme, _, credentials = asked.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        return base64.b64decode(credentials).partition(b":")[0] if scheme.lower() == "basic" else b""
    return b""


def browser_key() -> str | None:
    return st.context.headers.get(_HEADER)
