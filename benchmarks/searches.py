"""Grid searches against GridSearchCV on the same cores: `python -m benchmarks.searches`."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from benchmarks.timing import report, side_by_side
from core.jobs.pool import cores
from core.pipeline.dataset import dataset_of
from core.recipe.recipe import Recipe
from core.table.read import read_table
from core.table.source import Source
from core.tuning.search import search

ROWS = 50_000


def table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(rows, 12)).round(4)).add_prefix("x")
    levels = {"few": 4, "some": 8, "more": 12, "shop": 2000, "town": 500}
    codes = {name: random.integers(count, size=rows) for name, count in levels.items()}
    signal = numbers.iloc[:, :4].sum(axis=1) + sum(
        random.normal(0, 0.5, levels[name])[each] for name, each in codes.items()
    )
    words = {name: [f"level {code}" for code in each] for name, each in codes.items()}
    return numbers.mask(random.random(numbers.shape) < 0.05).assign(
        **words, y=(signal + random.logistic(size=rows) > 0).astype(int)
    )


def against(
    what: str, frame: pd.DataFrame, fields: dict[str, Any], pipeline: Any, grid: dict[str, list[Any]], target: float
) -> None:
    from sklearn.model_selection import GridSearchCV, StratifiedKFold

    space = {f"model.{name}": values for name, values in grid.items()}
    recipe = Recipe.from_data({"version": 1, "target": "y", "search": {"metric": "roc_auc", "space": space}, **fields})
    dataset = dataset_of(read_table(Source("table.csv", frame.to_csv(index=False).encode())), recipe)
    X, y, folds = (
        frame.drop(columns="y").iloc[dataset.train],
        frame["y"].iloc[dataset.train],
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    named = {f"{pipeline.steps[-1][0]}__{name}": values for name, values in grid.items()}
    theirs, ours = GridSearchCV(pipeline, named, scoring="roc_auc", cv=folds, n_jobs=cores(), refit=False), []
    # With these settings both use the same warm processes. Otherwise each turn would restart them.
    with parallel_config(max_nbytes=None):
        times = side_by_side(lambda: ours.append(search(dataset, recipe)), lambda: theirs.fit(X, y), rounds=2)
    report(what, times, target)
    expected = np.column_stack([theirs.cv_results_[f"split{fold}_test_score"] for fold in range(5)])
    scores = [trial.scores["roc_auc"].folds for trial in ours[-1].finalists]
    print(f"  largest difference in a fold's score: {np.abs(scores - expected).max():.1e}", flush=True)


def main() -> None:
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

    frame, numbers, few, many = table(ROWS), [f"x{i}" for i in range(12)], ["few", "some", "more"], ["shop", "town"]
    steps = [
        {"kind": "impute"},
        {"kind": "one_hot", "columns": few},
        {"kind": "target_encode", "columns": many},
        {"kind": "scale"},
    ]
    prepare = make_column_transformer(
        (TargetEncoder(cv=StratifiedKFold(5, shuffle=True, random_state=0)), many),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), few),
        (SimpleImputer(), numbers),
    )
    logistic = make_pipeline(prepare, StandardScaler(), LogisticRegression(max_iter=1000))
    against(
        "12 logistic candidates, against GridSearchCV",
        frame,
        {"steps": steps},
        logistic,
        {"C": np.geomspace(1e-3, 100, 12).tolist()},
        2.5,
    )

    grid = {"max_depth": list(range(3, 14, 2)), "n_estimators": list(range(10, 71, 10))}
    forest, rows = make_pipeline(RandomForestClassifier(random_state=0)), frame[[*numbers, "y"]].fillna(0).head(5000)
    against("The forest grid, against GridSearchCV", rows, {"model": {"kind": "forest"}}, forest, grid, 3)


if __name__ == "__main__":
    main()
