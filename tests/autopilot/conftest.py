from types import SimpleNamespace

import pytest

from core.autopilot import moves, search
from core.autopilot.portfolio import opening


class Here:
    """A crew that works in this process, so that a search depends on no clock and starts no worker."""

    size = 1

    def __init__(self, shared, most, warm):
        self.shared = shared

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def submit(self, function, item):
        return SimpleNamespace(active=False, error="", result=function(self.shared, item))


@pytest.fixture
def here(monkeypatch):
    """With boosters that are as short as these tables."""
    monkeypatch.setattr(search, "Crew", Here)
    monkeypatch.setattr(moves, "opening", lambda *given: [each.with_rounds(40) for each in opening(*given)])
