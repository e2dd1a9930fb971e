"""The awkward files in tests/inputs, against the answers in expected.json."""

import json

import pandas as pd
import pytest

from foldwise.cli import main
from tests.support import EXPECTED, INPUTS, assert_same_predictions
from tests.table.journey import Journey

READABLE = [name for name, case in EXPECTED.items() if "refuse" not in case]


def inspected(name, capsys):
    assert main(["inspect", str(INPUTS / name)]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", READABLE)
def test_profile(name, capsys):
    case, found = EXPECTED[name], inspected(name, capsys)
    columns = {column["name"]: column for column in found["columns"]}
    assert found["rows"] == case["rows"]
    assert (len(columns) if isinstance(case["columns"], int) else list(columns)) == case["columns"]
    for column, kinds in case.get("kinds", {}).items():
        assert columns[column]["kind"] in ([kinds] if isinstance(kinds, str) else kinds)
    for column, missing in case.get("missing", {}).items():
        assert columns[column]["missing"] == missing
    for column, mean in case.get("mean", {}).items():
        assert columns[column]["mean"] == pytest.approx(mean, abs=1e-6)
    for column, least in case.get("min", {}).items():
        assert columns[column]["min"].startswith(least)
    for column, values in case.get("values", {}).items():
        assert set(values) <= {text for text, _ in columns[column]["top"]}
    if "note_about" in case:
        assert any(case["note_about"] in note for note in found["notes"])


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - set(READABLE)))
def test_refusal(name, capsys):
    assert main(["inspect", str(INPUTS / name)]) == 2
    assert EXPECTED[name]["refuse"] in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("name", READABLE)
def test_the_app_the_pickle_its_scripts_and_streamed_scoring_agree(name, tmp_path, capsys):
    case, found = EXPECTED[name], inspected(name, capsys)
    target = case.get("target") or [c["name"] for c in found["columns"] if c["kind"] == "numeric"][-1]
    journey = Journey(tmp_path, name, (INPUTS / name).read_bytes(), target).assert_all_agree()
    assert len(journey.predictions) == case["rows"]
    for metric, least in case.get("cv_at_least", {}).items():
        assert journey.metrics["cv"][metric]["mean"] >= least
    if "classes" in case:
        assert len(journey.pipeline.classes_) == case["classes"]
    if other := case.get("same_predictions"):
        assert_same_predictions(journey.predictions, journey.scored((INPUTS / other).read_bytes())["prediction"])
        assert_same_predictions(journey.predictions, journey.pipeline.predict(pd.read_csv(INPUTS / other)))
