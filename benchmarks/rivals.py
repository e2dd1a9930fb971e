"""AutoGluon or FLAML on one table. `benchmarks.autopilot` runs it with their own Python, so it imports nothing of ours.

python rivals.py autogluon|flaml FOLDER TARGET TASK SECONDS
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd


def autogluon(train: pd.DataFrame, test: pd.DataFrame, target: str, classes: int, seconds: int) -> Any:
    from autogluon.tabular import TabularPredictor

    problem, metric = {0: ("regression", "rmse"), 2: ("binary", "roc_auc")}.get(classes, ("multiclass", "log_loss"))
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(target, problem_type=problem, eval_metric=metric, path=folder, verbosity=2)
        model.fit(train, presets="best", time_limit=seconds, num_cpus=2)
        return model.predict_proba(test) if classes else model.predict(test).rename("prediction")


def flaml(train: pd.DataFrame, test: pd.DataFrame, target: str, classes: int, seconds: int) -> Any:
    from flaml import AutoML

    task, metric = "classification" if classes else "regression", {0: "rmse", 2: "roc_auc"}.get(classes, "log_loss")
    model = AutoML()
    model.fit(dataframe=train, label=target, task=task, metric=metric, time_budget=seconds, n_jobs=2, seed=0, verbose=0)
    if classes:
        return pd.DataFrame(model.predict_proba(test), columns=model.classes_)
    return pd.Series(model.predict(test), name="prediction")


if __name__ == "__main__":
    rival, folder, target, task, seconds = sys.argv[1:]
    train, test = (pd.read_csv(Path(folder, f"{part}.csv")) for part in ("train", "test"))
    classes = train[target].nunique() if task == "classification" else 0
    fit = {"autogluon": autogluon, "flaml": flaml}[rival]
    answers = fit(train, test.drop(columns=target), target, classes, int(seconds))
    answers.to_csv(Path(folder, f"{rival}.csv"), index=False)
