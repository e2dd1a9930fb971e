"""What the widgets make of what the browser reports."""

import pytest
from streamlit.runtime.uploaded_file_manager import DeletedFile

from core.recipe.params import Number
from tests.pages.driver import App
from ui.components import widgets
from ui.state.session import acting


def test_an_upload_that_is_reported_again_as_deleted_does_nothing():
    now = App().session
    with acting(now):
        now.inputs.handlers["upload:0"](DeletedFile("taken already"))
    assert (now.opening.count, now.opening.unread) == (0, None)


@pytest.mark.parametrize("text", ["4,5", "4,000", "1.234,567"])
def test_a_number_with_a_comma_is_refused_with_a_way_out(text, monkeypatch):
    said, taken = [], []
    monkeypatch.setattr(widgets.st, "toast", lambda text, icon: said.append(text))
    widgets.pass_on(Number("low", "From", None), widgets.number_or_text(text), taken.append)
    assert not taken
    assert "as in 4000.5" in said[0]
