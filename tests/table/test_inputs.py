"""The awkward files in tests/inputs, against the answers in expected.json."""

import json

import pandas as pd
import pytest

from foldwise.cli import main
from tests.support import EXPECTED, INPUTS, assert_same_predictions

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
        assert columns[column]["min"] == least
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
def test_fit_then_the_bundles_own_reading_call_agrees_with_predict(name, tmp_path, capsys, monkeypatch):
    found = inspected(name, capsys)
    target = EXPECTED[name].get("target") or [c["name"] for c in found["columns"] if c["kind"] == "numeric"][-1]
    (tmp_path / name).write_bytes((INPUTS / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    assert main(["fit", name, "--target", target, "--out", "."]) == 0
    assert main(["predict", ".", name, "--out", "scored.csv"]) == 0

    readme = (tmp_path / "README.md").read_text(encoding="utf-8").splitlines()
    script = {}
    exec("\n".join(line[4:] for line in readme if line.startswith("    ") and "pip install" not in line), script)
    assert len(script["predictions"]) == found["rows"]
    assert_same_predictions(script["predictions"], pd.read_csv("scored.csv")["prediction"])
