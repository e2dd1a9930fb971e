"""Kept work as tabs and browsers meet it."""

import asyncio
import errno
import os

import pytest

from core.examples import EXAMPLES
from core.storage.store import Store
from tests.pages.driver import App
from tests.support import recipe, step
from ui.state import keeping
from ui.state.tasks import Tasks

DELETING = ("load:section", "Save, apply or delete")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_DATA_DIR", str(tmp_path))
    return Store.configured()


def two_tabs():
    first = App(browser="mine").click("Penguins")
    return first, App(token=first.token, browser="mine")


def ignoring(app, *columns):
    return app.set("multiselect", "Ignore", list(columns))


def test_a_tab_that_only_looks_follows_the_other_and_can_undo_its_edit():
    first, second = two_tabs()
    ignoring(first, "year")
    assert "changed in another tab" in second.open("missing").text
    assert second.work.workspace.history == first.work.workspace.history
    assert second.click("Undo").token == first.token
    assert first.settle().recipe.roles == {}


def test_an_edit_in_a_tab_that_is_behind_makes_a_copy_and_both_histories_stay():
    first, second = two_tabs()
    ignoring(first, "year")
    assert "has become a copy" in ignoring(second, "island").text
    assert second.test.query_params["work"] == second.token != first.token
    for tab, column in ((first, "year"), (second, "island")):
        history = App(token=tab.token).work.workspace.history
        assert [each.roles for each in history.recipes] == [{}, {column: "ignore"}]
    assert App(browser="mine").text.count("a copy made on") == 1
    assert second.click("Open").recipe == first.recipe


def test_the_plain_address_lists_this_browsers_work_to_open_or_delete(store):
    token = ignoring(App(browser="mine").click("Penguins"), "year").token
    App(browser="theirs").click("Wine")
    assert "kept work" not in App(browser="a stranger").text
    home = App(browser="mine")
    assert "`penguins.csv`" in home.text and "wine.csv" not in home.text
    assert (home.click("Open").token, home.recipe.roles) == (token, {"year": "ignore"})
    home = App(browser="mine")
    home.test.menu_button[0].click("Delete for good")
    assert "`penguins.csv` has been deleted" in home.settle().text
    assert [entry.name for entry in store.entries()] == ["wine.csv"]


def test_going_back_makes_no_copy_and_deleting_leaves_nothing_for_any_tab_to_write_back(store):
    first, second = two_tabs()
    token = ignoring(second, "year").token
    assert first.click("Wine").click("Back to `penguins.csv`").token == token
    assert first.recipe.roles == {"year": "ignore"}
    third = App(token=token, browser="mine").click("Wine")
    assert len(store.entries()) == 3
    assert "have been deleted" in first.settle().tab(*DELETING).click("Delete all 3 for good").text
    assert "was deleted elsewhere" in second.click("Undo").text
    third.click("Back to `penguins.csv`")
    assert first.work.workspace is second.work.workspace is third.work.workspace is None
    assert list(store.folder.iterdir()) == []
    assert "has expired, was deleted" in App(token=token).text


def test_tidying_up_spares_a_colleagues_work_and_names_the_copies_that_go(store):
    owner = App(browser="theirs").click("Penguins")
    guest = App(token=owner.token, browser="mine")
    assert "Another browser started the open work" in guest.tab(*DELETING).text
    guest.click("Wine").tab(*DELETING)
    assert "only leaves this browser's list: `penguins.csv`" in guest.text
    assert "another browser started is still kept" in guest.click("Delete for good").text
    assert [entry.name for entry in store.entries()] == ["penguins.csv"] and not store.opened_by("mine")

    guest = App(token=owner.token, browser="mine")
    ignoring(owner, "year"), ignoring(guest, "island")
    assert "also deletes 1 copy that other browsers made" in owner.tab(*DELETING).text
    owner.click("Delete for good")
    assert store.entries() == []


def test_going_back_to_deleted_work_leaves_the_present_work_open(store):
    first, second = two_tabs()
    first.click("Wine")
    store.slot(second.token).delete()
    assert "earlier work was deleted" in first.click("Back to `penguins.csv`").text
    assert first.work.workspace.source.name == "wine.csv"


def test_deleting_one_says_that_the_table_is_still_kept_in_another(store):
    app = App(browser="mine").click("Wine").click("Wine").tab(*DELETING)
    assert "still kept in 1 other piece of work" in app.click("Delete this one for good").text
    assert len(store.entries()) == 1


