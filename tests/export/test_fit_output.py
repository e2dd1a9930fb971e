"""`fit` replaces only its own files, and all of them or none."""

import errno
import json
import os
import shutil
import signal
import time
from itertools import count
from pathlib import Path

import pytest

from core.errors import FoldwiseError
from core.export.output.manifest import FILES, MANIFEST
from core.export.output.swap import recover
from core.partials import partial_of
from tests.export.folders import (
    DISKS,
    FIT,
    RECIPE,
    ROWS,
    break_disk,
    failing,
    files_of,
    furnish,
    put,
    refusal,
    run,
    snapshot,
)
from tests.support import ROOT

RELEASED = ROOT / "tests" / "storage" / "released-5564a0a" / "penguins" / "bundle"
TABLE = {"transformed.csv": b"row,x\n1,2\n"}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()


@pytest.fixture
def no_work(monkeypatch):
    """The refusal must come before the table is even read."""
    monkeypatch.setattr("foldwise._fit.run", None)


def append(path, text):
    Path(path).write_bytes(Path(path).read_bytes() + text)


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize("name", [*FILES, "transformed.csv"])
def test_a_users_own_file_is_not_overwritten(name, capsys):
    Path(name).write_text("mine\n")
    assert f"overwrite “{name}”" in refusal(f"{FIT} . --tables csv", capsys)


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize("name", FILES)
def test_an_edited_file_of_a_bundle_is_not_overwritten(name, capsys):
    put("tree")
    append(f"b/{name}", b" ")
    assert f"overwrite “{name}” in" in refusal(f"{FIT} b", capsys)


@pytest.mark.usefixtures("no_work")
def test_the_input_is_neither_replaced_nor_cleared_away(capsys):
    put("tree", **TABLE)
    assert "The input" in refusal("fit b/transformed.csv --target x --out b", capsys)


def test_a_fit_into_the_folder_of_its_input_and_recipe_keeps_both_and_can_be_repeated(capsys):
    Path("recipe.json").write_bytes(mine := b'{"version": 1, "target": "y", "cv": {"folds": 2}}')
    for _ in range(2):
        assert run("fit rows.csv --recipe recipe.json --no-verify --out .") == 0
        assert (Path("recipe.json").read_bytes(), Path("rows.csv").read_text()) == (mine, ROWS)
    assert "Note: recipe.json stays as it is" in capsys.readouterr().out
    assert run("predict . new.csv --out scored.csv") == 0
    assert "recipe.json" not in capsys.readouterr().err


def test_a_refit_from_the_bundles_edited_recipe_clears_its_tables_and_keeps_the_users_files(capsys):
    assert run(f"{FIT} b --tables csv") == 0
    mine = {"notes.txt": b"mine", "transformed.parquet": b"mine", "out-of-fold.csv": b"edited"}
    for name, data in mine.items():
        Path("b", name).write_bytes(data)
    Path("b/recipe.json").write_text(json.dumps(json.loads(RECIPE) | {"model": {"kind": "tree"}}))
    assert run("fit rows.csv --recipe b/recipe.json --no-verify --out b") == 0
    now = snapshot("b")
    assert set(now) == {*FILES, MANIFEST, *mine} and mine.items() <= now.items()
    assert b"DecisionTreeRegressor" in now["pipeline.pkl"] and b'"seen"' in now["recipe.json"]
    assert "Note: out-of-fold.csv stays as it is" in capsys.readouterr().out


def test_a_bundle_that_git_gave_other_line_endings_is_scored_with_and_replaced(capsys):
    put("tree", **TABLE)
    for path in Path("b").iterdir():
        if path.suffix != ".pkl":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("predict b new.csv --out scored.csv") == 0
    assert "recipe.json" not in capsys.readouterr().err
    put("knn")
    put("knn", "fresh")
    assert snapshot("b") == snapshot("fresh")


def released():
    """With the files that the stored one lacks, as that version began and ended them."""
    shutil.copytree(RELEASED, "b", copy_function=shutil.copy)
    more = {
        "README.md": files_of("tree")["README.md"],
        "train.py": b'"""Rebuilds the split and the pipeline.\n"""\nseed = 0\n'
        b'(arguments.out / "pipeline.pkl").write_bytes(pickle.dumps(pipeline))\n',
        "report.html": b"<!doctype html>\n<p>Made with Foldwise. Recipe digest: 1.</p>\n</body>\n</html>",
    }
    for name, data in (more | TABLE).items():
        Path("b", name).write_bytes(data)


def test_a_bundle_without_a_manifest_is_replaced_whole():
    released()
    assert run(f"{FIT} b") == 0
    first = snapshot("b")
    assert set(first) == {*FILES, MANIFEST}
    Path("b", MANIFEST).unlink()
    put("tree")
    assert files_of("tree").items() <= snapshot("b").items()


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize("name", ["README.md", "requirements.txt", "train.py", "report.html"])
def test_edits_in_a_bundle_without_a_manifest_are_known_by_the_text_or_the_time(name, capsys):
    released()
    before = Path("b", name).read_bytes()
    append(f"b/{name}", b"flask==3.1\n")
    assert f"overwrite “{name}” in" in refusal(f"{FIT} b", capsys)
    Path("b", name).write_bytes(before)
    os.utime(f"b/{name}", (later := time.time() + 3600, later))
    assert f"overwrite “{name}” in" in refusal(f"{FIT} b", capsys)


