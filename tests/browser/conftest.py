import os
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Visitor, serving
from tests.support import ROOT

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("FOLDWISE_TEST_BROWSER") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or in FOLDWISE_TEST_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture(scope="module")
def server(browser):
    with serving([sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"], ROOT) as url:
        yield url


@pytest.fixture
def visit(browser):
    """Opens a browser session of its own. None may have asked for anything off the server."""
    visitors = []

    def opened(url):
        visitors.append(Visitor(browser, url))
        return visitors[-1]

    yield opened
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.strays == []
