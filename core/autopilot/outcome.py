"""From the trials to what is offered: the best blend and the simplest model, each as a recipe with an honest score."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from core.autopilot import preparations as ways
from core.autopilot.blending import PICKS, Field, Shares, blended
from core.autopilot.bootstrap import corrected
from core.autopilot.course import Course
from core.autopilot.leaderboard import Entry, entries
from core.autopilot.trial import OVERRAN, Contender, Cost, Trial
from core.errors import FoldwiseError
from core.evaluation.choosing import cut_fairly, lessened, record_of
from core.evaluation.evaluate import shown
from core.evaluation.predictions import Predictions
from core.evaluation.yardstick import USUAL, yardstick_of
from core.models.blend import BLEND
from core.models.catalog import MODELS, member_label
from core.phrases import counted, duration
from core.pipeline.members import member_alone
from core.recipe.recipe import Member, Model, Recipe

SET_FIELDS = ("steps", "model", "target_transform", "metric", "threshold_rule", "search", "tuned")
"""The parts of a recipe that the autopilot replaces."""
_SLOW, _FEW = 1.5, 8


@dataclass(frozen=True)
class Pick:
    recipe: Recipe
    estimate: float
    """Allowing for the choice."""
    naive: float
    cost: Cost
    folds: tuple[Predictions, ...] = field(default=(), repr=False)
    """What an evaluation would predict, if it is slow to fit and the search has used the recipe's own folds."""

    @property
    def label(self) -> str:
        assert self.recipe.model
        members = self.recipe.members or [Member(steps=self.recipe.steps, model=self.recipe.model)]
        return f"Blend of {len(members)} models" if members[1:] else member_label(members[0])

    def applied_to(self, recipe: Recipe) -> Recipe:
        return recipe.but(**{name: getattr(self.recipe, name) for name in SET_FIELDS})


@dataclass(frozen=True)
class Found:
    metric: str
    label: str
    """The metric's."""
    baseline: float
    best: Pick
    simple: Pick
    """The simplest model that is not measurably worse or, if there is none, the best single one."""
    simple_will_do: bool
    has_signal: bool
    entries: tuple[Entry, ...]
    notes: tuple[str, ...]
    seconds: float

    def sentence(self) -> str:
        best, tried = self.best, f"{counted(len(self.entries), 'model')} in {duration(self.seconds)}"
        scores = f"{self.label} is {shown(best.estimate)}, allowing for the choice"
        if shown(best.naive) != shown(best.estimate):
            scores += f" ({shown(best.naive)} as chosen)"
        if not self.has_signal:
            return (
                f"The autopilot found no signal: of {tried}, none is measurably better than a guess that ignores the "
                f"columns. {scores}, and that guess gives {shown(self.baseline)}. "
                "It may need other columns, or more rows."
            )
        return f"The autopilot tried {tried}. The best: {best.label}. {scores}. The baseline is {shown(self.baseline)}."

    def simple_sentence(self) -> str:
        if self.simple.recipe == self.best.recipe:
            return ""
        what = f"{self.simple.label}, with {self.label} {shown(self.simple.estimate)}"
        if self.simple_will_do:
            return f"The simplest model that is not measurably worse: {what}."
        return f"Every single model is measurably worse. The best of them: {what}."

    def to_data(self) -> dict[str, Any]:
        """`auto` in `metrics.json`."""
        simple = self.simple
        return {
            "metric": self.metric,
            "estimate": _known(self.best.estimate),
            "naive": _known(self.best.naive),
            "baseline": _known(self.baseline),
            "signal": self.has_signal,
            "seconds": round(self.seconds, 2),
            "simplest": {
                "model": simple.label,
                "estimate": _known(simple.estimate),
                "measurably_worse": not self.simple_will_do,
                "recipe": simple.recipe.to_data(),
            },
            "notes": [self.sentence(), *self.notes],
            "leaderboard": [each.to_data() for each in self.entries],
        }


def concluded(course: Course, trials: Sequence[Trial]) -> Found:
    judge, finished = course.judge, [trial for trial in trials if trial.contenders]
    if not finished:
        raise FoldwiseError(_why_none(course, trials))
    everyone = Field.of(judge, finished, course.fit_seconds)
    best, losses = _picked(course, everyone, shares := everyone.blend())
    has_signal = judge.least_gap(judge.guess_losses - losses) > 0
    simplest = _simplest(course, finished, losses)
    will_do, alone = bool(simplest), everyone.blend(picks=1)
    simple, alone = simplest or (_picked(course, everyone, alone, picks=1)[0], alone)
    if not has_signal:
        best, shares = simple, alone
    listed, notes = entries(judge.metric, trials, shares), _notes(course, shares, len(finished))
    seconds = trials[-1].ended
    return Found(judge.metric, judge.label, judge.baseline, best, simple, will_do, has_signal, listed, notes, seconds)


