"""Running the app without a browser."""

from pathlib import Path
from unittest.mock import patch

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import app  # noqa: F401  (loaded outside a script run, as under a server)
from core.workspace import Workspace
from ui.components.navigation import PAGES
from ui.state.session import Inputs, Session, Work

# The app has no custom components, and each AppTest would search every installed package for some.
BidiComponentManager.discover_and_register_components = lambda *given, **named: None


class App:
    def __init__(self, source=None, recipe=None, token=None, choices=(), panels=(), browser=None):
        self.test = AppTest.from_file(str(Path(__file__).with_name("entry.py")), default_timeout=120)
        if token:
            self.test.query_params["work"] = token
        if source is not None:
            self.test.session_state["session"] = Session(
                Work(Workspace(source, recipe)), inputs=Inputs(dict(choices)), panels=dict(panels)
            )
        with patch("ui.shell.layout.browser_key", return_value=browser):
            self.settle()

    @property
    def token(self):
        return self.work.kept.token

    @property
    def session(self):
        return self.test.session_state["session"]

    @property
    def work(self):
        return self.session.work

    @property
    def choices(self):
        return self.session.inputs.choices

    @property
    def recipe(self):
        return self.work.workspace.recipe

    def settle(self):
        """Run, and again when the work that this started has ended."""
        self.test.run()
        while (running := self.work.tasks.running()) or self.work.tasks.on_screen:
            assert all(task.job.wait(120) for task in running.values())
            self.test.run()
        assert not self.test.exception, self.test.exception[0].proto
        assert "unexpectedly" not in self.errors
        return self

    def open(self, page, section=None):
        if section:
            self.test.session_state[f"{page}:section"] = section
        self.test.switch_page(str(PAGES[page].path))
        return self.settle()

    def widget(self, kind, label):
        return next(each for each in getattr(self.test, kind) if each.label == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.settle()

    def click(self, label):
        self.widget("button", label).click()
        return self.settle()

    def tab(self, key, label):
        self.test.session_state[key] = label
        return self.settle()

    @property
    def errors(self):
        return " ".join(each.value for each in self.test.error)

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "warning", "success")
        return " ".join(each.value for kind in kinds for each in getattr(self.test, kind))
