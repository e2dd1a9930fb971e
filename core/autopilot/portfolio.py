"""The candidates that every search opens with: cheap and likely winners first."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from core.autopilot import preparations as ways
from core.autopilot.course import Course
from core.autopilot.preparations import Steps
from core.autopilot.trial import Candidate
from core.evaluation.yardstick import yardstick_of
from core.models.catalog import MODELS, models_for
from core.pipeline.plan import DEFAULT_MOST_LEVELS, MOST_CODES
from core.pipeline.suiting import model_objection, transform_objection, transforms_for
from core.recipe.recipe import Member, Model, TargetTransform

_SKEWED, _WIDE = 1, 100
_OF_THE_EXTRA: dict[str, Any] = {"learning_rate": 0.04, "n_estimators": 600}


class _Listed(NamedTuple):
    preparation: str
    kind: str
    params: dict[str, Any]
    scale: TargetTransform | None = None


def opening(course: Course, steps: dict[str, Steps]) -> list[Candidate]:
    found = {}
    for way, kind, params, scale in (each for each in _listed(course, steps) if each.preparation in steps):
        member = Member(steps=steps[way], model=Model(kind=kind, sample=course.first_rows), target_transform=scale)
        if candidate := suiting(course, Candidate(way, member).with_params(**params)):
            found[candidate.member.model_dump_json()] = candidate
    return list(found.values())


def _listed(course: Course, steps: dict[str, Steps]) -> Iterator[_Listed]:
    """A line stays if it has earned weight in blends on real tables, other than those of the benchmark."""
    classes, levels = bool(course.judge.target.classes), course.dataset.schema.levels
    spread = sum(min(levels[name], DEFAULT_MOST_LEVELS) for name in course.types if name in levels)
    coded = ways.TARGET_CODES if ways.TARGET_CODES in steps else ways.RAW
    bounded = ways.SPLINES if ways.SPLINES in steps else ways.RANKS
    for_forests, rows = coded if spread > _WIDE else ways.RAW, course.first_rows or course.rows
    for_boosting = coded if any(levels.get(name, 0) > MOST_CODES for name in course.types) else ways.RAW

    def linear(way: str, penalty: float) -> _Listed:
        return _Listed(way, "logistic", {"C": 1 / penalty}) if classes else _Listed(way, "ridge", {"alpha": penalty})

    def boosting(leaves: int, columns: float, leaf: int = 20, way: str = for_boosting, **more: Any) -> _Listed:
        shape = {"max_leaf_nodes": leaves, "max_features": columns, "min_samples_leaf": min(leaf, max(rows // 20, 2))}
        usual = {"learning_rate": 0.06, "max_iter": 300, "l2_regularization": 3, "native_categories": spread > _WIDE}
        return _Listed(way, "boosting", usual | shape | more)

    def net(way: str, prior: float) -> _Listed:
        """Its penalty stands against one batch of 200 rows."""
        return _Listed(way, "neural_net", {"alpha": float(f"{prior * min(200 / rows, 1):.1g}")})

    def forest(kind: str, leaf: int, columns: float) -> _Listed:
        return _Listed(for_forests, kind, {"min_samples_leaf": max(leaf, rows // 4000), "max_features": columns})

    yield linear(ways.SCALED, 10)
    yield boosting(10, 0.35, native_categories=spread > 0)
    yield linear(ways.SPLINES, 1)
    yield boosting(10, 0.8, 5, learning_rate=0.08, l2_regularization=1)
    yield boosting(20, 0.25, 10, learning_rate=0.05, native_categories=False)
    yield _Listed(coded, "lightgbm", _OF_THE_EXTRA | {"num_leaves": 16, "colsample_bynode": 0.35, "subsample": 0.8})
    yield _Listed(coded, "catboost", _OF_THE_EXTRA | {"max_depth": 5})
    yield boosting(3, 0.5, learning_rate=0.12, max_iter=400, interaction_cst="no_interactions")
    yield from [boosting(8, 0.35, loss="absolute_error")] if course.judge.metric == "mae" else []
    yield from (boosting(8, 0.35)._replace(scale=scale) for scale in scales(course)[-1:])
    yield net(ways.EVENED, 15)
    yield linear(ways.EVENED, 10)
    yield from (linear(bounded, 3)._replace(scale=scale) for scale in scales(course)[-1:])
    yield boosting(5, 0.3, max_iter=400)
    yield forest("forest", 4, 0.25)
    yield _Listed(ways.SPLINES, "penalised_logistic" if classes else "penalised_linear", {"alpha": 0.005})
    yield boosting(10, 0.35, way=coded, native_categories=False)
    yield _Listed(for_forests, "xgboost", _OF_THE_EXTRA | {"max_depth": 4, "colsample_bynode": 0.35, "subsample": 0.8})
    yield forest("extra_trees", 2, 0.35)
    yield linear(ways.SCALED, 1)
    yield boosting(8, 0.1, 40, l2_regularization=20)
    yield net(ways.RANKS, 6)
    yield boosting(10, 0.35, way=ways.COUNTS)
    yield from [boosting(10, 0.35, way=ways.RAW)] if for_boosting != ways.RAW else []
    yield boosting(10, 0.35, way=ways.NO_TEXT)


def scales(course: Course) -> list[TargetTransform]:
    """Those worth trying, the mildest first."""
    target = course.judge.target
    y = target.y[course.dataset.train]
    if target.classes or not np.ptp(y) or not stats.skew((y - y.min()) / np.ptp(y)) > _SKEWED:
        return []
    usable = transforms_for(target)
    return [name for name in ("sqrt", "log" if "log" in usable else "log1p") if name in usable]


def suiting(course: Course, candidate: Candidate) -> Candidate | None:
    """Made to learn what the metric asks for, or None if it cannot, or cannot take this target."""
    judge, kind = course.judge, candidate.model.kind
    target, entry = judge.target, MODELS[kind]
    if entry not in models_for(target.task, len(target.classes)):
        return None
    if candidate.member.target_transform and candidate.preparation in (ways.SCALED, ways.EVENED):
        return None  # on the way back from the logarithm, one unusual row would get a wild prediction
    if judge.balances:
        if "class_weight" not in entry.params_for("classification"):
            return None
        candidate = candidate.with_params(class_weight="balanced")
    elif judge.metric == "quantile_loss":
        if kind != "boosting":
            return None
        candidate = candidate.with_params(loss="quantile", quantile=yardstick_of(target).quantile)
    elif judge.power and kind == "boosting":
        candidate = candidate.with_params(loss="gamma" if judge.power >= 2 else "poisson")
    elif judge.power and kind == "ridge":
        own = {1.0: "poisson", 2.0: "gamma"}.get(judge.power)
        candidate = candidate.but(
            kind=own or "tweedie", params={"alpha": 0.01} | ({} if own else {"power": judge.power})
        )
    elif judge.power and kind not in ("forest", "extra_trees"):
        return None
    model, scale = candidate.model, candidate.member.target_transform
    return None if model_objection(model, target) or transform_objection(scale, model, target) else candidate
