"""Kept choices that cannot be had stop nothing."""

import pytest

from core.storage import slot as slots
from core.storage.kept_choices import KeptChoices
from core.storage.slot import Slot

PLAIN = {"plot:column": "a", "plot:bins": None, "plot:smoothing": 0.5, "plots:matrix": ["a", "b"], "plot:shares": True}


@pytest.fixture
def slot(tmp_path):
    KeptChoices().save(slot := Slot(tmp_path), PLAIN | {"plot:odd": [object()], "tsne:perplexities": [30]})
    return slot


def test_plain_choices_of_charts_come_back(slot):
    assert KeptChoices.of(slot).seen == PLAIN


def test_damaged_ones_do_not(slot):
    (path,) = slot.folder.iterdir()
    path.write_bytes(path.read_bytes().replace(b"null", b'"no"'))
    assert KeptChoices.of(slot).seen == {}


def test_nor_do_those_of_another_version(slot, monkeypatch):
    monkeypatch.setattr(slots, "_edition", lambda: "later")
    assert KeptChoices.of(slot).seen == {}


def test_deleted_work_is_not_written_back(slot):
    slot.delete()
    KeptChoices().save(slot, PLAIN)
    assert not slot.folder.exists()
