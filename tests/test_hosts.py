"""Which names a server answers to. Every request goes to 127.0.0.1; only its Host header differs."""

import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import serving
from tests.support import ROOT

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
REQUESTS = [
    ("GET", "/", {}),
    ("GET", "/evaluate", {}),
    ("GET", "/_stcore/stream", UPGRADE),
    ("PUT", "/_stcore/upload_file/session/file", {}),
    ("GET", "/media/absent.pkl", {}),
]
ANSWERED = [200, 200, 101, 403, 404]  # the upload has no XSRF token, and the download does not exist
REFUSED = [400] * len(REQUESTS)
FOLDWISE = [sys.executable, "-m", "foldwise", "--port"]
STREAMLIT = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port"]


def statuses(url, host):
    port, found = urlsplit(url).port, []
    for method, path, headers in REQUESTS:
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, path, headers={"Host": f"{host}:{port}", **headers})
            found.append(connection.getresponse().status)
    return found


@pytest.mark.main_job
@pytest.mark.parametrize("command", [FOLDWISE, STREAMLIT], ids=["foldwise", "streamlit run"])
def test_only_this_machines_names_are_answered(command, tmp_path):
    with serving(command, tmp_path, PYTHONPATH=str(ROOT)) as url:
        assert statuses(url, "127.0.0.1") == statuses(url, "localhost") == ANSWERED
        assert statuses(url, "foreign.example") == statuses(url, "localhost.foreign.example") == REFUSED


def test_a_proxys_name_is_answered_once_it_is_set():
    with serving(FOLDWISE, ROOT, STREAMLIT_SERVER_ALLOWED_HOSTS="foldwise.example.org 127.0.0.1") as url:
        assert statuses(url, "foldwise.example.org") == statuses(url, "127.0.0.1") == ANSWERED
        assert statuses(url, "foreign.example") == REFUSED
