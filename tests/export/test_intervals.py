"""A bundle's intervals and sets: as the app judged them, as its README computes them, and never from another fit."""

import json
import shutil
from contextlib import chdir
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.export.bundle import Contents, build_bundle
from core.export.deliver import deliver
from core.export.front import around_features
from core.export.output.manifest import INTERVALS, MANIFEST, Manifest
from core.export.scoring.bounds import bounds, check_interval
from core.export.shipped import Shipped, answers
from tests.support import ROOT, prepared, read, run_without_foldwise

random = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "x": random.uniform(size=1500).round(3),
        "prediction": random.uniform(size=1500).round(3),
        "flag": random.choice([True, False], 1500),
        "code": random.choice(np.array(["01", "2", "é", None]), 1500),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.permutation(1500), "D"),
    }
)
_NOISE = np.exp(ROWS["x"] * 2 + ROWS["prediction"] + ROWS["flag"] + ROWS["code"].isna() + (ROWS["code"] == "01"))
_NOISE *= np.exp(ROWS["day"].rank(pct=True) * 1.5)
ROWS["y"] = (900 + 90 * ROWS["x"] + _NOISE * random.normal(size=1500)).round(2)
ROWS.loc[::9, "prediction"] = np.nan
LABELS = np.array(["a | b", "a", "c|d"])
CASES = {
    "number": ({}, ROWS),
    "after table steps": (
        {
            "table": [{"kind": "formula", "params": {"name": "z", "expression": "[x] * 2"}}],
            "roles": {"x": "ignore", "day": "time"},
        },
        ROWS,
    ),
    "on a log scale": ({"target_transform": "log"}, ROWS),
    "often zero": ({}, ROWS.assign(y=(ROWS["y"] - 900 - 90 * ROWS["x"]).clip(0))),
    "probabilities": ({}, ROWS[["x"]].assign(y=LABELS[pd.qcut(ROWS["y"], 3, labels=False)])),
    "threshold": ({"model": {"kind": "logistic", "threshold": 0.2}}, ROWS[["x"]].assign(y=ROWS["y"] > 945)),
    "decision scores": ({"model": {"kind": "ridge"}}, ROWS[["x"]].assign(y=(ROWS["y"] > 945) * 7)),
}


@cache
def built(case):
    fields, rows = CASES[case]
    dataset, made = prepared(read(rows), target="y", cv={"folds": 3}, **fields)
    return dataset, build_bundle(dataset, made, contents=Contents("train"))


def bounds_of(model, rows, level=0.9):
    features = Pipeline(around_features(model.pipeline)[0]).transform(rows)
    return bounds(model, features, answers(model.pipeline, model.schema, rows)[1].set_axis(rows.index), level)


def sets_of(found):
    return [{each.replace("a/b", "a | b") for each in text.split(" | ")} for text in found]


@pytest.mark.parametrize("case", CASES)
def test_the_bundle_and_its_readme_give_the_bounds_that_the_app_judged(case, tmp_path):
    dataset, bundle = built(case)
    bundle.write(tmp_path)
    CASES[case][1].to_csv(tmp_path / "t.csv", index=False)
    lines, names = (tmp_path / "README.md").read_text("utf-8").splitlines(), {}
    script = "\n".join(line[4:] for line in lines if line.startswith("    ") and "pip install" not in line)
    with chdir(tmp_path):
        exec(script, names)
    judged, model = bundle.sureness.judged(dataset, 0.9, on_test=True), Shipped.from_folder(tmp_path)
    rows = judged.predictions.rows
    found = bounds_of(model, names["rows"].iloc[rows])
    assert list(found.index) == list(rows)
    if dataset.target.classes:
        np.testing.assert_array_equal(names["possible"].iloc[rows], judged.bounds)
        expected = [set(map(str, names["possible"].columns[each])) for each in judged.bounds]
        assert sets_of(found["possible"].str.replace('"a | b"', "a/b")) == expected and judged.overall.size > 1
    else:
        assert model.calibration.width.prediction if case == "often zero" else model.calibration.width.columns[3:]
        assert bool(model.calibration.from_zero) == (case == "often zero")
        np.testing.assert_allclose(found[["lower", "upper"]], judged.bounds, atol=1e-6)
        np.testing.assert_allclose(np.column_stack([names["lower"], names["upper"]])[rows], judged.bounds, atol=1e-6)
    assert json.loads(bundle.files["metrics.json"])["intervals"]["test"]["coverage"] == judged.covered.mean()
    if case == "number":
        assert float(run_without_foldwise(f"{script}\nprint(upper[0])", tmp_path)) == names["upper"][0]