def test_a_file_that_the_user_makes_during_the_fit_is_not_overwritten(monkeypatch, capsys):
    Path("b").mkdir()
    monkeypatch.setattr("core.export.deliver.report", lambda *_: str(Path("b/README.md").write_text("mine")))
    assert run(f"{FIT} b") == 2
    assert snapshot("b") == {"README.md": b"mine"}


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize("out", ["rows.csv", "rows.csv/b", f"new/{'n' * 300}"], ids=["a file", "under one", "too long"])
def test_a_place_that_cannot_be_written_is_found_before_the_work(out, capsys):
    assert "Cannot write" in refusal(f"{FIT} {out}", capsys)


@pytest.mark.usefixtures("no_work")
@pytest.mark.parametrize("disk", DISKS)
@pytest.mark.parametrize("out", ["b", "new/b"])
def test_a_full_or_read_only_disk_is_found_before_the_work(disk, out, monkeypatch, capsys):
    put("tree")
    assert break_disk(monkeypatch, disk) in refusal(f"{FIT} {out}", capsys)


def test_a_disk_that_fills_up_leaves_the_earlier_bundle(capsys):
    resource = pytest.importorskip("resource")
    put("tree", **TABLE)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, before[1]))
    try:
        said = refusal(f"{FIT} b", capsys)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert f"report.html”: {os.strerror(errno.EFBIG)}" in said


def test_a_failed_fit_makes_no_folder(capsys):
    assert "“z”" in refusal("fit rows.csv --target z --out new/b", capsys)


def at_move(patch, number, act):
    """Calls `act` before the move with that number."""
    moves, real = count(), os.replace

    def replace(*arguments):
        if next(moves) == number:
            act()
        real(*arguments)

    patch.setattr(os, "replace", replace)


MOVES = 21
"""Ten files leave, and nine arrive."""


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(("act", "raised"), [(failing(errno.EACCES), FoldwiseError), (interrupt, KeyboardInterrupt)])
def test_a_failure_at_any_move_puts_the_earlier_bundle_back(act, raised, monkeypatch):
    put("tree", **TABLE)
    before = snapshot()
    for number in range(MOVES):
        with monkeypatch.context() as patch, pytest.raises(raised):
            at_move(patch, number, act)
            put("knn")
        assert snapshot() == before


def test_a_signal_while_the_files_move_puts_the_earlier_bundle_back(monkeypatch):
    put("tree")
    before = snapshot()
    at_move(monkeypatch, 12, lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        run(f"{FIT} b")
    assert snapshot() == before


def states_during(work, monkeypatch, folder):
    """Copies of the folder before each move, as a killed process would leave it."""
    copies, real = [], os.replace

    def replace(*arguments):
        copies.append(shutil.copytree(folder, f"{folder}-{len(copies)}"))
        real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        work()
    return copies


def test_a_kill_at_any_move_leaves_a_bundle_that_is_whole_or_refused_and_can_be_put_back(monkeypatch, capsys):
    put("tree", **TABLE)
    Path("b/notes.txt").write_text("mine")
    before, states = snapshot("b"), states_during(lambda: put("knn"), monkeypatch, "b")
    assert len(states) == MOVES
    assert before.items() <= snapshot(states[0]).items()
    monkeypatch.setattr("core.export.output.swap.abandoned", lambda _: True)
    for state in states[1:]:
        assert run(f"predict {state} new.csv --out scored.csv") == 2
        assert "A fit was cut off" in capsys.readouterr().err
    again = states_during(lambda: recover(Path(states[-1])), monkeypatch, states[-1])
    for state in (*states, *again):
        recover(Path(state))
        assert snapshot(state) == before


def test_the_next_fit_finds_the_recipe_that_a_killed_one_had_moved_aside(monkeypatch):
    put("tree")
    state = states_during(lambda: put("knn"), monkeypatch, "b")[9]
    assert not Path(state, "recipe.json").exists()
    monkeypatch.setattr("core.export.output.swap.abandoned", lambda _: True)
    assert run(f"fit rows.csv --recipe {state}/recipe.json --no-verify --out {state}") == 0
    assert set(snapshot(state)) == {*FILES, MANIFEST}
    assert b"DecisionTreeRegressor" in snapshot(state)["pipeline.pkl"]


def test_a_bundle_that_was_copied_over_a_half_replaced_one_is_not_undone(monkeypatch, capsys):
    put("tree")
    state = states_during(lambda: put("knn"), monkeypatch, "b")[12]
    shutil.copytree("b", state, dirs_exist_ok=True)
    monkeypatch.setattr("core.export.output.swap.abandoned", lambda _: True)
    assert "has been made since" in refusal(f"{FIT} {state}", capsys)


def test_two_fits_do_not_write_to_one_folder_at_once():
    put("tree")
    partial_of(Path("b/foldwise-bundle")).mkdir()
    before = snapshot()
    with pytest.raises(FoldwiseError, match="Another fit"):
        put("knn")
    assert snapshot() == before
