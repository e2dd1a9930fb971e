"""The reports, of a bundle and of a table: each one file that opens offline. The templates escape every text."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.io import to_html
from plotly.offline import get_plotlyjs

from core.advice.finding import Finding
from core.advice.questions import QUESTION, Questions, answers
from core.advice.scope import ALL_CLEAR, scope
from core.autopilot.leaderboard import table_of
from core.autopilot.outcome import Found
from core.errors import FoldwiseError
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import chosen_metric
from core.evaluation.plainly import how_good, measured_on, worse_on_test
from core.evaluation.sureness.calibration import USUAL_LEVEL
from core.evaluation.thresholds import threshold_sentence
from core.export.bundle import Bundle
from core.export.scoring.why import explainer_of
from core.export.segments import Segmented
from core.figures import class_curves, effects, segments, understanding
from core.figures import evaluation as figures
from core.figures import sureness as sure_figures
from core.figures.splits import split_diagram
from core.figures.style import Chart
from core.figures.tables import profile_table
from core.figures.titles import ON_PAPER, thawed, title_layout
from core.models.catalog import MODELS, chosen_model, labelled_settings
from core.phrases import figure, listed, shortened
from core.pipeline.dataset import Dataset, made_from
from core.pipeline.members import members_table
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS, summary
from core.storage.pins import Pins
from core.tuning.results import Searched

MOST_ROWS, MOST_COLUMNS, MOST_COLUMNS_EXPLAINED = 30, 100, 60
_IDLE = "It finds no column, and does nothing."
_PINS_GO_HERE = Markup("<!-- pins -->")
_LIBRARIES = ("scikit-learn", "pandas", "numpy", "scipy")


def report(
    dataset: Dataset,
    recipe: Recipe,
    bundle: Bundle,
    findings: Sequence[Finding],
    questions: Questions,
    searched: Searched | None,
    piloted: Found | None,
    segmented: Segmented | None,
    verified: str | None,
) -> str:
    evaluation = bundle.evaluation
    metric = chosen_metric(recipe.metric, evaluation.target) if evaluation else ""
    return _rendered(
        "bundle.html",
        dataset=dataset,
        recipe=recipe,
        bundle=bundle,
        profile=_profile(dataset, recipe),
        steps=[*_table_steps(recipe), *_fitted_steps(bundle)],
        model=_model(dataset, recipe),
        members=members_table(recipe.model).to_dict("records") if recipe.model else [],
        evaluation=evaluation,
        verdict=evaluation and f"{evaluation.verdict(metric)} {evaluation.on_the_test_rows(metric)}",
        worse_on_test=evaluation and worse_on_test(evaluation, metric),
        how_good=evaluation and how_good(evaluation, dataset, on_test=True),
        measured_on=evaluation and measured_on(evaluation, dataset, recipe),
        today=date.today(),
        remarks=[each for each in findings if not each.flatters and not each.is_dismissed(recipe)],
        threshold=evaluation and threshold_sentence(evaluation, recipe.threshold_rule),
        split=evaluation and split_diagram(dataset, recipe),
        charts=list(_charts(evaluation, metric)) if evaluation else [],
        importance=evaluation and understanding.importance(evaluation, metric),
        how_sure=_how_sure(dataset, bundle),
        effects=_effects(dataset, bundle),
        findings=findings,
        serious=[each for each in findings if each.flatters and not each.is_dismissed(recipe)],
        all_clear=ALL_CLEAR,
        scope=evaluation and scope(dataset, recipe),
        question=QUESTION,
        questions=questions,
        metric=metric,
        answers=answers(recipe),
        searched=searched,
        piloted=piloted,
        leaderboard=piloted and table_of(piloted.entries, piloted.label).drop(columns="Settings"),
        segmented=segmented,
        segment_charts=segmented and _of_segments(segmented),
        verified=verified,
        versions={"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        plotly=Markup(get_plotlyjs()) if evaluation or segmented else "",
        pins_go_here=_PINS_GO_HERE,
    )


def with_pins(bundle: Bundle, recipe: Recipe, pins: Pins) -> Bundle:
    """They go into the finished report, so that a pin refits nothing."""
    plotly = "" if b"<script>" in bundle.files["report.html"] else Markup(get_plotlyjs())
    section = _rendered("pins.html", pins=pins, recipe=recipe, plotly=plotly)
    page = bundle.files["report.html"].replace(_PINS_GO_HERE.encode(), section.encode(), 1)
    return replace(bundle, files=bundle.files | {"report.html": page})


def table_report(dataset: Dataset, recipe: Recipe, pins: Pins) -> str:
    """It needs no target, and fits nothing but the recipe's segments."""
    segmented = None
    with suppress(FoldwiseError):  # the Segments page says why there are none, and the pins still need their report
        segmented = Segmented.of(dataset, recipe, dataset.train)
    return _rendered(
        "table.html",
        dataset=dataset,
        recipe=recipe,
        profile=_profile(dataset, recipe),
        steps=list(_table_steps(recipe)),
        pins=pins,
        segmented=segmented,
        segment_charts=segmented and _of_segments(segmented),
        plotly=Markup(get_plotlyjs()) if pins or segmented else "",
    )


