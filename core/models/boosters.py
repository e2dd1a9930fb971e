"""LightGBM, XGBoost and CatBoost, from the extra `boosters`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.models._base import ModelEntry
from core.models.trees import LEARNING_RATE
from core.recipe.entry import Extra
from core.recipe.params import SEED, Number, Params
from core.recipe.recipe import Task

_ROUNDS = Number("n_estimators", "Rounds", 100, 1, 10_000, whole=True, sweep=(10, 25, 50, 100, 200))
_DEPTH = Number("max_depth", "Depth", 6, 1, 12, whole=True, sweep=(1, 2, 4, 6, 8))
_PENALTY = Number("reg_lambda", "L2 penalty", 1.0, 0, advanced=True)
_COLUMNS = Number("colsample_bynode", "Share of columns at a split", 1.0, 0.01, 1, advanced=True)
_ROWS = Number("subsample", "Share of rows in a round", 1.0, 0.1, 1, advanced=True)


def _seeded(params: Params, seed: int) -> Params:
    """The libraries take a signed 32-bit seed."""
    return params | {"random_state": (seed if params["random_state"] is None else params["random_state"]) % 2**31}


def _on_positions(booster: Any, task: Task) -> Pipeline:
    """They refuse some characters in a column's name, and some labels. A vote of one numbers the classes."""
    booster = VotingClassifier([("booster", booster)], voting="soft") if task == "classification" else booster
    return Pipeline([("numbers", FunctionTransformer(np.array, kw_args={"dtype": "float64"})), ("boost", booster)])


def _lightgbm(params: Params, task: Task, seed: int) -> Pipeline:
    from lightgbm import LGBMClassifier, LGBMRegressor

    kind = LGBMClassifier if task == "classification" else LGBMRegressor
    steady: Params = {"deterministic": True, "force_col_wise": True, "n_jobs": 0}  # 0 is as many as OpenMP allows
    return _on_positions(kind(**_seeded(params, seed), **steady, subsample_freq=1, verbose=-1), task)


def _xgboost(params: Params, task: Task, seed: int) -> Pipeline:
    from xgboost import XGBClassifier, XGBRegressor

    return _on_positions((XGBClassifier if task == "classification" else XGBRegressor)(**_seeded(params, seed)), task)


def _catboost(params: Params, task: Task, seed: int) -> Pipeline:
    from catboost import CatBoostClassifier, CatBoostRegressor

    kind = CatBoostClassifier if task == "classification" else CatBoostRegressor
    return _on_positions(kind(**_seeded(params, seed), thread_count=1, verbose=0, allow_writing_files=False), task)


def _after_rounds(fitted: Pipeline, X: Any, rounds: Sequence[int]) -> Iterator[np.ndarray]:
    booster, X = getattr(fitted[-1], "estimators_", [fitted[-1]])[0], fitted[0].transform(X)
    answer, library = getattr(booster, "predict_proba", booster.predict), type(booster).__module__.split(".")[0]
    for count in rounds:
        upto: dict[str, Params] = {
            "lightgbm": {"num_iteration": count},
            "xgboost": {"iteration_range": (0, count)},
            "catboost": {"ntree_end": count, "thread_count": 1},
        }
        yield answer(X, **upto[library])


_COMMON: dict[str, Any] = {
    "estimators": {"classification": None, "regression": None},
    "takes_sparse": False,
    "takes_gaps": True,
    "splits_values": True,
    "rounds": "n_estimators",
    "after_rounds": _after_rounds,
}

ENTRIES = [
    ModelEntry(
        kind="lightgbm",
        label="LightGBM",
        help="Boosted trees that grow leaf by leaf, and the fastest of their kind.",
        params=(
            LEARNING_RATE,
            _ROUNDS,
            Number("num_leaves", "Leaves", 31, 2, 4096, whole=True, sweep=(2, 4, 8, 16, 31, 63)),
            Number("min_child_samples", "Fewest rows in a leaf", 20, 1, whole=True, advanced=True),
            _PENALTY,
            _COLUMNS,
            _ROWS,
            SEED,
        ),
        make=_lightgbm,
        extra=Extra("boosters", "lightgbm", "lightgbm"),
        searched=("learning_rate", "num_leaves"),
        restrained={"num_leaves": 4, "learning_rate": 0.05},
        **_COMMON,
    ),
    ModelEntry(
        kind="xgboost",
        label="XGBoost",
        help="Boosted trees that grow level by level.",
        params=(LEARNING_RATE, _ROUNDS, _DEPTH, _PENALTY, _COLUMNS, _ROWS, SEED),
        make=_xgboost,
        extra=Extra("boosters", "xgboost", "xgboost"),
        searched=("learning_rate", "max_depth"),
        restrained={"max_depth": 2, "learning_rate": 0.05},
        **_COMMON,
    ),
    ModelEntry(
        kind="catboost",
        label="CatBoost",
        help="Boosted trees that ask one question on each level, and so seldom overfit.",
        params=(
            replace(LEARNING_RATE, high=1),
            replace(_ROUNDS, default=300),
            _DEPTH,
            replace(_PENALTY, default=3.0),
            SEED,
        ),
        make=_catboost,
        extra=Extra("boosters", "catboost", "catboost"),
        searched=("learning_rate", "max_depth"),
        restrained={"max_depth": 3, "learning_rate": 0.05},
        **_COMMON,
    ),
]