def _simplest(course: Course, trials: Sequence[Trial], to_match: np.ndarray) -> tuple[Pick, Shares] | None:
    """The best of the simplest sort whose rows' losses are not measurably above those `to_match`."""
    judge = course.judge
    for level in sorted({_complexity(trial.best) for trial in trials}):
        alike = Field.of(judge, [trial for trial in trials if _complexity(trial.best) == level], np.inf)
        alone = alike.blend(picks=1)
        if judge.least_gap(judge.row_losses(blended(alone)) - to_match) <= 0:  # or it is not worth correcting
            pick, losses = _picked(course, alike, alone, picks=1)
            if judge.least_gap(losses - to_match) <= 0:
                return pick, alone
    return None


def _picked(course: Course, among: Field, shares: Shares, picks: int = PICKS) -> tuple[Pick, np.ndarray]:
    """With each row's loss, allowing for the choice."""
    judge, answers = course.judge, blended(shares)
    threshold = judge.threshold(answers)
    correction, folds = (
        corrected(among, shares, threshold, course.dataset.schema.seed, picks),
        judge.folds(answers, threshold),
    )
    recipe = _recipe(course, shares)
    assert recipe.model
    recipe = recipe.but(tuned=record_of(judge.target, recipe.model, recipe.model.params, correction.optimism))
    recipe = recipe.with_threshold(threshold).but(threshold_rule=None if threshold is None else judge.rule)
    fair = cut_fairly(folds, course.dataset, threshold, judge.rule) if threshold is not None and judge.rule else []
    estimate = lessened(judge.spread(fair or folds), judge.metric, correction.optimism).mean
    cost = reduce(add, (each.cost for each in shares))
    whole = course.whole and cost.fit_seconds > _SLOW and not any(each.candidate.model.sample for each in shares)
    return Pick(
        recipe, estimate, judge.spread(folds).mean, cost, tuple(judge.folds(answers)) if whole else ()
    ), correction.losses


def _recipe(course: Course, shares: Shares) -> Recipe:
    """Members with the same steps stand together, and so share their fit."""
    start, members = course.recipe, [each.candidate.member.but(weight=share) for each, share in shares.items()]
    steps, power = [member.steps for member in members], yardstick_of(course.judge.target).power
    params = {"power": power} if course.judge.metric == "tweedie_deviance" and power != USUAL.power else {}
    blend = start.but(
        model=Model(kind=BLEND, params=params, members=sorted(members, key=lambda each: steps.index(each.steps)))
    )
    return blend if members[1:] or params else member_alone(blend, 0)


def _complexity(contender: Contender) -> int:
    """How hard it is to read: weights, a sum of curves, trees, and anything else."""
    candidate = contender.candidate
    entry = MODELS[candidate.model.kind]
    if entry.linear:
        return 1 if candidate.preparation == ways.SPLINES else 0
    return 2 if candidate.model.params.get("interaction_cst") else 3 if entry.rounds else 4


def _notes(course: Course, shares: Shares, finished: int) -> tuple[str, ...]:
    notes, rows = [], len(course.dataset.train)
    if finished < _FEW:
        notes.append(f"Only {counted(finished, 'model')} finished. More time is likely to find a better one.")
    if samples := [sample for each in shares if (sample := each.candidate.model.sample)]:
        sizes = f"{min(samples):,}" + (f" to {max(samples):,}" if max(samples) > min(samples) else "")
        who = "The model learns" if len(shares) == 1 else f"Of the {len(shares)} models, {len(samples)} learn"
        notes.append(
            f"To keep the budget, the search grew its samples as far as the time allowed. {who} from {sizes} of the "
            f"{rows:,} training rows. More time gives larger samples."
        )
    elif course.first_rows:
        notes.append(f"To keep the budget, the search began on samples of {course.first_rows:,} rows, and grew them.")
    if not course.whole:
        notes.append(
            f"The search judged by {len(course.judge.rows):,} held-out rows in {counted(len(course.folds), 'fold')}, "
            "so its scores differ somewhat from those of the recipe's own validation."
        )
    return tuple(notes)


def _why_none(course: Course, trials: Sequence[Trial]) -> str:
    failed = [trial.problem for trial in trials if not trial.problem.startswith(OVERRAN)]
    if failed and len(failed) >= len(trials) / 2:
        return f"The autopilot could fit no model. {failed[0]}"
    return (
        f"A budget of {course.seconds:g} s is too short to fit one model on this table. Give it "
        f"{max(10, 4 * round(course.seconds)):,} seconds or more, or use the suggested recipe."
    )


def _known(score: float) -> float | None:
    return score if np.isfinite(score) else None