def test_a_table_cut_in_half_is_named_and_uploading_it_again_brings_the_work_back(store):
    token = ignoring(App().click("Penguins"), "year").token
    whole = (path := store.slot(token).folder / "data").read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    app = App(token=token)
    assert f"`{path}` is not as it was written" in app.text and app.work.workspace is None
    app.test.file_uploader[0].upload("renamed.csv", whole)
    assert (app.settle().token, app.recipe.roles, app.work.workspace.table.rows) == (token, {"year": "ignore"}, 344)


def test_a_damaged_result_is_worked_out_again(store):
    app = App(EXAMPLES["wine"].source(), recipe(target="cultivar", steps=[step("scale")], cv={"folds": 2}))
    score = app.open("evaluate").test.sidebar.metric[0].value
    for path in store.slot(app.token).folder.glob("[0-9a-f]" * 16 + ".*"):
        path.write_bytes(path.read_bytes()[:-9] + b"\x01" + path.read_bytes()[-8:] + b"\x01")
    again = App(token=app.token)
    assert "Kept results were damaged" in again.text and f"`{path.name}`" in again.text
    assert again.open("evaluate").test.sidebar.metric[0].value == score


def test_on_a_full_disk_the_work_goes_on_with_a_warning_and_is_kept_once_there_is_room(monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        app = ignoring(App().click("Penguins"), "year")
        assert "not being kept" in app.text and "No space left on device" in app.text
        assert "work" not in app.test.query_params
    assert "not being kept" not in app.settle().text
    assert App(token=app.token).recipe.roles == {"year": "ignore"}


def test_switched_off_it_keeps_nothing_and_going_back_still_works(store, monkeypatch):
    monkeypatch.setenv("FOLDWISE_KEEP_DAYS", "0")
    app = ignoring(App().click("Penguins"), "year").click("Wine").click("Back to `penguins.csv`")
    assert app.recipe.roles == {"year": "ignore"}
    assert app.tab(*DELETING).click("Delete for good").work.workspace is app.session.previous is None
    assert not store.folder.exists()


def test_expired_work_goes_at_a_visit_and_while_the_server_idles(store, monkeypatch):
    visited, idle = (store.slot(App().click("Wine").token) for _ in range(2))
    os.utime(visited.folder, (0, 0))
    App()
    assert [entry.slot for entry in store.entries()] == [idle]

    async def serve():
        async with keeping.sweeping(None), asyncio.timeout(60):
            await asyncio.sleep(0.1)
            os.utime(idle.folder, (0, 0))
            while idle.folder.exists():
                await asyncio.sleep(0.01)

    monkeypatch.setattr(keeping, "_SWEEP_SECONDS", 0.01)
    asyncio.run(serve())
    assert store.entries() == []


@pytest.mark.parametrize("refreshed", [False, True], ids=["a second tab", "a refresh"])
def test_a_running_search_goes_on_for_as_long_as_a_tab_waits_for_it(monkeypatch, refreshed):
    search = {"kind": "random", "candidates": 5000, "space": {"model.C": {"low": 0.01, "high": 1}}}
    app = App(EXAMPLES["wine"].source(), recipe(target="cultivar", cv={"folds": 2}, search=search))
    app.open("compare", "Tune").widget("button", "Start the search").click().run()
    job, again = app.work.tasks.latest("search").job, App()
    monkeypatch.setattr(Tasks, "connected", property(lambda self: not (refreshed and self is app.work.tasks)))
    del again.test.session_state["session"]
    again.test.query_params["work"] = app.token
    again.test.run()
    assert again.work.tasks.latest("search").job is app.work.tasks.latest("search").job
    again.widget("button", "Penguins").click().run()
    assert job.active != refreshed
    app.work.tasks.let_go()
    assert job.state == "cancelled"


def test_a_refresh_brings_back_the_later_chart_and_no_other_choice(store):
    first, second = two_tabs()
    first.choices["compare:models"] = ["tree"]
    second.open("plots").set("selectbox", "Column", "island")
    first.open("plots").set("selectbox", "Column", "body_mass_g").set("text_input", "Title", "Mine")
    assert second.settle().widget("selectbox", "Column").value == "island"
    again = App(token=first.token).open("plots")
    assert again.widget("selectbox", "Column").value == "body_mass_g"
    assert again.widget("text_input", "Title").value == "Mine"
    assert "compare:models" not in again.choices
    assert len(store.entries()) == 1
