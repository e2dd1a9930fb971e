"""Starting a server, and using it as a person would."""

import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from core.examples import EXAMPLES
from tests.support import run_without_foldwise
from ui.components.navigation import PAGES

expect.set_options(timeout=60_000)
QUIET = [
    *(f"--disable-{each}" for each in ("background-networking", "component-update", "sync", "quic")),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(command, folder, **variables):
    """`command` ends with its flag for the port. The log must hold no traceback, and no process may be left."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **variables}
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        process = subprocess.Popen([*command, str(port)], cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            children = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
            process.kill()
            process.wait()
        assert not [each for each in children if _outlives(each)]
        log.seek(0)
        said = log.read()
    assert f"URL: http://127.0.0.1:{port}" in said
    assert "Traceback" not in said, said


def _outlives(process):
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            return False
        time.sleep(0.1)
    return True


class Visitor:
    def __init__(self, browser, url):
        self.page = browser.new_page()
        self.page.set_default_timeout(60_000)
        self.main, self.sidebar = (self.page.get_by_test_id(name) for name in ("stMain", "stSidebar"))
        self.strays, self.clicks = [], 0
        self._own = urlsplit(url).netloc
        self.page.on("request", self._note)
        self.page.goto(url)
        self.sees("Foldwise")

    def _note(self, request):
        to = urlsplit(request.url)
        if to.scheme not in ("data", "blob") and (to.netloc != self._own or "stray.png" in request.url):
            self.strays.append(request.url)

    def settle(self):
        app, calm = self.page.get_by_test_id("stApp"), 0
        while calm < 3:
            self.page.wait_for_timeout(70)
            calm = calm + 1 if app.get_attribute("data-test-script-state") == "notRunning" else 0
        assert not self.page.get_by_test_id("stException").count()

    def press(self, locator):
        self.clicks += 1
        locator.first.click()
        self.settle()

    def click(self, name):
        self.press(self.page.get_by_role("button", name=name))

    def go(self, title, tab=None):
        page = next(page for page in PAGES.values() if page.title == title)
        if page.section:
            self.clicks += 1
            self.page.locator("header").get_by_text(page.section, exact=True).click()
        self.press(self.page.get_by_role("menuitem" if page.section else "link", name=title, exact=True))
        expect(self.main.get_by_role("heading", name=title, exact=True)).to_be_visible()
        if tab:
            self.press(self.page.get_by_role("tab", name=tab, exact=True))

    def tab(self, name):
        self.press(self.page.get_by_role("tab", name=name))

    def switch(self, name):
        self.press(self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True))

    def choose(self, label, option):
        self.press(box := self.page.get_by_role("combobox", name=re.compile(f"^(Selected .*\\. )?{label}(:|$)")))
        box.first.fill(option)  # a long list draws only the options in view
        self.press(self.page.get_by_role("option", name=option, exact=True))
        self.page.keyboard.press("Tab")

    def type(self, label, text):
        (box := self.page.get_by_label(label, exact=True)).fill(text)
        box.press("Enter")
        self.settle()

    def upload(self, name, data, saved_as=None):
        self.clicks += 1
        self.page.locator("input[type=file]").set_input_files(
            {"name": saved_as or name, "mimeType": "text/csv", "buffer": data}
        )
        self.sees(name)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        self.settle()

    def sees_chart(self, sentence):
        self.sees(sentence)
        expect(self.main.locator(".js-plotly-plot .main-svg").first).to_be_visible()

    def download(self, locator, folder):
        self.clicks += 1
        with self.page.expect_download() as started:
            locator.first.click(no_wait_after=True)  # a download looks like a navigation that never ends
        started.value.save_as(path := folder / started.value.suggested_filename)
        self.settle()
        return path


def penguins_to_pickle(visitor, folder):
    """The shortest way from an upload to a pickle, which then has to work without Foldwise."""
    (folder / "penguins.csv").write_bytes(data := EXAMPLES["penguins"].content())
    visitor.upload("penguins.csv", data)
    visitor.choose("Target", "species")
    visitor.click("Use the suggested recipe")
    visitor.press(visitor.main.get_by_role("link", name="Download the pipeline"))
    visitor.download(visitor.page.get_by_role("button", name="Download pipeline.pkl"), folder)
    script = """
import io, pickle, pandas as pd
pipeline = pickle.load(open("pipeline.pkl", "rb"))
rows = pd.read_csv("penguins.csv")
truth = rows.pop("species")
answers = pipeline.predict(rows)
assert rows.isna().any(axis=1).sum() == 11 and (answers == truth).mean() > 0.98
assert (pipeline.predict(rows.assign(island="Atlantis")) == truth).mean() > 0.95
assert list(pipeline.predict(rows.iloc[:, ::-1])) == list(answers)
for row in (0, 3, 200, 300):
    assert pipeline.predict(pd.read_csv(io.StringIO(rows.iloc[[row]].to_csv(index=False))))[0] == answers[row]
print(*sorted(set(answers)))
"""
    assert run_without_foldwise(script, folder).split() == ["Adelie", "Chinstrap", "Gentoo"]
