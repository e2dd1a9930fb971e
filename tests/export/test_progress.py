import re
import sys
from pathlib import Path

import pytest

from tests.export.folders import FIT, NEW, furnish, put, run

WARNINGS = r"(Warning: [^\r\n]*\n)+"
"""The table has serious findings."""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()


def shown(line, monkeypatch, capsys, terminal=True, quiet=0):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("foldwise.terminal.QUIET_SECONDS", quiet)
    run(line)
    return capsys.readouterr()


def test_a_terminal_sees_each_stage_of_a_fit_and_a_program_none(monkeypatch, capsys):
    seen, piped = (shown(f"{FIT} b", monkeypatch, capsys, terminal) for terminal in (True, False))
    assert re.search("Reading rows.csv.*Fold 2 of 2.*Fitting the pickle.*advisor.*report.*Writing the files", seen.err)
    assert re.search(rf"\r +\r{re.escape(piped.err)}$", seen.err)
    assert piped.out == seen.out
    assert re.fullmatch(WARNINGS, piped.err)


def test_a_terminal_sees_the_rows_or_files_that_are_scored_unless_the_run_is_short(monkeypatch, capsys):
    put("tree")
    Path("in").mkdir()
    for name in ("one.csv", "two.csv"):
        Path("in", name).write_text(NEW)
    assert "2 rows scored" in shown("predict b new.csv --out s.csv", monkeypatch, capsys).err
    assert re.search(r"50% [^\r]* 1 of 2 files scored", shown("predict b in --out out", monkeypatch, capsys).err)
    assert re.fullmatch(WARNINGS, shown("predict b new.csv --out s.csv", monkeypatch, capsys, quiet=3600).err)


def test_the_line_is_wiped_before_a_mistake_is_reported(monkeypatch, capsys):
    said = shown("fit rows.csv --target z --out b", monkeypatch, capsys).err
    assert re.search(r"Reading rows.csv.*\r +\rfoldwise: [^\r\n]*“z”[^\r\n]*\n$", said)
