"""Under a weight role the app, the pickle and train.py agree, and the README refits with the weights."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.evaluation.evaluate import evaluate
from core.export.script.train import train_script
from core.pipeline.dataset import dataset_of
from tests.export.test_script import ROWS as UNWEIGHTED
from tests.export.test_script import assert_all_agree, run_script
from tests.support import bundle_of, pipeline_of, read, recipe, step

ROWS = UNWEIGHTED.drop(columns=["paid", "remark"]).assign(share=lambda rows: (rows.index % 11) ** 2 / 40)
TABLE = read(ROWS)


def weighted(target, roles=(), **fields):
    unused = dict.fromkeys({"amount", "label", "big", "day", "shop"} - {target}, "ignore")
    return recipe(target=target, roles=unused | {"share": "weight"} | dict(roles), **{"cv": {"folds": 2}, **fields})


CASES = {
    "a formula gives the weights": weighted(
        "amount",
        {"share": "ignore", "double": "weight"},
        table=[step("formula", name="double", expression="[share] * 2")],
        steps=[step("impute", strategy="most_frequent"), step("drop_outliers"), step("scale"), step("select_l1", C=3)],
        cv={"scheme": "bootstrap", "rounds": 2},
    ),
    "groups are calibrated and rebalanced": weighted(
        "big",
        {"shop": "group"},
        steps=[step("target_encode"), step("oversample")],
        model={"kind": "ridge", "calibration": "sigmoid", "threshold": 0.4},
    ),
    "the weight is a feature, in time": weighted(
        "label",
        {"day": "time"},
        also_features=["share"],
        steps=[step("undersample"), step("bin", ["size"]), step("one_hot", max_categories=3)],
        model={"kind": "tree"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_they_agree_where(case, tmp_path, monkeypatch):
    bundle = assert_all_agree(TABLE, ROWS, CASES[case], tmp_path, monkeypatch)
    assert ("share" in bundle.columns) == bool(CASES[case].also_features)
    refit, y = readme_refit(bundle), ROWS[CASES[case].target]
    one, other = (refit(pipeline_of(bundle), ROWS, y, each).predict(ROWS) for each in (ROWS["share"], ROWS["age"]))
    assert (one != other).any()


@pytest.mark.parametrize("metric", ["poisson_deviance", "gamma_deviance", "tweedie_deviance", "quantile_loss"])
def test_the_script_prints_the_headline_loss(metric, tmp_path, monkeypatch):
    rows = ROWS[["age", "amount", "share"]].assign(amount=ROWS["amount"].abs() + 1)
    made = recipe(target="amount", roles={"share": "weight"} if "t" in metric else {}, metric=metric, cv={"folds": 2})
    dataset = dataset_of(read(rows), made)
    found, _ = run_script(train_script(dataset, made), rows, tmp_path, monkeypatch)
    assert list(found["cv"][metric]) == pytest.approx(evaluate(dataset, made).cv(metric).folds)


def test_the_script_refuses_a_file_with_a_negative_weight(tmp_path, monkeypatch, capsys):
    made = weighted("amount")
    with pytest.raises(SystemExit):
        run_script(train_script(dataset_of(TABLE, made), made), ROWS.assign(share=-1), tmp_path, monkeypatch)
    assert "The weight 'share' is missing, infinite or negative" in capsys.readouterr().err


def readme_refit(bundle):
    section, names = bundle.files["README.md"].decode().split("## Fitting it again")[1].split("\n## ")[0], {}
    exec("\n".join(line[4:] for line in section.splitlines() if line.startswith("    ")), names)
    return names["refit"]


def test_the_readme_refits_with_the_weights():
    rows = ROWS[["age", "size", "amount", "share"]].dropna()
    made = recipe(target="amount", roles={"share": "weight"}, steps=[step("scale")], model={"kind": "ridge"})
    bundle, X, y, weights = bundle_of(read(rows), made), rows[["age", "size"]], rows["amount"], rows["share"][::-1]
    direct = make_pipeline(StandardScaler(), Ridge())
    direct.fit(X, y, standardscaler__sample_weight=weights, ridge__sample_weight=weights)
    np.testing.assert_allclose(readme_refit(bundle)(pipeline_of(bundle), X, y, weights).predict(X), direct.predict(X))
