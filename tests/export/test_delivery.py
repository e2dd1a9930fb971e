import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.export.bundle import build_bundle
from core.export.deliver import deliver
from core.export.verify import Probe, verify
from core.workspace import Workspace
from foldwise.cli import main
from tests.support import prepared, read, recipe, step


def test_a_pickle_that_needs_foldwise_or_disagrees_is_not_offered():
    workspace = Workspace(EXAMPLES["wine"].source(), recipe(target="cultivar", model={"kind": "tree"}, cv={"folds": 2}))
    dataset, made, probe = workspace.dataset, workspace.recipe, Probe.of(workspace.cells, workspace.table)
    bundle = build_bundle(dataset, made)
    with pytest.raises(FoldwiseError, match=r"fails outside Foldwise.*core"):
        verify(pickle.dumps(made), bundle.fitted, dataset, made, probe)
    other = build_bundle(dataset, made.but(model={"kind": "tree", "params": {"max_depth": 1}}))
    with pytest.raises(FoldwiseError, match="answers otherwise"):
        verify(other.pickled(), bundle.fitted, dataset, made, probe)


def test_fit_runs_the_search_and_writes_every_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "churn.csv").write_bytes(EXAMPLES["churn"].content())
    search = {"metric": "roc_auc", "space": [{"model.max_depth": [1, 4]}]}
    made = recipe(
        target="left", model={"kind": "tree"}, cv={"folds": 2}, search=search, dismissed=["group_overlap:customer_id"]
    )
    (tmp_path / "r.json").write_text(made.to_json())
    assert main(["fit", "churn.csv", "--recipe", "r.json", "--out", "b", "--tables", "csv", "--verify"]) == 0
    assert "predicted 1,000 raw rows just as the app does" in capsys.readouterr().out

    metrics = json.loads((tmp_path / "b" / "metrics.json").read_bytes())
    assert (
        metrics["search"]["best_score"]
        == metrics["cv"]["roc_auc"]["mean"]
        == max(each["score"] for each in metrics["search"]["trials"])
    )
    assert (
        pickle.loads((tmp_path / "b" / "pipeline.pkl").read_bytes())[-1].max_depth
        == metrics["search"]["best_params"]["model.max_depth"]
    )
    assert [(each["kind"], each["columns"], each["dismissed"]) for each in metrics["findings"]] == [
        ("target_leak", ["exit_survey"], False),
        ("group_overlap", ["customer_id"], True),
    ]
    rows, answers, table = pd.read_csv("churn.csv"), pd.read_csv("b/out-of-fold.csv"), pd.read_csv("b/transformed.csv")
    assert list(answers["actual"]) == list(rows["left"][answers["row"] - 1])
    assert (answers["actual"] == answers["prediction"]).mean() == pytest.approx(
        metrics["cv"]["accuracy"]["mean"], abs=1e-3
    )
    assert list(table["row"][table["split"] == "training"]) == list(answers["row"])
    assert list(table["plan=basic"]) == list(rows["plan"] == "basic")
    assert "'monthly_fee': numeric" in (tmp_path / "b" / "README.md").read_text(encoding="utf-8")


def test_the_report_has_every_part_fetches_nothing_and_keeps_text_as_text():
    trap = "</script><img src=//example.invalid/x>"
    random = np.random.default_rng(0)
    table = read(
        pd.DataFrame({trap: random.choice([trap, "b"], 60), "x": random.normal(size=60), "y": [trap, "no"] * 30})
    )
    dataset, made = prepared(replace(table, name=trap), target="y", steps=[step("scale")], cv={"folds": 2})
    page = deliver(dataset, made).bundle.files["report.html"].decode()
    body = page[page.index("<body>") :]
    assert "<img" not in body
    assert "&lt;/script&gt;&lt;img" in body
    assert not re.search("<(script|link)[^>]* (src|href)=", body + page[: page.index("<script>")])
    assert body.count("Plotly.newPlot") == 10
    assert f"{dataset.table.frame['x'].mean():.4g}" in body  # what scaling learned
    assert body.count("<table>") >= 4
