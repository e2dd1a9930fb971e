"""`predict` replaces only its own output, whole or not at all, and leaves nothing else behind."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from core.export.output.manifest import FILES, MANIFEST
from core.export.scoring import stream
from core.partials import partial_of
from tests.export.folders import DISKS, NEW, ROWS, break_disk, furnish, put, refusal, run, snapshot
from tests.support import ROOT, bundle_of, read, recipe, step

STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP") if hasattr(signal, name)]
CLASSES = "x,kind,y\n" + "".join(f"{n},{'ab'[n % 2]},{'uvw'[n % 3]}\n" for n in range(30))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()
    put("tree", **{"out-of-fold.csv": b"row,actual,prediction\n1,2,2\n"})
    Path("in").mkdir()
    for name in ("one.csv", "two.csv"):
        Path("in", name).write_text(NEW)


def link(make, target, name):
    try:
        make(Path(target).absolute(), name)
    except OSError:
        pytest.skip("needs the right to make links")
    if not os.path.lexists(name):
        pytest.skip("Wine only pretends to make symbolic links")


@pytest.mark.parametrize("name", [*FILES, MANIFEST, "out-of-fold.csv"])
def test_no_file_of_any_bundle_is_overwritten(name, capsys):
    put("knn", "other")
    assert "part of a bundle" in refusal(f"predict b new.csv --out b/{name}", capsys)
    assert "part of a bundle" in refusal(f"predict other new.csv --out b/{name}", capsys)


@pytest.mark.parametrize("make", [os.symlink, os.link])
@pytest.mark.parametrize(("target", "cause"), [("scored.csv", "The input"), ("b/out-of-fold.csv", "part of a bundle")])
def test_a_link_does_not_hide_the_input_or_the_bundle(make, target, cause, capsys):
    assert run("predict b new.csv --out scored.csv") == 0
    link(make, target, "link.csv")
    assert cause in refusal("predict b scored.csv --out link.csv", capsys)


@pytest.mark.parametrize(
    "data",
    [
        b"my notes",
        ROWS.encode(),
        b"x,prediction,checked by\n1,2,me\n",
        b"prediction\n1\n",
        b"\xff\xd8\xff\0",
        b"patient,prediction\n1,recovers\n",
    ],
    ids=["notes", "the training file", "annotated output", "one column", "a picture", "another's predictions"],
)
@pytest.mark.parametrize("name", ["mine.csv", "mine.parquet"])
def test_a_users_file_is_not_overwritten(data, name, capsys):
    Path(name).write_bytes(data)
    assert f"“{name}” exists, and predict did not write it" in refusal(f"predict b new.csv --out {name}", capsys)


@pytest.mark.parametrize("target", ["empty.csv", "scored.csv", "absent.csv"])
def test_a_symbolic_link_is_not_replaced_by_a_file(target, capsys):
    Path("empty.csv").touch()
    assert run("predict b new.csv --out scored.csv") == 0
    link(os.symlink, target, "latest.csv")
    assert "or a link" in refusal("predict b new.csv --out latest.csv", capsys)
    assert Path("latest.csv").is_symlink()


def test_output_is_replaced_by_any_other_until_it_is_edited(capsys):
    assert run("predict b rows.csv --out scored.csv") == run("predict b new.csv --out scored.csv") == 0
    scored = pd.read_csv("scored.csv")
    scored.insert(0, "my review", "fine")
    scored.to_csv("scored.csv", index=False)
    assert "has changed since" in refusal("predict b new.csv --out scored.csv", capsys)
    scored.drop(columns="my review").to_csv("copied.csv", index=False)
    assert run("predict b new.csv --out copied.csv") == 0


def test_a_folder_is_not_replaced_by_a_file(capsys):
    assert "is a folder" in refusal("predict b new.csv --out in", capsys)


@pytest.mark.parametrize("name", ["scored.csv", "scored.parquet"])
@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        (ROWS, {"target": "y"}),
        (CLASSES, {"target": "y"}),
        (CLASSES, {"target": "y", "model": {"kind": "svm"}}),
        (ROWS, {"roles": {"y": "ignore"}}),
        (ROWS, {"roles": {"y": "ignore", "kind": "ignore"}, "steps": [step("scale")]}),
        (ROWS, {"roles": {"y": "ignore", "x": "ignore"}}),
    ],
    ids=["numbers", "probabilities", "scores", "steps", "steps that keep the names", "steps that keep none"],
)
def test_earlier_output_and_an_empty_file_are_replaced(rows, fields, name, capsys):
    bundle_of(read(rows), recipe(cv={"folds": 2}, **fields)).write(Path("b"))
    Path(name).touch()
    for more, total in (("", 2), ("many,a\n", 3), ("5,a\n6,b\n", 4)):
        Path("new.csv").write_text(NEW + more)
        assert run(f"predict b new.csv --out {name}") == 0
        assert len((pd.read_csv if name.endswith("csv") else pd.read_parquet)(name)) == total
    assert "did not write it" in refusal("predict b new.csv --out rows.csv", capsys)


def test_a_folders_outputs_replace_neither_inputs_nor_a_users_files(capsys):
    assert run("predict b in --out out") == run("predict b in --out out") == 0
    assert "The input" in refusal("predict b in --out in/../in", capsys)
    Path("out/two.csv").write_text("mine")
    assert "two.csv” exists" in refusal("predict b in --out out", capsys)
    link(os.symlink, "out/one.csv", "in/three.csv")
    assert "three.csv” would be overwritten" in refusal("predict b in --out out", capsys)


@pytest.mark.parametrize("line", ["new.csv --out rows.csv/s.csv", "in --out rows.csv"])
def test_a_place_that_cannot_be_written_is_found_before_the_work(line, monkeypatch, capsys):
    monkeypatch.setattr(stream, "Scorer", None)
    assert "Cannot write “rows.csv”" in refusal(f"predict b {line}", capsys)


@pytest.mark.parametrize("disk", DISKS)
@pytest.mark.parametrize("line", ["new.csv --out scored.csv", "in --out out"])
def test_a_full_or_read_only_disk_is_found_before_the_work(disk, line, monkeypatch, capsys):
    assert run(f"predict b {line}") == 0
    monkeypatch.setattr(stream, "Scorer", None)
    assert break_disk(monkeypatch, disk) in refusal(f"predict b {line}", capsys)


@pytest.mark.parametrize("line", ["in/one.csv --out s.csv", "in/one.csv --out s.parquet", "in --out out"])
def test_a_disk_that_fills_up_leaves_the_earlier_output(line, capsys):
    resource = pytest.importorskip("resource")
    assert run(f"predict b {line}") == 0
    Path("in/one.csv").write_text("x,kind\n" + "".join(f"{n / 7},a\n" for n in range(20_000)))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        said = refusal(f"predict b {line}", capsys)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert os.strerror(errno.EFBIG) in said


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("line", ["new.csv --out scored.csv", "new.csv --out new/scored.csv", "in --out out"])
def test_a_signal_leaves_nothing_behind(stop, line, monkeypatch):
    if signal.getsignal(stop) == signal.SIG_IGN:
        pytest.skip("the tests were started with this signal ignored")
    assert run("predict b in/one.csv --out scored.csv") == 0
    before, handler = snapshot(), signal.getsignal(stop)
    monkeypatch.setattr(stream, "guarded", lambda *_, **__: signal.raise_signal(stop))
    try:
        status = run(f"predict b {line}")
    except SystemExit as stopped:
        status = stopped.code
    assert (status, snapshot(), signal.getsignal(stop)) == (128 + stop, before, handler)


def test_the_leftovers_of_an_ended_process_are_cleared_and_those_of_a_running_one_are_not():
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    running, inherited, other = partial_of(Path("s.csv")), partial_of(Path("s.csv")), Path(".mine.csv.partial")
    for name in (running, inherited, other, f".s.csv.{ended.pid}-0123abcd.partial", ".s.csv.0123abcd.partial"):
        Path(name).touch()
    os.utime(inherited, (earlier := psutil.Process().create_time() - 60, earlier))
    assert run("predict b new.csv --out s.csv") == 0
    assert set(Path().glob(".*")) == {running, other}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_a_terminated_folder_leaves_no_partial_file_of_its_workers():
    for name in ("one.csv", "two.csv"):
        Path("in", name).write_text(NEW + "4,a\n" * 4_000_000)
    script = (
        "import sys, functools, core.export.scoring.stream as s, core.jobs.pool as p; from foldwise.cli import main;"
        "s.Pool = functools.partial(p.Pool, heavy=True); p.cores = lambda: 2; sys.exit(main(sys.argv[1:]))"
    )
    line = [sys.executable, "-c", script, "predict", "b", "in", "--out", "out"]
    with subprocess.Popen(line, env=os.environ | {"PYTHONPATH": str(ROOT)}) as process:
        while process.poll() is None and not list(Path("out").glob(".two.csv.*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == 143
    assert not list(Path("out").glob(".*"))
