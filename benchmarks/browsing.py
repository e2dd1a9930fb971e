"""What the benchmarks in Chromium share. They drive the app as the browser tests do."""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import sync_playwright

from core.recipe.recipe import Recipe
from core.storage.project import project_bytes
from core.table.source import Source
from core.workspace import Workspace
from tests.browser.driver import QUIET, Visitor, serving
from tests.support import ROOT
from ui.components.navigation import Page

APP = [sys.executable, "-m", "foldwise", "--port"]
_BUSY = """() => document.querySelector('[data-testid=stApp]').dataset.testScriptState != 'notRunning'
    || !!document.querySelector('[data-testid=stMain] :is([data-testid=stProgress], [data-testid=stSkeleton])')"""


@contextmanager
def browser() -> Iterator[Any]:
    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield opened.new_context(viewport={"width": 1366, "height": 900})


@contextmanager
def app() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as kept, serving(APP, ROOT, FOLDWISE_DATA_DIR=kept) as url:
        yield url


def working_on(context: Any, url: str, source: Source, recipe: Recipe) -> Any:
    user = Visitor(context, url)
    user.page.set_default_timeout(300_000)
    with tempfile.NamedTemporaryFile(suffix=".foldwise") as file:
        file.write(project_bytes(Workspace(source, recipe)))
        file.flush()
        user.page.locator("input[type=file]").set_input_files(file.name)
        user.sidebar.get_by_text(source.name).wait_for()
    timed(user, lambda: None)
    return user


def timed(user: Any, action: Callable[[], object]) -> float:
    """Seconds from the action until the page has been drawn and no work for it is under way."""
    start = time.perf_counter()
    action()
    last = time.perf_counter()
    while time.perf_counter() - last < 0.6:
        last = time.perf_counter() if user.page.evaluate(_BUSY) else last
        user.page.wait_for_timeout(20)
    return last - start


def opening(user: Any, page: Page) -> float:
    user.page.bring_to_front()
    if page.section:
        user.page.locator("header").get_by_text(page.section, exact=True).click()
    link = user.page.get_by_role("menuitem" if page.section else "link", name=page.title, exact=True)
    link.hover()
    return timed(user, lambda: (link.click(), user.main.get_by_role("heading", name=page.title, exact=True).wait_for()))
