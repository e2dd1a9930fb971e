import html
import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import foldwise
from core.examples import EXAMPLES
from foldwise import FoldwiseError
from foldwise.cli import main
from tests.support import ROOT, raw_example

QUICK = {"cv": {"folds": 2}}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("penguins.csv").write_bytes(EXAMPLES["penguins"].content())


@pytest.fixture(scope="module")
def model():
    return foldwise.fit(raw_example("penguins"), "species", recipe=QUICK | {"steps": [{"kind": "scale"}]}, verify=False)


def test_the_docs_examples_run(monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(blocks), names := {})
    assert re.fullmatch(r"Foldwise at http://127\.0\.0\.1:\d+ \(ended\)", repr(names["running"]))


def test_every_public_name_is_documented():
    assert dir(foldwise) == sorted(foldwise.__all__)
    assert [name for name in foldwise.__all__ if not getattr(foldwise, name).__doc__] == []


def test_python_and_the_command_give_the_same_bundle_and_answers():
    foldwise.fit("penguins.csv", target="species", verify=False).save("ours")
    assert main(["fit", "penguins.csv", "--target", "species", "--out", "theirs", "--no-verify"]) == 0
    for name in ("recipe.json", "metrics.json", "columns.json", "train.py", "README.md"):
        assert Path("ours", name).read_bytes() == Path("theirs", name).read_bytes()
    assert main(["predict", "ours", "penguins.csv", "--out", "scored.csv"]) == 0
    scored = foldwise.load("theirs").predict(Path("penguins.csv"))
    assert scored.to_csv(index=False, lineterminator="\n") == Path("scored.csv").read_text(encoding="utf-8")


def test_a_frame_fits_as_the_library_does():
    rows = raw_example("diabetes").drop(columns="sex")
    X, y = rows.drop(columns="progression"), rows["progression"]
    model = foldwise.fit(rows, "progression", recipe=QUICK | {"model": {"kind": "ridge"}}, verify=False)
    expected = Ridge().fit(X, y).predict(X)
    assert model.predict(X)["prediction"].to_numpy() == pytest.approx(expected)
    assert model.pipeline.predict(X) == pytest.approx(expected)


def test_a_loaded_model_is_the_saved_one(model):
    model.save("one")
    foldwise.load("one").save("two")
    again = foldwise.load("two")
    assert again.metrics == model.metrics == json.loads(Path("one/metrics.json").read_bytes())
    assert (again.recipe, again.findings, repr(again)) == (model.recipe, model.findings, repr(model))
    Path("two/README.md").write_text("mine")
    with pytest.raises(FoldwiseError, match=r"would overwrite “README\.md”"):
        model.save("two")


@pytest.mark.parametrize("pickled", sorted((ROOT / "tests/storage").glob("released-*/**/pipeline.pkl")))
def test_a_released_bundle_has_a_summary(pickled):
    model = foldwise.load(pickled.parent)
    assert repr(model).startswith("Foldwise model\n")
    assert model.recipe.target is None or model.recipe.target in repr(model)


