import asyncio
import base64
from http.cookies import SimpleCookie

from starlette.datastructures import Headers

from ui.shell.browsers import with_key

KEY = "ab" * 32


def connect(**headers):
    """The key that the app is told, and the cookie that the browser gets."""
    told, sent = [], []

    async def app(scope, receive, send):
        told.extend(Headers(scope=scope).getlist("x-foldwise-browser"))
        await send({"type": "websocket.accept"})

    async def send(message):
        sent.extend(message["headers"])

    raw = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    asyncio.run(with_key(app)({"type": "websocket", "headers": raw}, None, send))
    return *told, SimpleCookie(dict(sent)[b"set-cookie"].decode())["foldwise_browser"]


def login(name, password):
    basic = base64.b64encode(f"{name}:{password}".encode()).decode()
    return connect(cookie=f"foldwise_browser={KEY}", authorization=f"Basic {basic}")[0]


def test_a_browser_keeps_its_key_and_cannot_choose_one_that_others_would_guess():
    key, cookie = connect(cookie=f"a=b; foldwise_browser={KEY}", x_foldwise_browser="another")
    assert (key, cookie.value, cookie["secure"]) == (KEY, KEY, "")
    fresh = [connect(cookie="foldwise_browser=1", origin="https://foldwise.example.org") for _ in range(2)]
    assert fresh[0][0] != fresh[1][0]
    assert all(key == cookie.value and len(key) == 64 and cookie["secure"] for key, cookie in fresh)


def test_two_logins_in_one_browser_have_two_lists():
    assert login("first", "old") == login("first", "new") != login("second", "old")
