"""`report.html`: one file that opens offline. The template escapes every text that it is given."""

import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from core.advice.finding import Finding
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import chosen_metric
from core.evaluation.thresholds import threshold_sentence
from core.export.bundle import Bundle
from core.figures import class_curves, understanding
from core.figures import evaluation as figures
from core.figures.splits import split_diagram
from core.figures.style import Chart
from core.figures.tables import profile_table
from core.models.catalog import MODELS, chosen_model, labelled_settings
from core.phrases import figure, shortened
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS, summary
from core.tuning.results import Searched

MOST_ROWS, MOST_COLUMNS = 30, 100
_IDLE = "It finds no column, and does nothing."
_LIBRARIES = ("scikit-learn", "pandas", "numpy", "scipy")


def report(
    dataset: Dataset,
    recipe: Recipe,
    bundle: Bundle,
    findings: Sequence[Finding],
    searched: Searched | None,
    verified: str | None,
) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cell": _cell, "drawn": _drawn}
    template = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    evaluation, table = bundle.evaluation, dataset.table
    metric = chosen_metric(recipe.metric, evaluation.target) if evaluation else ""
    shown = table.frame.columns[:MOST_COLUMNS]
    return template.render(
        dataset=dataset,
        recipe=recipe,
        bundle=bundle,
        profile=profile_table(table, shown)
        .drop(columns="Shape")
        .assign(Role=[_role(dataset, recipe, name) for name in shown]),
        steps=list(_steps(recipe, bundle)),
        model=_model(dataset, recipe),
        evaluation=evaluation,
        verdict=evaluation and evaluation.verdict(metric),
        threshold=evaluation and threshold_sentence(evaluation, recipe.threshold_rule),
        split=evaluation and split_diagram(dataset, recipe),
        charts=list(_charts(evaluation, metric)) if evaluation else [],
        importance=evaluation and understanding.importance(evaluation, metric),
        findings=findings,
        searched=searched,
        verified=verified,
        versions={"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        plotly=Markup(get_plotlyjs()) if evaluation else "",
        most_rows=MOST_ROWS,
        most_columns=MOST_COLUMNS,
    )


def _role(dataset: Dataset, recipe: Recipe, name: str) -> str:
    return (
        "target" if name == recipe.target else recipe.roles.get(name, "feature" if name in dataset.types else "unused")
    )


def _steps(recipe: Recipe, bundle: Bundle) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for number, step in recipe.active("table"):
        yield f"{number}. {STEPS[step.kind].label}", summary(step), pd.DataFrame()
    for each in (each for each in (bundle.fitted.steps if bundle.fitted else ()) if each.needed):
        title = f"{each.number}." if each.number else "By default:"
        yield f"{title} {STEPS[each.step.kind].label}", summary(each.step) if each.inputs else _IDLE, each.learned()


def _model(dataset: Dataset, recipe: Recipe) -> tuple[str, dict[str, Any]] | None:
    if dataset.target is None:
        return None
    model = chosen_model(recipe.model, dataset.target.task)
    entry = MODELS[model.kind]
    own = entry.params_for(dataset.target.task)
    return entry.label, labelled_settings(model, (each.name for each in entry.params if each.name in own))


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


def _cell(value: Any) -> str:
    return (
        "–"
        if value is None or value != value
        else figure(value)
        if isinstance(value, float)
        else shortened(str(value), 110)
    )


def _drawn(chart: Chart) -> Markup:
    """At a fixed width, which fits a printed page."""
    drawn = chart.figure.update_layout(template="none", width=660, font={"family": "system-ui, sans-serif", "size": 12})
    drawn.update_xaxes(title_standoff=8).update_yaxes(title_standoff=8)
    return Markup(drawn.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))