@pytest.mark.filterwarnings("ignore:“tags”")
def test_a_tilde_is_the_home_folder(model, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    raw_example("penguins").head(3).to_csv(home / "new.csv", index=False)
    model.save("~/bundle")
    assert (home / "bundle" / "pipeline.pkl").is_file()
    assert list(foldwise.load("~/bundle").predict("~/new.csv")["prediction"]) == ["Adelie"] * 3


def test_a_frame_keeps_its_index_and_types_and_is_not_changed(model):
    rows = raw_example("penguins").sample(40, random_state=0).assign(prediction=1, tags=[["a"]] * 40)
    rows.index = pd.Index(list("ab") * 20, name="batch")
    before = rows.copy()
    scored = model.predict(rows)
    pd.testing.assert_frame_equal(rows, before)
    pd.testing.assert_frame_equal(scored.iloc[:, :10], before.rename(columns={"prediction": "prediction (2)"}))
    assert list(scored["prediction"]) == list(model.pipeline.predict(rows))


def test_answers_stay_with_their_rows_when_one_is_left_out_or_cannot_be_read(model):
    rows = raw_example("penguins").iloc[[0, 1, 200, 300]].astype(object)
    rows.loc[1, "body_mass_g"] = "heavy"
    rows = pd.concat([rows[:2], pd.DataFrame([rows.columns], ["header"], rows.columns), rows[2:]])
    with pytest.warns(UserWarning, match="Left out the header again|could not be read") as raised:
        scored = model.predict(rows)
    assert len(raised) >= 2 and {each.filename for each in raised} == {__file__}
    assert scored["prediction"].dropna().to_dict() == {0: "Adelie", 200: "Gentoo", 300: "Chinstrap"}
    assert "“heavy” in “body_mass_g”" in scored.loc[1, "problem"]


def test_every_type_of_column_is_read():
    frame = pd.DataFrame(
        {
            0: np.float32([0.5, 1.5, np.nan, 4]),
            "count": pd.array([1, None, 30, 4], "Int64"),
            "mixed": [1, "2.5", None, 7],
            "month": pd.period_range("2024-01", periods=4, freq="M").astype("category"),
            "band": pd.cut([1, 5, 5, 9], [0, 4, 10]),
            "rare": pd.arrays.SparseArray([0.0, 0, 2.5, 7]),
            "day": pd.to_datetime(["2024-03-01", None, "2024-03-05", "2024-04-01"]),
            "wait": pd.to_timedelta([1, 2, 3, 5], unit="min"),
        }
    ).set_axis(pd.Index([7.5, 3, 9, 1], name="depth"))
    found = foldwise.read(pd.concat([frame, frame["count"]], axis=1)).frame
    numbers = {"0": [0.5, 1.5, np.nan, 4], "count": [1, np.nan, 30, 4], "mixed": [1, 2.5, np.nan, 7]}
    numbers |= {"rare": [0, 0, 2.5, 7], "wait": [60, 120, 180, 300], "depth": [7.5, 3, 9, 1]}
    pd.testing.assert_frame_equal(found[list(numbers)], pd.DataFrame(numbers, dtype=float))
    assert found["count.1"].equals(found["count"])
    assert list(found["band"]) == ["(0, 4]", "(4, 10]", "(4, 10]", "(4, 10]"]
    assert str(found["month"][1]).startswith("2024-02")
    assert found["day"].equals(frame["day"].reset_index(drop=True).astype(found["day"].dtype))


def test_a_recipes_options_apply_to_reading():
    Path("two.csv").write_text("day,n\n03/04/2024,1\n05/04/2024,2\n")
    assert "day" in repr(foldwise.read("two.csv")).partition("Note")[2]
    months = {
        order: foldwise.read("two.csv", {"read": {"date_order": order}}).frame["day"][0].month
        for order in ("day", "month")
    }
    assert months == {"day": 4, "month": 3}


def test_a_leak_gives_a_warning_and_a_clean_table_none():
    rows = raw_example("penguins").dropna()
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert foldwise.fit(rows, "sex", verify=False).findings == []
    with pytest.warns(UserWarning, match="“hint”"):
        model = foldwise.fit(rows.assign(hint=rows["sex"].str[0]), "sex", verify=False)
    assert (model.findings[0]["kind"], model.findings[0]["columns"]) == ("target_leak", ["hint"])
    assert model.findings[0]["message"] in repr(model)


def test_the_summary_gives_the_scores_and_keeps_text_as_text(model):
    score = model.metrics["cv"]["accuracy"]
    assert f"{score['mean']:.3f} ± {score['std']:.3f} over 2 folds" in repr(model)
    assert "Scale" in repr(model) and "Logistic regression" in repr(model)
    name = "<img src=x>"
    odd = foldwise.fit(raw_example("wine").rename(columns={"cultivar": name}), name, recipe=QUICK, verify=False)
    assert html.escape(name) in odd._repr_html_() and "<img" not in odd._repr_html_()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: foldwise.fit("penguins.csv"), "Give a target"),
        (lambda: foldwise.fit("penguins.csv", "colour"), "no column called “colour”"),
        (lambda: foldwise.fit("penguins.csv", "sex", recipe={"target": "species"}), "target is “species”"),
        (lambda: foldwise.fit("penguins.csv", recipe={"modle": {}}), "modle"),
        (lambda: foldwise.Recipe().but(task="ranking"), "“task” is not valid"),
        (lambda: foldwise.fit("penguins.csv", recipe=3), "not int"),
        (lambda: foldwise.fit("penguins.csv", "sex", rows="some"), "rows must be"),
        (lambda: foldwise.read("absent.csv"), "Cannot open “absent.csv”"),
        (lambda: foldwise.read(np.zeros((3, 3))), "not ndarray"),
        (lambda: foldwise.read(pd.DataFrame({"a": []})), "is empty"),
        (lambda: foldwise.read(pd.DataFrame({("a", "b"): [1]})), "several levels"),
        (lambda: foldwise.load("absent"), "Name a bundle's folder"),
        (lambda: foldwise.load(None), "Give a path"),
        (lambda: foldwise.fit("penguins.csv", pd.Series(["a", "b"])), "name of one of the data's columns"),
        (lambda: foldwise.app(port=0), "from 1 to 65535"),
        (lambda: foldwise.app(port="8501"), "from 1 to 65535"),
    ],
)
def test_a_mistake_names_its_cause(call, cause):
    with pytest.raises(FoldwiseError, match=cause):
        call()
