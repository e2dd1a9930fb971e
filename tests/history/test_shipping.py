"""The pickle, train.py and the commands give a row the features that the app gives it."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context

import foldwise
from core.export.front import around_features
from core.pipeline.dataset import dataset_of
from tests.export.folders import refusal, run
from tests.history.tables import START, assert_same, by_loop, history, log, with_tables
from tests.history.test_figures import FIGURES
from tests.support import PlainUnpickler, exported, recipe, run_without_foldwise, step

SHOPS = pd.DataFrame({"code": ["020", "021", "023"], "floor": [120.5, 80, 45], "town": ["Ayr", "Ely", None]})
SALES = log(150, 7).drop(columns="y")
PRICES = log(30, 9, gaps=0).drop_duplicates("day")[["day", "amount"]].rename(columns={"amount": "price"})
TABLES = {"shops": SHOPS, "sales": SALES, "prices": PRICES}
STEPS = [
    step("filter_rows", column="item"),
    step("formula", name="twice", expression="[amount] * 2"),
    step("join", table="shops", on=["shop"], other_on=["code"]),
    step("join", table="prices", time="day", days=6),
    history(name="spent", gives="sum", column="twice", days=10, delay=1),
    step("drop_duplicates", ["user", "day", "shop"]),
    history(name="in town", key=["town"], gives="distinct", column="user", where="[amount] > 0"),
    history(name="sold", table="sales", gives="last", column="item"),
    history(name="so far", gives="mean", column="y", delay=2),
    step("lag", column="amount", order_by="day", within="user", gives="difference"),
]
JOB = {"target": "y", "roles": {"day": "time"}, "table": STEPS, "cv": {"folds": 2}}
ROWS = log(160).dropna(subset="day").reset_index(drop=True)


def features(pipeline, rows):
    for _, part in around_features(pipeline)[0]:
        rows = part.transform(rows) if hasattr(part, "transform") else rows
    return rows.reset_index(drop=True)


def shipped(rows, *steps, **fields):
    table, made = with_tables(rows, **TABLES), recipe(**{"target": "y", "table": steps, **fields})
    return exported(table, made), dataset_of(table, made).table.frame


def as_csv(rows):
    return pd.read_csv(io.StringIO(rows.to_csv(index=False)))


@pytest.mark.parametrize(("gives", "column"), FIGURES)
def test_any_training_rows_get_the_apps_figures_and_later_rows_see_each_other(gives, column):
    asked = {"gives": gives, "column": column, "value": "jam", "days": 12, "delay": 1}
    pipeline, app = shipped(ROWS, history(**asked))
    for some in (ROWS.index, ROWS.index[::-3], [40], [41, 41]):
        assert_same(features(pipeline, as_csv(ROWS.loc[some]))["new"], app["new"][some])
    later = log(50, 3, days=15).assign(day=lambda each: each.day + pd.Timedelta(days=40))
    wanted = by_loop(later, pd.concat([ROWS, later]), key=["user"], **asked)
    assert_same(features(pipeline, as_csv(later))["new"], wanted)


def test_steps_in_company_score_one_raw_row_as_the_app_does_without_its_target():
    pipeline, app = shipped(ROWS, *STEPS, roles={"day": "time"})
    raw = ROWS.drop(columns="y")
    together = features(pipeline, as_csv(raw))
    assert {"floor", "town", "price", "spent", "in town", "sold", "so far", "amount: difference 1"} < set(together)
    for name in together:
        assert_same(together[name][app.index], app[name])
    for row in app.index[::25]:
        assert pipeline.predict(as_csv(raw.loc[[row]])) == pytest.approx(pipeline.predict(raw)[row])
    refitted = clone(pipeline).fit(raw.loc[app.index], app["y"])
    np.testing.assert_allclose(refitted.predict(raw), pipeline.predict(raw))


@pytest.mark.filterwarnings("error")
def test_it_takes_any_index_and_any_output_setting():
    pipeline, _ = shipped(ROWS, STEPS[2], history())
    with config_context(transform_output="pandas"):
        found = features(pipeline, ROWS.set_axis([7] * len(ROWS)))
    pd.testing.assert_frame_equal(found, features(pipeline, ROWS))


def test_a_lag_follows_a_series_that_is_scored_with_other_values():
    rows = pd.DataFrame({"day": np.arange(20) / 2, "n": np.arange(20.0) ** 2, "y": np.arange(20) / 3})
    pipeline, _ = shipped(rows, step("lag", column="n", order_by="day", name="new"))
    assert_same(features(pipeline, rows.assign(n=-rows.n))["new"], -rows.n.shift())


def test_rows_that_are_scored_never_give_their_own_outcomes():
    pipeline, _ = shipped(ROWS, history(gives="mean", column="y"), roles={"day": "time"})
    later = log(40, 3).assign(day=lambda each: each.day + pd.Timedelta(days=40), y=1000)
    assert_same(features(pipeline, later)["new"], by_loop(later, ROWS, "mean", ["user"], "y"))


def test_in_the_files_order_new_rows_go_on_where_it_ended():
    rows = log(gaps=0)
    pipeline, app = shipped(rows, step("lag", column="amount", name="new"))
    assert_same(features(pipeline, rows)["new"], app["new"])
    new = log(3, 5, gaps=0)
    assert_same(features(pipeline, new)["new"], [rows.amount.iloc[-1], *new.amount[:2]])
    assert_same(features(pipeline, new.head(1))["new"], rows.amount.tail(1))


def test_it_carries_only_what_it_needs_and_that_once():
    rows, roles = log(5000, gaps=0), {"floor": "ignore"}
    join = step("join", table="shops", on=["shop"], other_on=["code"])
    one, _ = shipped(rows, join, history(gives="sum", column="amount"), roles=roles)
    assert (list(one["join"].rows_), list(one["history"].rows_)) == (["code", "town"], ["day", "amount", "user"])
    many, _ = shipped(
        rows, join, *(history(gives="sum", column="amount", days=n, name=str(n)) for n in (1, 2)), roles=roles
    )
    assert all(many["history"].rows_[name] is column for name, column in many["history-2"].rows_.items())


def test_it_goes_with_interpolation():
    pipeline, _ = shipped(ROWS, history(), steps=[step("interpolate", ["amount"], order_by="day")])
    assert len(pipeline.predict(ROWS)) == len(ROWS)
    with pytest.raises(ValueError, match="neighbouring rows"):
        pipeline.predict(ROWS.head(1))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("rows.csv", index=False)
    SHOPS.to_csv("shops.csv", index=False, sep=";", decimal=",")
    SALES.to_parquet("sales.parquet")
    PRICES.to_csv("prices.csv", index=False, date_format="%d.%m.%Y")
    Path("recipe.json").write_text(json.dumps({"version": 1, **JOB}), "utf-8")
    return "--with shops=shops.csv --with sales=sales.parquet --with prices=prices.csv"


@pytest.mark.main_job
def test_the_commands_and_train_py_agree(files, capsys):
    assert run(f"fit rows.csv --recipe recipe.json {files} --out b") == 0
    said, readme = capsys.readouterr().out, Path("b/README.md").read_text("utf-8")
    assert f"{len(ROWS):,} rows of the training table" in said and "3 rows of the table “shops”" in said
    assert "holds rows of your data" in readme and "--with past=FILE" in readme
    assert run("predict b rows.csv --out scored.csv") == 0
    scored = pd.read_csv("scored.csv")["prediction"]
    loading = "import pickle, pandas; pipeline = pickle.load(open('b/pipeline.pkl', 'rb'))"
    alone = run_without_foldwise(f"{loading}; print(pipeline.predict(pandas.read_csv('rows.csv')).tolist())", ".")
    np.testing.assert_allclose(json.loads(alone), scored)

    Path("shops.csv").rename("moved.csv")
    train = [sys.executable, "-W", "error::FutureWarning", "b/train.py", "rows.csv", "--out", "again"]
    assert "--with shops=FILE" in subprocess.run(train, capture_output=True, text=True, check=False).stderr
    done = subprocess.run([*train, "--with", "shops=moved.csv"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    with Path("again/pipeline.pkl").open("rb") as file:
        np.testing.assert_allclose(PlainUnpickler(file).load().predict(pd.read_csv("rows.csv")), scored)
    assert f"{json.loads(Path('b/metrics.json').read_bytes())['cv']['r2']['mean']:.4f}" in done.stdout
    assert run(f"fit rows.csv --recipe b/recipe.json {files.replace('shops.csv', 'moved.csv')} --out c") == 0
    assert Path("c/metrics.json").read_bytes() == Path("b/metrics.json").read_bytes()


@pytest.fixture(scope="module")
def model():
    return foldwise.fit(ROWS, recipe=JOB, tables=TABLES, verify=False)


LATER = log(60, 4, gaps=0).assign(day=lambda each: each.day + pd.Timedelta(days=40))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_newer_tables_take_the_place_of_the_carried_ones(model, tmp_path):
    newer = {
        "shops": pd.DataFrame({"code": [20, 21, 22], "floor": [1.5, 500, 70], "town": ["Ely", "Ely", "Ayr"]}),
        "sales": pd.concat([SALES, LATER.drop(columns="y")]),
        "prices": pd.concat([PRICES, pd.DataFrame({"day": [START + pd.Timedelta(days=50)], "price": [99.0]})]),
    }
    everything = pd.concat([ROWS, LATER], ignore_index=True)
    app = dataset_of(with_tables(everything, **newer), recipe(**JOB))
    later = app.table.frame.loc[len(ROWS) :]
    wanted = model.pipeline[-len(around_features(model.pipeline)[1]) :].predict(
        model.pipeline["features"].transform(later.astype(dict.fromkeys(later.select_dtypes("category"), object)))
    )
    found = model.predict(everything.loc[len(ROWS) :].drop(columns="y"), tables=newer | {"past": everything})
    np.testing.assert_allclose(found["prediction"][later.index], wanted)
    assert not np.allclose(model.predict(LATER)["prediction"], found["prediction"])
    assert model.pipeline["join"].rows_["floor"].tolist() == [120.5, 80, 45]


def said_of(model, rows, **more):
    with pytest.warns(UserWarning) as warned:
        model.predict(rows, **more)
    return "\n".join(str(each.message) for each in warned)


def test_scoring_says_when_the_carried_tables_do_not_reach(model):
    said = said_of(model, LATER)
    assert f"{(LATER.shop == 22).sum()} rows have no match in “shops”" in said
    for table in ("past", "sales", "prices"):
        assert f"--with {table}=FILE" in said
    assert "--with" not in said_of(model, ROWS)
    assert "--with sales" not in said_of(model, LATER, tables={"sales": pd.concat([SALES, LATER])})
    assert "The newer table “sales” starts at 2024-02-10" in said_of(model, LATER, tables={"sales": LATER})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_newer_past_takes_its_joined_columns_from_the_pickle(model):
    pd.testing.assert_frame_equal(model.predict(ROWS, tables={"past": ROWS}), model.predict(ROWS))


def test_a_newer_table_that_has_changed_its_units_levels_or_keys_gives_a_warning(model):
    said = said_of(model, ROWS, tables={"shops": SHOPS.assign(floor=SHOPS.floor * 100, town=["AYR", "Rye", None])})
    assert "“floor” has moved: its median was 80, and is 8000" in said and "“town” has the new level “Rye”" in said
    assert "No row's key is in “sales”" in said_of(model, ROWS, tables={"sales": SALES.assign(user=SALES.user + "!")})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_newer_outcomes_may_be_spelled_in_another_way_or_are_refused():
    rows = ROWS.assign(y=np.where(ROWS.y > 0, "yes", "no"))
    model = foldwise.fit(rows, recipe=JOB | {"table": [history(gives="mean", column="y")]}, verify=False)
    for yes, no in (("Yes", "No"), (1, 0), (True, False)):
        respelled = rows.assign(y=rows.y.map({"yes": yes, "no": no}))
        for past in (respelled, pd.concat([rows[:70], respelled[70:].astype({"y": str})]) if yes == "Yes" else rows):
            pd.testing.assert_frame_equal(model.predict(ROWS, tables={"past": past}), model.predict(ROWS))
    with pytest.raises(foldwise.FoldwiseError, match="“y” holds “kept” and “sent”, and none of"):
        model.predict(ROWS, tables={"past": rows.assign(y=rows.y.map({"yes": "sent", "no": "kept"}))})


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fit rows.csv --recipe recipe.json --out b", "no table called “shops”"),
        ("fit rows.csv --recipe recipe.json --with shops --out b", "--with takes NAME=FILE"),
        ("fit rows.csv --recipe recipe.json --with shops=gone.csv --out b", "Cannot open “gone.csv”"),
        ("fit rows.csv --recipe recipe.json --with shop=shops.csv --out b", "No step of the recipe looks into"),
        ("fit rows.csv --recipe recipe.json --with shops=recipe.json --out b", "“shops”"),
        ("predict m rows.csv --with shop=shops.csv --out s.csv", "no table called “shop”. It looks into “shops”"),
        ("predict m rows.csv --with shops=prices.csv --out s.csv", "lacks “code”"),
        ("predict m rows.csv --with shops=twice.csv --out s.csv", "has several rows"),
        ("predict m rows.csv --with shops=shops.csv --out shops.csv", "would be overwritten"),
        ("predict m rows.csv --with past=sales.parquet --out s.csv", "lacks “y”"),
    ],
)
def test_a_mistake_ends_with_one_line_and_changes_no_file(files, model, line, said, capsys):
    model.save("m")
    pd.concat([SHOPS, SHOPS.head(1).assign(floor=1)]).to_csv("twice.csv", index=False)
    assert said in refusal(line, capsys)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_further_table_may_be_another_sheet(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        ROWS.to_excel(writer, sheet_name="rows", index=False)
        SHOPS.to_excel(writer, sheet_name="Shops", index=False)
    made = {"read": {"sheet": "rows"}, "tables": {"shops": {"same_file": True, "read": {"sheet": "Shops"}}}}
    model = foldwise.fit(book, recipe=made | {"target": "y", "table": STEPS[2:3], "cv": {"folds": 2}})
    model.save(tmp_path / "b")
    subprocess.run([sys.executable, tmp_path / "b/train.py", book, "--out", tmp_path / "c"], check=True)
    again = pickle.loads((tmp_path / "c/pipeline.pkl").read_bytes())
    np.testing.assert_allclose(again.predict(ROWS), model.predict(ROWS)["prediction"])
    assert again["join"].rows_["floor"].tolist() == [120.5, 80, 45]