def _rendered(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "drawn": _drawn, "listed": listed, "thawed": thawed}
    environment.globals |= {"most_rows": MOST_ROWS, "most_columns": MOST_COLUMNS}
    return environment


def _profile(dataset: Dataset, recipe: Recipe) -> pd.DataFrame:
    shown = dataset.table.frame.columns[:MOST_COLUMNS]
    profile = profile_table(dataset.table, shown).drop(columns="Shape")
    return profile.assign(Role=[_role(dataset, recipe, name) for name in shown])


def _role(dataset: Dataset, recipe: Recipe, name: str) -> str:
    if name == recipe.target:
        return "target"
    unused = "too late" if made_from(dataset.table, recipe.too_late, [name]) else "unused"
    return recipe.roles.get(name, "feature" if name in dataset.types else unused)


def _table_steps(recipe: Recipe) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for number, step in recipe.active("table"):
        yield f"{number}. {STEPS[step.kind].label}", summary(step, whole=True), pd.DataFrame()


def _fitted_steps(bundle: Bundle) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for each in (each for each in (bundle.fitted.steps if bundle.fitted else ()) if each.needed):
        title = f"{each.number}." if each.number else "By default:"
        yield f"{title} {STEPS[each.step.kind].label}", summary(each.step) if each.inputs else _IDLE, each.learned()


def _model(dataset: Dataset, recipe: Recipe) -> tuple[str, dict[str, Any]] | None:
    if dataset.target is None:
        return None
    model = chosen_model(recipe.model, dataset.target.task)
    entry = MODELS[model.kind]
    own = entry.params_for(dataset.target.task)
    return entry.label, labelled_settings(
        model, (each.name for each in entry.params if each.name in own), recipe.target_transform
    )


def _charts(evaluation: Evaluation, metric: str) -> Iterator[Chart]:
    found, target = evaluation.out_of_fold(), evaluation.target
    yield figures.fold_scores(evaluation, metric)
    if target.classes:
        yield from (
            draw(found, target) for draw in (figures.confusion_matrix, class_curves.roc, class_curves.precision_recall)
        )
        yield from [class_curves.calibration(found, target)] if found.probabilities else []
    else:
        yield from (draw(found, target) for draw in (figures.predicted_against_actual, figures.residuals))


def _of_segments(segmented: Segmented) -> list[Chart]:
    """Without the map and the typical rows, so that the report shows no one's row."""
    survey = segmented.survey
    return [segments.heat_map(segmented.found), segments.silhouettes(survey), segments.stabilities(survey)]


def _how_sure(dataset: Dataset, bundle: Bundle) -> tuple[list[str], Chart | None] | None:
    if (sure := bundle.sureness) is None:
        return None
    target = dataset.needing_target()
    folds, test = (sure.judged(dataset, USUAL_LEVEL, on_test) for on_test in (False, True))
    said = [
        sure_figures.coverage_sentence(judged, rows)
        for judged, rows in ((folds, "out-of-fold row"), (test, "test row"))
        if judged
    ]
    said = [*(said or [sure_figures.too_few(sure, USUAL_LEVEL)]), *sure_figures.remarks(sure, dataset)]
    return said, sure_figures.overview(folds, target).of("out of fold") if folds else None


def _effects(dataset: Dataset, bundle: Bundle) -> list[Chart]:
    """For the made-up typical rows, so that the report shows no one's row."""
    if not 0 < len(bundle.shipped.schema.typical_rows or ()) <= MOST_COLUMNS_EXPLAINED:
        return []
    explainer = explainer_of(bundle.shipped)
    if explainer.positive is None:  # one chart cannot mix the effects on several classes
        explainer = replace(explainer, positive=0)
    try:
        found = explainer.explain_the_typical(dataset.X(dataset.train[:1]))
    except FoldwiseError:  # a step may refuse a blend of values that no row has
        return []
    highest = found.taking([int(np.argmax(found.answers))])
    return [
        effects.summary(found, "made-up typical row"),
        effects.waterfall(highest, "the made-up row that scores highest"),
    ]


def _cell(value: Any) -> str:
    return (
        "–"
        if value is None or value != value
        else figure(value)
        if isinstance(value, float)
        else shortened(str(value), 110)
    )


def _drawn(picture: go.Figure, title: str) -> Markup:
    """At a fixed width, which fits a printed page."""
    drawn = picture.to_dict()  # a copy of the figure would validate every trace anew
    layout = drawn["layout"] | title_layout(picture, title, 72) | {"width": 700, "template": {"layout": ON_PAPER}}
    if heading := layout.get("title"):
        layout["title"] = heading | {"font": heading.get("font", {}) | {"weight": "bold"}}
    options = {"full_html": False, "include_plotlyjs": False, "validate": False, "config": {"displayModeBar": False}}
    return Markup(to_html(drawn | {"layout": layout}, **options))
