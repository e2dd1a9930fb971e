"""Workspaces on disk: several tabs, damage, expiry, a disk that refuses, and the command that lists them."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from core.errors import FoldwiseError
from core.storage.kept import Kept, Standing
from core.storage.project import open_project
from core.storage.slot import Damaged
from core.storage.store import Store
from core.table.source import Source
from core.workspace import Workspace
from foldwise.cli import main
from tests.support import ROOT

SOURCE = Source("naïve 表.csv", b"a,b\n" + b"".join(b"%d,%d\n" % (n, n * n % 7) for n in range(40)))


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_DATA_DIR", str(tmp_path / "Données 数据"))
    return Store.configured()


def edited(workspace, *seeds):
    for seed in seeds:
        workspace.commit(workspace.recipe.but(split={"seed": seed}))
    return workspace


def new(store, *seeds, browser="mine"):
    workspace = edited(Workspace(SOURCE), *seeds)
    return Kept.new(store, workspace, set(), browser), workspace


def seeds_of(store, token):
    return [each.split.seed for each in Kept.opened(store, token, "a reader")[1].history.recipes]


def aged(kept, days):
    os.utime(kept.slot.folder, (time.time() - days * 86_400,) * 2)
    return kept


def test_work_comes_back_whole_and_only_by_its_token(store):
    kept, workspace = new(store, 1, 2)
    workspace.undo()
    kept.save(workspace, {"a look"})
    kept.slot.keep("evaluate", [1, 2])
    again, opened = Kept.opened(store, kept.token, "mine")
    again.save(opened, looks := set())
    assert (opened.source, opened.history, looks) == (SOURCE, workspace.history, {"a look"})
    assert again.slot.results() == ({"evaluate": [1, 2]}, [])
    assert len(kept.token) >= 32 and kept.token not in str(kept.slot.folder)
    for guess in (kept.slot.id, kept.slot.folder.name, f"../workspaces/{kept.slot.folder.name}"):
        assert Kept.opened(store, guess, "mine") is None


@pytest.mark.skipif(os.name == "nt", reason="a Windows profile is private by its own access lists")
def test_only_the_owner_can_read_it(store):
    new(store)[0].slot.keep("evaluate", 1)
    assert {path.stat().st_mode & 0o077 for path in (store.folder, *store.folder.rglob("*"))} == {0}


def test_a_tab_never_writes_over_what_it_has_not_seen(store):
    first, mine = new(store, 1)
    second, theirs = Kept.opened(store, first.token, "mine")
    assert second.save(theirs, {"a look"}) is first.save(edited(mine, 2), looks := set()) is Standing.SAVED
    assert looks == {"a look"}
    assert second.save(theirs, set()) is Standing.BEHIND
    assert second.save(edited(theirs, 3), set()) is Standing.APART
    copy = second.copy(theirs, set(), "mine")
    assert (seeds_of(store, first.token), seeds_of(store, copy.token)) == ([0, 1, 2], [0, 1, 3])


@pytest.mark.parametrize("seed", range(5))
def test_no_edit_of_any_tab_is_lost(store, seed):
    draw, token = random.Random(seed), new(store)[0].token
    tabs = [list(Kept.opened(store, token, "mine")) for _ in range(3)]
    made = {0}
    for number in range(1, 25):
        kept, workspace = tab = draw.choice(tabs)
        if draw.random() < 0.4:
            made.add(edited(workspace, number).recipe.split.seed)
        standing = kept.save(workspace, set())
        if standing is Standing.BEHIND:
            kept.catch_up(workspace)
        elif standing is Standing.APART:
            tab[0] = kept.copy(workspace, set(), "mine")
        assert Kept.opened(store, tab[0].token, "mine")[1].history == workspace.history
    assert {seed for token in store.opened_by("mine") for seed in seeds_of(store, token)} == made


def test_a_browser_lists_only_what_it_has_opened(store):
    old, theirs, recent = aged(new(store)[0], 3), new(store, browser="theirs")[0], new(store, 1)[0]
    assert list(store.opened_by("mine")) == [recent.token, old.token]
    assert store.opened_by("mine")[old.token].last_use == "3 days ago"
    assert store.opened_by("a stranger") == {}
    Kept.opened(store, old.token, "theirs")
    assert set(store.opened_by("theirs")) == {theirs.token, old.token}


def test_deleting_all_reaches_copies_and_no_tab_writes_them_back(store):
    (kept, workspace), other = new(store), new(store, browser="theirs")[0]
    copy = kept.copy(workspace, set(), "theirs")
    copy.copy(workspace, set(), "a third")
    store.delete_all([kept.token])
    assert kept.save(edited(workspace, 1), set()) is copy.save(workspace, set()) is Standing.GONE
    with pytest.raises(FoldwiseError):
        kept.slot.keep("evaluate", 1)
    assert list(store.folder.iterdir()) == [other.slot.folder]


def test_released_work_gains_a_hash_and_its_deletion_still_reaches_the_tabs_earlier_tables(store):
    shutil.copytree(Path(__file__).with_name("released-5564a0a") / "penguins" / "kept" / "workspaces", store.folder)
    path, earlier = store.slot("released-penguins").folder / "state.json", new(store, browser="gone")[0]
    path.write_bytes(
        json.dumps(json.loads(path.read_bytes()) | {"extras": {"earlier": [earlier.token], "looks": []}}).encode()
    )
    kept, workspace = Kept.opened(store, "released-penguins", "mine")
    kept.save(workspace, set())
    assert Kept.opened(store, kept.token, "mine")[1].history == workspace.history
    path.with_name("data").write_bytes(workspace.source.data[:5000])
    with pytest.raises(Damaged):
        Kept.opened(store, kept.token, "mine")
    assert list(store.opened_by("mine")) == [kept.token]
    store.delete_all([kept.token])
    assert store.entries() == []


@pytest.mark.parametrize("name", ["data", "state.json"])
def test_any_damage_is_refused_by_the_files_name(store, name):
    kept, _ = new(store, 1, 2)
    whole = (path := kept.slot.folder / name).read_bytes()
    draw = random.Random(0)
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << draw.randrange(8)]) + whole[at + 1 :] for at in range(len(whole))]
    for damaged in (whole[: len(whole) // 2], b"", b"[]", *flipped):
        path.write_bytes(damaged)
        with pytest.raises(Damaged, match=f"{name}” is not as it was written"):
            Kept.opened(store, kept.token, "mine")
    assert list(store.opened_by("mine")) == [kept.token]


def test_an_open_tab_mends_a_damaged_recipe(store):
    kept, workspace = new(store, 1)
    (kept.slot.folder / "state.json").write_bytes(b"{")
    assert kept.save(workspace, set()) is Standing.SAVED
    assert seeds_of(store, kept.token) == [0, 1]


def test_a_damaged_result_is_dropped_and_the_others_stay(store):
    slot = new(store)[0].slot
    before = set(slot.folder.iterdir())
    slot.keep("evaluate", [0.25] * 3)
    (path,) = set(slot.folder.iterdir()) - before
    slot.keep("search", 2)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert slot.results() == ({"search": 2}, [path.name])
    assert slot.results() == ({"search": 2}, [])


def test_work_expires_30_days_after_its_last_use(store):
    nearly, expired, (used, workspace) = aged(new(store)[0], 29.9), aged(new(store)[0], 30.1), new(store)
    aged(used, 30.1).save(workspace, set())
    (foreign := store.folder / "notes").mkdir()
    os.utime(foreign, (0, 0))
    Store(store.folder, 0).sweep()
    assert len(store.entries()) == 3
    store.sweep()
    assert set(store.folder.iterdir()) == {nearly.slot.folder, used.slot.folder, foreign}
    assert Kept.opened(store, expired.token, "mine") is None


@pytest.mark.parametrize("refusal", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_leaves_the_last_whole_state_which_still_opens(store, monkeypatch, refusal):
    def refuse(*given):
        raise OSError(refusal, os.strerror(refusal))

    kept, workspace = new(store, 1)
    before = sorted(store.folder.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        patch.setattr(os, "utime", refuse)
        for write in (lambda: kept.save(edited(workspace, 2), set()), lambda: new(store)):
            with pytest.raises(FoldwiseError, match=f"workspaces”: {os.strerror(refusal)}"):
                write()
        assert seeds_of(store, kept.token) == [0, 1]
        assert sorted(store.folder.rglob("*")) == before
    kept.save(workspace, set())
    assert seeds_of(store, kept.token) == [0, 1, 2]


def test_a_process_killed_in_mid_save_loses_at_most_the_last_edit(store):
    script = """
