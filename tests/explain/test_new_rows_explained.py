"""Effects and reasons for new rows: in Python, on the command line, and from released bundles."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldwise
from core.export.deliver import deliver
from core.export.schema import ColumnSchema
from core.export.scoring.extras import Extras
from core.export.scoring.one_row import Start, answer_to
from core.export.scoring.score import score_source
from core.export.scoring.stream import score_path
from core.export.scoring.why import why
from core.export.shipped import Shipped
from core.figures.effects import summary, waterfall
from core.storage.pinned_figure import harmless
from core.table.cutting import pieces
from core.table.source import Source
from foldwise.cli import main
from tests.support import bundle_of, prepared, raw_example, read, recipe, step

RELEASED = Path(__file__).parents[1] / "storage" / "released-5564a0a"


def total(scored):
    return scored.filter(regex="^effect_").sum(axis=1, skipna=False)


@pytest.fixture(scope="module")
def houses():
    rows = raw_example("houses").head(300).rename(columns={"bedrooms": "base"})
    said = np.resize(["a bright and quiet house by the old park", "needs a new roof and some work", ""], 300)
    notes = [text and f"{text}, as seen on visit {number}" for number, text in enumerate(said)]
    return rows.assign(sold=pd.date_range("2020-01-01", periods=300).strftime("%d.%m.%Y"), notes=notes)


@pytest.fixture(scope="module")
def bundle(houses, tmp_path_factory):
    made = recipe(
        target="price",
        read={"columns": {"notes": {"kind": "text"}}},
        table=[step("formula", name="share", expression="[living_area] / [plot_area]")],
        steps=[step("tfidf", ["notes"])],
        model={"kind": "tree", "params": {"max_depth": 6}},
        cv={"folds": 2},
    )
    folder = tmp_path_factory.mktemp("bundle")
    bundle_of(read(houses, **made.read.model_dump()), made).write(folder)
    return folder


def test_each_feature_gets_a_column_and_they_add_up(bundle, houses):
    rows = houses.head(9).set_axis(list("abcdefghi")).assign(district=["Nowhere", None, *houses.district[:7]])
    scored = foldwise.load(bundle).predict(rows, explain=True, reasons=2)
    features = [name.replace("base", "base (2)") for name in (*houses.columns.drop("price"), "share")]
    added = ["prediction", "reason_1", "reason_2", "effect_base", *(f"effect_{name}" for name in features)]
    assert list(scored) == [*rows, *added]
    np.testing.assert_allclose(total(scored), scored["prediction"])
    largest = scored[added[4:]].abs().idxmax(axis=1).str.removeprefix("effect_")
    assert list(scored["reason_1"].str.split().str[0]) == list(largest.str.split().str[0])


def test_the_command_streams_with_progress_and_leaves_an_unread_row_blank(bundle, houses, tmp_path, monkeypatch):
    rows = houses.head(30).astype({"age": object})
    rows.loc[25, "age"] = "ancient"
    rows.to_csv(tmp_path / "new.csv", index=False)
    arguments = [str(bundle), str(tmp_path / "new.csv"), "--out", str(tmp_path / "whole.csv")]
    assert main(["predict", *arguments, "--explain", "--reasons", "1"]) == 0
    whole, said = pd.read_csv(tmp_path / "whole.csv"), []
    assert whole.loc[25, "prediction":].dropna().index.tolist() == ["problem"]
    np.testing.assert_allclose(total(whole), whole["prediction"])

    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)
    model, out = Shipped.from_folder(bundle), tmp_path / "pieces.csv"
    score_path(model, tmp_path / "new.csv", out, None, Extras(True, 1), lambda share, doing: said.append(doing))
    pd.testing.assert_frame_equal(pd.read_csv(out), whole)
    assert any(doing.startswith("After row") and doing.endswith("rows explained") for doing in said)


@pytest.mark.parametrize("count", [-1, 1.5, 10**9])
def test_an_odd_number_of_reasons_is_refused(bundle, houses, count):
    with pytest.raises(foldwise.FoldwiseError, match="number of reasons"):
        foldwise.load(bundle).predict(houses, reasons=count)


def test_a_bundle_without_a_model_has_nothing_to_explain(houses, tmp_path):
    bundle_of(read(houses), recipe(steps=[step("scale")])).write(tmp_path)
    with pytest.raises(foldwise.FoldwiseError, match="no model"):
        foldwise.load(tmp_path).predict(houses, explain=True)


def test_the_form_starts_at_a_scored_row_and_follows_an_edit(bundle, houses):
    model = Shipped.from_folder(bundle)
    scored = score_source(model, Source("new.csv", houses.head(5).to_csv(index=False).encode()))
    first = Start.at("row 4", scored.typed, 3).row_for(model.schema)
    same = answer_to(model, first, None)
    assert same.number == scored.frame["prediction"][3]
    pd.testing.assert_frame_equal(same.effects.effects, why(model, scored.typed, 3).effects)

    edited = answer_to(model, first | {"living_area": 9000.0}, first)
    expected = model.pipeline.predict(houses.iloc[[3]].assign(living_area=9000)).item()
    assert edited.change == expected - same.number != 0
    assert edited.effects.answers == pytest.approx([expected])
    assert "far outside its training range" in edited.doubts[0]


def test_the_form_starts_at_each_numbers_median():
    for values in ([0] * 55 + list(range(1, 46)), [1] * 20 + [2] * 20 + [3] * 15 + [4] * 30 + [5] * 15, range(101)):
        column = pd.Series([*values, *[np.nan] * 20], dtype=float)
        assert ColumnSchema(kind="numeric").describing(column).typical == column.median()


def test_rows_with_a_history_are_explained_among_their_neighbours(tmp_path):
    rows = raw_example("diabetes").head(60)
    rows["bmi"] = rows.bmi.mask(rows.index % 4 == 1)
    lag = step("lag", column="bp")
    made = recipe(target="progression", table=[lag], steps=[step("interpolate", ["bmi"])], cv={"folds": 2})
    model = bundle_of(read(rows), made).shipped
    scored = score_source(model, Source("new.csv", rows.to_csv(index=False).encode()), extras=Extras(explain=True))
    np.testing.assert_allclose(total(scored.frame), scored.frame["prediction"])
    np.testing.assert_allclose(why(model, scored.typed, 5).effects.iloc[0], scored.effects.effects.iloc[5], atol=1e-9)


@pytest.mark.parametrize("name", ["penguins", "diabetes", "coupons"])
def test_a_released_bundle_explains_its_answers(name):
    folder = RELEASED / name / "bundle"
    rows = raw_example(name).dropna(subset=["Coupon_id"] if name == "coupons" else []).head(3)
    scored = foldwise.load(folder).predict(rows, explain=True)
    target = json.loads((folder / "columns.json").read_bytes())["target"]
    if not target["names"]:
        expected = scored["prediction"]
    elif len(target["names"]) == 2:
        expected = scored.filter(regex="^probability_").iloc[:, target["positive"]]
    else:
        expected = scored.filter(regex="^probability_").max(axis=1)
    np.testing.assert_allclose(total(scored), expected)
    assert (scored.filter(regex="^effect_") != 0).any().sum() > 3


def test_the_charts_show_the_sum_and_keep_text_as_text():
    rows = raw_example("breast_cancer").rename(columns={"worst area": "<b>$x$"})
    model = bundle_of(read(rows), recipe(target="diagnosis", steps=[step("scale")], cv={"folds": 2})).shipped
    found = score_source(model, Source("n.csv", rows.head(9).to_csv(index=False).encode()), extras=Extras(True))
    chart, answer = waterfall(found.effects, "row 1"), found.frame["probability_M"][0]
    bars = chart.figure.data[1]
    assert len(bars.x) == 11
    assert bars.base[-1] + bars.x[-1] == pytest.approx(answer) == chart.numbers["effect"].sum()
    overall = summary(found.effects)
    sizes = pd.read_csv(io.StringIO(found.frame.to_csv())).filter(regex="^effect_(?!base)").abs().mean()
    assert overall.numbers["mean size of effect"].tolist() == pytest.approx(sorted(sizes, reverse=True))
    for each in (chart, overall):
        assert any("&lt;b&gt;&#36;x" in label for label in each.figure.layout.yaxis.ticktext)
        assert harmless(each.figure.to_json())


def test_the_report_explains_made_up_rows_beside_dates_interpolation_weights_and_a_log_target(houses):
    steps, roles = [step("interpolate", ["plot_area"], order_by="sold")], {"base": "weight", "notes": "ignore"}
    dataset, made = prepared(
        read(houses), target="price", target_transform="log", steps=steps, roles=roles, cv={"folds": 2}
    )
    bundle = deliver(dataset, made).bundle
    assert "Over 32 made-up typical rows, the answer is moved most by" in bundle.files["report.html"].decode()
    rows = Source("new.csv", houses.head(9).drop(columns="base").to_csv(index=False).encode())
    scored = score_source(bundle.shipped, rows, extras=Extras(True, 1, 0.8)).frame
    np.testing.assert_allclose(total(scored), scored["prediction"])
    assert scored["prediction"].between(scored["lower"], scored["upper"], inclusive="neither").all()
