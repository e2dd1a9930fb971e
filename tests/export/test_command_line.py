import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest

from core.examples import EXAMPLES
from core.export.output.files import to_csv
from foldwise.cli import main
from tests.support import bundle_of, pipeline_of, raw_example, read, recipe, step


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "penguins.csv").write_bytes(EXAMPLES["penguins"].content())
    return tmp_path


def run(line):
    return main(line.split())


def test_fit_writes_the_bundle_and_its_recipe_gives_the_same_scores(folder):
    assert run("fit penguins.csv --target species --out one") == 0
    assert run("fit penguins.csv --recipe one/recipe.json --out two") == 0
    one, two = (json.loads((folder / name / "metrics.json").read_bytes()) for name in ("one", "two"))
    assert one == two
    assert one["cv"]["accuracy"]["mean"] == pytest.approx(np.mean(one["cv"]["accuracy"]["folds"]))
    assert one["test"]["accuracy"] > 0.95 > one["baseline"]["test"]["accuracy"]
    assert f"pandas=={pd.__version__}" in (folder / "one" / "requirements.txt").read_text().split()


@pytest.mark.parametrize(("model", "word"), [("logistic", "probability"), ("svm", "score")])
def test_predict_keeps_the_inputs_columns_and_adds_one_for_each_class(folder, model, word):
    (folder / "r.json").write_text(recipe(target="species", steps=[step("scale")], model={"kind": model}).to_json())
    assert run("fit penguins.csv --recipe r.json --out b") == 0
    rows = raw_example("penguins").drop(columns="species").assign(tag="007").iloc[:, ::-1]
    rows.to_csv("new.csv", sep=";", decimal=",", index=False)
    assert run("predict b new.csv --out scored.csv") == 0
    scored = pd.read_csv("scored.csv", dtype={"tag": str})
    added = [f"{word}_{name}" for name in ("Adelie", "Chinstrap", "Gentoo")]
    assert list(scored) == [*rows, "prediction", *added]
    assert set(scored["tag"]) == {"007"}
    pipeline = pickle.loads((folder / "b" / "pipeline.pkl").read_bytes())
    assert list(scored["prediction"]) == list(pipeline.predict(rows))
    np.testing.assert_allclose(
        scored[added], (pipeline.decision_function if model == "svm" else pipeline.predict_proba)(rows)
    )


def test_predict_reads_an_ambiguous_file_as_the_training_file_was_written(folder):
    days = pd.date_range("2024-01-01", periods=60, freq="5D")
    frame = pd.DataFrame(
        {"day": days.strftime("%m/%d/%Y"), "n": [f"{i},5" for i in range(60)], "y": days.month + np.arange(60.0)}
    )
    frame.to_csv("train.csv", index=False)
    (folder / "new.csv").write_text('day,n\n02/10/2024,"8,500"\n')
    (folder / "exact.json").write_text(recipe(target="y", model={"kind": "linear"}).to_json(), encoding="utf-8")
    assert run("fit train.csv --recipe exact.json --out b") == run("predict b new.csv --out scored.csv") == 0
    assert pd.read_csv("scored.csv")["prediction"][0] == pytest.approx(frame["y"][8])


def test_a_recipe_without_a_target_exports_the_preprocessing():
    table = read("x,c\n0,a\n5,b\n10,a\n")
    prepared = pipeline_of(bundle_of(table, recipe(steps=[step("scale", method="minmax")]))).transform(
        pd.DataFrame({"c": ["b"], "x": [5]})
    )
    assert prepared.iloc[0].to_dict() == {"x": 0.5, "c=a": 0, "c=b": 1}


def test_categories_survive_the_types_that_pandas_gives_one_row():
    codes = ["0047", "3", "0.90", "TRUE", "x"] * 4
    pipeline = pipeline_of(bundle_of(read(pd.DataFrame({"code": codes, "n": range(20)})), recipe()))
    for code, written in [*((code, code) for code in codes[:5]), ("3", "3.0")]:
        assert pipeline.transform(pd.read_csv(io.StringIO(f"code,n\n{written},1\n")))[f"code={code}"].tolist() == [1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect nowhere.csv", "nowhere.csv"),
        ("inspect .", "Cannot open"),
        ("fit penguins.csv --out b", "--target"),
        ("fit penguins.csv --target beak --out b", "“beak”"),
        ("fit penguins.csv --recipe penguins.csv --out b", "not valid JSON"),
        ("fit penguins.csv --target species --out penguins.csv", "Cannot write"),
        ("predict nowhere penguins.csv --out s.csv", "nowhere"),
        ("predict b penguins.csv --out penguins.csv", "overwritten"),
        ("predict b penguins.csv --out s.xlsx", ".xlsx"),
        ("--port 70000", "--port"),
        ("dance", "invalid choice"),
    ],
)
def test_a_mistake_exits_2_with_one_line(line, cause, capsys):
    assert run(line) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert cause in said


@pytest.mark.parametrize("model", ["tree", "forest"])
def test_fit_names_the_cell_that_is_too_large_for_a_tree(folder, model, capsys):
    (folder / "t.csv").write_text("z,x,y\n" + "".join(f"{n % 7},{-1e39 if n == 5 else n},{n}.5\n" for n in range(60)))
    (folder / "r.json").write_text(recipe(target="y", model={"kind": model}, cv={"folds": 2}).to_json())
    assert run("fit t.csv --recipe r.json --out b") == 2
    assert "“x” has -1e+39 in data row 6," in capsys.readouterr().err


def test_predict_names_a_missing_column_and_writes_nothing(folder, capsys):
    assert run("fit penguins.csv --target species --out b") == 0
    raw_example("penguins").drop(columns="island").to_csv("new.csv", index=False)
    assert run("predict b new.csv --out scored.csv") == 2
    assert "lacks “island”" in capsys.readouterr().err
    assert not (folder / "scored.csv").exists()


def test_formulas_stay_text_in_a_csv_and_negative_numbers_stay_numbers():
    frame = pd.DataFrame({"=name": ["=1+1", "@cmd", "+SUM(A1)", "-2+3", "-2.5", "plain", None], "n": -1.5})
    lines = to_csv(frame).decode().splitlines()
    assert [line.removesuffix(",-1.5") for line in lines] == [
        "'=name,n",
        "'=1+1",
        "'@cmd",
        "'+SUM(A1)",
        "'-2+3",
        "-2.5",
        "plain",
        "",
    ]