import os, sys
from core.storage.kept import Kept
from core.storage.store import Store
kept, workspace = Kept.opened(Store.configured(), sys.argv[1], "mine")
for seed in (1, 2, 3):
    workspace.commit(workspace.recipe.but(split={"seed": seed}))
    if seed == 3:  # dies with some of the bytes written
        os.fsync = lambda file: (os.ftruncate(file, 40), os._exit(9))
    kept.save(workspace, set())
"""
    token = new(store)[0].token
    assert subprocess.run([sys.executable, "-c", script, token], cwd=ROOT, check=False).returncode == 9
    assert seeds_of(store, token) == [0, 1, 2]


def test_the_command_lists_saves_and_deletes_everyones_work(store, tmp_path, capsys, monkeypatch):
    (first, workspace), second, third = new(store, 1), new(store, browser="theirs")[0], aged(new(store)[0], 99)
    (third.slot.folder / "state.json").unlink()
    monkeypatch.setenv("FOLDWISE_KEEP_DAYS", "0")  # what was kept before it was switched off is still there
    assert main(["kept"]) == 0
    listing = capsys.readouterr().out
    assert all(each.slot.id in listing and each.token not in listing for each in (first, second, third))
    assert (listing.count("naïve 表.csv (No target, 0 steps)"), listing.count("Damaged")) == (2, 1)

    saving = ["kept", "--save", first.slot.id, "--out", str(out := tmp_path / "work.foldwise")]
    assert (main(saving), main(saving), main(saving[:3])) == (0, 2, 2)
    assert open_project(out.read_bytes()).history == workspace.history

    assert main(["kept", "--delete", first.slot.id, "nonesuch"]) == 2
    assert len(store.entries()) == 3
    assert main(["kept", "--delete", first.slot.id]) == 0
    assert {entry.slot for entry in store.entries()} == {second.slot, third.slot}
    assert main(["kept", "--delete", "all"]) == 0
    assert list(store.folder.iterdir()) == []