def test_the_likeliest_class_comes_first_and_no_rows_give_no_sets():
    model = built("probabilities")[1].shipped
    rows = pd.DataFrame({"x": [0.2, 0.8]})
    assert list(bounds_of(model, rows, 0.999)["possible"]) == ['"a | b" | a | c|d', 'c|d | a | "a | b"']
    assert bounds(model, rows[:0], answers(model.pipeline, model.schema, rows)[1][:0], 0.9).shape == (0, 1)


def test_an_unseen_level_gets_a_middling_width_and_a_gap_its_own():
    rows = ROWS.iloc[[1] * 4].assign(code=["2", "new", "01", None])
    found = bounds_of(built("number")[1].shipped, rows)
    quiet, unseen, noisy, gap = found["upper"] - found["lower"]
    assert quiet < unseen < noisy and gap == pytest.approx(np.e * quiet, rel=0.25)


@pytest.mark.parametrize(
    ("level", "said"),
    [(90, "write 0.9"), (1, "between"), (0, "between"), (np.nan, "between"), ("0.9", "number"), (0.9999, "0.9983")],
)
def test_a_level_that_cannot_be_had_is_refused(level, said):
    with pytest.raises(FoldwiseError, match=said):
        check_interval(built("number")[1].shipped, level)


def test_a_bundle_without_a_model_has_none_and_leaves_none_of_an_earlier_fit(tmp_path):
    built("number")[1].write(tmp_path)
    build_bundle(*prepared(read(ROWS[:40]), target="y"), contents=Contents(model=False)).write(tmp_path)
    assert not (tmp_path / INTERVALS).exists()
    with pytest.raises(FoldwiseError, match="no model"):
        check_interval(Shipped.from_folder(tmp_path), 0.9)


@pytest.mark.parametrize("fault", ["foreign", "absent", "unlisted", "no manifest", "invalid"])
def test_a_file_that_is_not_this_fits_is_never_used_and_stops_no_plain_prediction(fault, tmp_path):
    bundle = built("number")[1]
    bundle.write(tmp_path)
    path, manifest = tmp_path / INTERVALS, tmp_path / MANIFEST
    if fault == "foreign":
        path.write_bytes(built("after table steps")[1].files[INTERVALS])
    elif fault == "unlisted":  # as after a fit by an earlier Foldwise
        manifest.write_bytes(Manifest.of({k: v for k, v in bundle.files.items() if k != INTERVALS}).to_bytes())
    elif fault == "invalid":
        path.write_bytes(b'{"rows": 9, "shares": [0.5], "scores": []}')
        manifest.write_bytes(Manifest.of(bundle.files | {INTERVALS: path.read_bytes()}).to_bytes())
    else:
        (path if fault == "absent" else manifest).unlink()
    model = Shipped.from_folder(tmp_path)
    assert len(model.pipeline.predict(ROWS[:3])) == 3
    said = "has no intervals" if fault in ("unlisted", "no manifest") else r"intervals\.json” is damaged"
    with pytest.raises(FoldwiseError, match=said):
        check_interval(model, 0.9)


def test_a_released_bundle_says_how_to_get_intervals(tmp_path):
    pickles = sorted((ROOT / "tests" / "storage").glob("released-*/**/pipeline.pkl"))
    shutil.copytree(pickles[0].parent, tmp_path / "b")
    with chdir(tmp_path), pytest.raises(FoldwiseError, match=r"foldwise fit FILE --recipe b.recipe\.json --out DIR"):
        check_interval(Shipped.from_folder(tmp_path.joinpath("b").relative_to(tmp_path)), 0.9)


@pytest.mark.parametrize(("rows", "said"), [(100, "of 20 test rows"), (12, "They allow 80% at most")])
def test_the_report_gives_the_coverage_or_the_reason_for_none(rows, said):
    files = deliver(*prepared(read(ROWS[["x", "y"]][:rows]), target="y", cv={"folds": 3})).bundle.files
    assert said in files["report.html"].decode().split("<h2>How sure</h2>")[1]
    assert (json.loads(files["metrics.json"])["intervals"]["cv"] is None) == (rows == 12)
