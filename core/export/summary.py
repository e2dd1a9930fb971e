"""A bundle in a few lines: what it predicts, how, and how well."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from core.advice.finding import FLATTERING
from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS, label_of, metric_name
from core.evaluation.yardstick import Yardstick
from core.export.shipped import Shipped
from core.models.catalog import MODELS, chosen_model, model_settings
from core.phrases import counted, joined, listed, percent, quoted
from core.steps import catalog

Summary = dict[str, list[str]]
"""Headings, each with its lines."""


def summary(model: Shipped, metrics: Mapping[str, Any]) -> Summary:
    recipe, target = model.recipe, model.schema.target
    found: Summary = {}
    if target:
        what = f"one of {listed(target.names)}" if target.names else "a number"
        found["Target"] = [f"{quoted(target.name)}, {what}"]
    found["Columns"] = [f"{len(model.schema.columns):,}: {listed(model.schema.columns, 8)}"]
    steps = [place.step for place in recipe.places() if place.step.enabled]
    found["Steps"] = [_labelled(catalog.STEPS[step.kind].label, catalog.summary(step)) for step in steps]
    if target and not model.schema.outputs:
        chosen = chosen_model(recipe.model, "classification" if target.names else "regression")
        found["Model"] = [_labelled(MODELS[chosen.kind].label, joined(model_settings(chosen, recipe.target_transform)))]
    if scores := metrics.get("estimate") or metrics.get("cv"):
        name = metric_name(recipe.metric) if recipe.metric else next(iter(scores))
        found[label_of(name, Yardstick.of(recipe))] = _scores(name, scores[name], metrics)
        if (weight := metrics.get("weighted_by")) is not None:
            found["Weights"] = [f"Every score is weighted by {quoted(weight)}"]
    found["Segments"] = segments_in(metrics)
    found["Findings"] = [each["message"] for each in metrics.get("findings", []) if not each["dismissed"]]
    found["Questions"] = open_questions_in(metrics)
    found["Known in time"] = [listed(recipe.known, 8)] if recipe.known else []
    found["Too late"] = [listed(recipe.too_late, 8)] if recipe.too_late else []
    return {heading: lines for heading, lines in found.items() if lines}


def serious_findings(metrics: Mapping[str, Any]) -> list[str]:
    """The messages of the open ones. In an earlier release's bundle, only its kind tells that one is serious."""
    findings = (each for each in metrics.get("findings", []) if not each["dismissed"])
    return [each["message"] for each in findings if each.get("serious", each["kind"] in FLATTERING)]


def serious_findings_in(folder: Path) -> list[str]:
    """Scoring does not need `metrics.json`, so a lost or damaged one stops nothing."""
    try:
        return serious_findings(json.loads((folder / "metrics.json").read_bytes()))
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return []


def segments_in(metrics: Mapping[str, Any]) -> list[str]:
    if not (found := metrics.get("segments")):
        return []
    lines = (f"{quoted(each['name'])}, {percent(each['share'])}: {each['apart']}" for each in found["profiles"])
    return [found["verdict"], *lines, *found["notes"]]


def open_questions_in(metrics: Mapping[str, Any]) -> list[str]:
    return list(map(_question, metrics.get("questions", [])))


def _question(asked: Mapping[str, Any]) -> str:
    question = f"Is {quoted(asked['column'])} known at the moment you predict?"
    if asked["without"] is None:
        return question
    label = METRICS[asked["metric"]].label
    return f"{question} {label} is {_shown(asked['with'])} with it and {_shown(asked['without'])} without."


def _labelled(label: str, settings: str) -> str:
    return f"{label} ({settings})" if settings else label


def _scores(name: str, spread: Mapping[str, Any], metrics: Mapping[str, Any]) -> list[str]:
    if why := metrics.get("no_value", {}).get(name):
        return [why]
    over = metrics.get("validation") or counted(len(spread["folds"]), "fold")
    lines = [f"{_shown(spread['mean'])} ± {_shown(spread['std'])} over {over}"]
    if name in metrics["test"]:
        lines.append(f"{_shown(metrics['test'][name])} on the test rows")
    lines.append(f"{_shown(metrics['baseline']['cv'][name]['mean'])} for a baseline that ignores the columns")
    return lines


def _shown(score: float | None) -> str:
    return shown(np.nan if score is None else score)


def as_text(found: Summary) -> str:
    width = max(map(len, found)) + 2
    lines = ["Foldwise model"]
    for heading, (first, *rest) in found.items():
        lines += [f"{heading:{width}}{first}", *(" " * width + line for line in rest)]
    return "\n".join(lines)


def as_html(found: Summary) -> str:
    """The classes keep a notebook from reading the text between two dollar signs as a formula."""
    left = 'style="text-align: left; vertical-align: top; padding: 0.3em 0.6em"'
    rows = ""
    for heading, lines in found.items():
        cell = "".join(f'<div style="margin-bottom: 0.3em">{escape(line)}</div>' for line in lines)
        rows += f"<tr><th {left}>{escape(heading)}</th><td {left}>{cell}</td></tr>"
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>Foldwise model</caption>{rows}</table>'
