"""The Table page, against pandas on the same file."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from core.examples import EXAMPLES
from core.pipeline.suggest import with_step
from core.pipeline.view_steps import steps_for
from core.table.source import Source
from core.workspace import Workspace
from tests.pages.driver import App
from tests.support import recipe, step

PENGUINS = pd.read_csv(io.BytesIO(EXAMPLES["penguins"].content()))
MERGED = step("merge_levels", column="island", levels=["Dream", "Biscoe"], into="South")


def penguins(**fields):
    return App(EXAMPLES["penguins"].source(), recipe(**fields)).open("table")


def orders():
    days = pd.date_range("2024-01-01 08:00", periods=60, freq="12h")
    rows = {
        "order_id": [f"A{n}" for n in range(60)],
        "at": days.where(np.arange(60) % 7 > 0),
        "note": [f"Parcel {n} came {'LATE' if n % 4 else 'early'} in the day" if n % 9 else None for n in range(60)],
        "paid": np.arange(60) % 2 == 0,
        "size": [["s", "m", None][n % 3] for n in range(60)],
        "sum": np.where(np.arange(60) % 11, np.arange(60) * 1.5, np.nan),
    }
    frame = pd.DataFrame(rows)
    return frame, Source("orders.csv", frame.to_csv(index=False).encode())


def shown(app):
    """Positions in the file."""
    return (app.test.main.dataframe[0].value.index - 1).tolist()


def kept(app):
    return app.work.workspace.prepared.frame.index.tolist()


def test_all_rows_are_sorted_and_paged():
    app = penguins().set("selectbox", "Sort by", "body_mass_g").set("segmented_control", "Direction", True)
    wanted = PENGUINS.sort_values("body_mass_g", ascending=False, kind="stable").index.tolist()
    assert shown(app) == wanted[:100]
    assert app.test.main.dataframe[0].value["year"].iloc[0] == "2007"
    app.session.inputs.shown["table:page"].on_change(4)
    assert shown(app.settle()) == wanted[300:]
    assert shown(app.set("text_input", "Search", "ADELIE")) == [at for at in wanted if at < 152][:100]


@pytest.mark.parametrize(
    ("column", "test", "fields", "wanted"),
    [
        ("size", "not_in", [("multiselect", "is none of", ["s"])], lambda rows: rows["size"] != "s"),
        ("paid", "in", [("multiselect", "is one of", ["True"])], lambda rows: rows["paid"]),
        ("sum", "between", [("text_input", "from", "30")], lambda rows: rows["sum"] >= 30),
        ("at", "between", [("date_input", "up to", date(2024, 1, 5))], lambda rows: rows["at"] < "2024-01-06"),
        ("at", "missing", [], lambda rows: rows["at"].isna()),
        (
            "note",
            "lacks",
            [("text_input", "does not contain", "late")],
            lambda rows: ~rows["note"].str.contains("LATE"),
        ),
        ("order_id", "contains", [("text_input", "contains", "a1")], lambda rows: rows["order_id"].str[1] == "1"),
    ],
)
def test_a_filter_becomes_steps_that_keep_the_same_rows(column, test, fields, wanted):
    frame, source = orders()
    app = App(source).open("table").set("multiselect", "By the columns", [column]).set("selectbox", f"`{column}`", test)
    for kind, label, value in fields:
        app.set(kind, f"`{column}` {label}", value)
    assert shown(app) == (rows := frame.index[wanted(frame)].tolist())
    assert kept(app.click("Add filter to recipe")) == rows
    assert app.widget("multiselect", "By the columns").value == []


def test_plots_shares_the_filter_and_one_undo_takes_its_steps_back():
    app = penguins(target="species").set("multiselect", "By the columns", ["sex", "year"])
    app.set("multiselect", "`sex` is one of", ["male"]).set("text_input", "`year` from", "2008")
    wanted = PENGUINS.query("sex == 'male' and year >= 2008").index.tolist()
    assert f"{len(wanted)} of 344 rows" in app.open("plots").text
    assert kept(app.click("Add filter to recipe")) == wanted and len(app.recipe.table) == 2
    assert shown(app.click("Undo").open("table")) == list(range(100))


def test_training_rows_only_is_a_view_and_no_step():
    app = penguins(target="species").set("toggle", "Training rows only", True).set("text_input", "Search", "torg")
    wanted = PENGUINS.index[PENGUINS["island"] == "Torgersen"].tolist()
    assert shown(app) == [at for at in wanted if at in app.work.workspace.dataset.train] != wanted


def test_a_search_among_words_is_added_and_one_among_numbers_stays_a_search():
    app = penguins().set("text_input", "Search", "TO")
    wanted = PENGUINS.query("species == 'Gentoo' or island == 'Torgersen'").index.tolist()
    assert kept(app.click("Add filter to recipe")) == wanted
    assert app.widget("text_input", "Search").value == ""
    assert "Only a search that" in app.set("text_input", "Search", "2009").text
    assert app.widget("button", "Add filter to recipe").disabled
    assert "0 of 176 rows" in app.set("text_input", "Search", "walrus").text


@pytest.mark.parametrize(
    ("table", "position"),
    [
        ([step("drop_missing_rows"), MERGED], 1),
        ([step("rename_column", column="island", name="place")], 1),
        (
            [
                step("rename_column", column="island", name="place"),
                step("merge_levels", column="place", levels=["Dream", "Biscoe"], into="South"),
            ],
            0,
        ),
    ],
)
def test_a_filter_on_a_column_as_read_goes_where_it_means_the_same(table, position):
    app = penguins(table=table)
    before = kept(app)
    app.set("segmented_control", "Rows", True).set("multiselect", "By the columns", ["island"])
    app.set("multiselect", "`island` is one of", ["Dream"]).click("Add filter to recipe")
    assert kept(app) == [at for at in before if PENGUINS["island"][at] == "Dream"]
    assert app.recipe.table[position].kind == "filter_rows"


def test_the_menu_renames_retypes_and_gives_roles():
    app = penguins(target="species").set("selectbox", "Column", "year").set("selectbox", "Sort by", "year")
    app.set("selectbox", "Role", "group").set("text_input", "Name", "season").set("selectbox", "Kind", "categorical")
    assert (app.recipe.roles, app.work.workspace.prepared.kinds["season"]) == ({"season": "group"}, "categorical")
    assert app.widget("selectbox", "Sort by").value == "season"
    assert "already a column" in app.set("text_input", "Name", "sex").errors
    app.set("selectbox", "Column", "island").set("selectbox", "Role", "group")
    assert app.recipe.roles == {"island": "group"}
    app.set("selectbox", "Role", "target")
    assert (app.recipe.target, app.recipe.roles) == ("island", {})
    app.set("selectbox", "Role", "ignore")
    assert (app.recipe.target, app.recipe.roles) == (None, {"island": "ignore"})


def test_the_menu_leads_to_the_chart_and_to_a_drafted_step():
    app = penguins(target="species").set("selectbox", "Column", "body_mass_g").click("Show its chart")
    assert (app.test.title[0].value, app.widget("selectbox", "Column").value) == ("Plots", "body_mass_g")
    app.open("table").click("Fill gaps")
    assert app.test.title[0].value == "Missing values"
    (added,) = app.open("missing").click("Add to recipe").recipe.steps
    assert (added.kind, added.columns) == ("impute", ("body_mass_g",))


@pytest.mark.parametrize("target", [None, "sum"])
def test_every_offered_step_is_about_its_column_and_works(target):
    workspace = Workspace(orders()[1], recipe(target=target))
    table, start = workspace.prepared, workspace.recipe
    for name in table.kinds:
        for draft in steps_for(table, name, workspace.dataset):
            assert name in (*draft.columns, draft.params.get("column")) or f"[{name}]" in draft.params["expression"]
            if draft.kind != "merge_levels":  # it waits for the levels
                workspace.trial_of(with_step(start, draft))


def test_a_wide_table_is_shown_in_parts_and_searched_whole():
    frame = pd.DataFrame(np.arange(750).reshape(3, 250) + 0.5).add_prefix("c")
    app = App(Source("wide.csv", frame.to_csv(index=False).encode())).open("table")
    assert shown(app.set("text_input", "Search", "499.5")) == [1]
    page = app.set("selectbox", "Column", "c249").test.main.dataframe[0].value
    assert (list(page), page["c249"].tolist()) == (list(frame)[200:], ["499.5"])
