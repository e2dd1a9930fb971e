"""The whole bundle: the search if there is one, the scores, the pickle, the script and the report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from core.advice.advisor import advise
from core.advice.finding import Finding
from core.advice.questions import Questions, open_questions
from core.autopilot.outcome import Found
from core.evaluation.evaluate import Evaluation, evaluate, evaluation_digest
from core.evaluation.metrics import chosen_metric
from core.export.bundle import Bundle, Contents, build_bundle, final_fit
from core.export.readme import with_warnings
from core.export.report import report
from core.export.script.train import train_script
from core.export.segments import Segmented
from core.export.summary import open_questions_in, segments_in, serious_findings
from core.export.verify import Probe, verify
from core.pipeline.dataset import Dataset
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe
from core.storage.applying import stamped
from core.tuning.results import Searched
from core.tuning.search import search


@dataclass(frozen=True)
class Delivery:
    bundle: Bundle
    recipe: Recipe
    """With the search's winner in it."""
    findings: tuple[Finding, ...]
    searched: Searched | None
    verified: str | None
    questions: Questions
    piloted: Found | None
    segments: list[str]
    """A few lines on them, if the recipe has any."""


def deliver(
    dataset: Dataset,
    recipe: Recipe,
    contents: Contents = Contents(),  # noqa: B008
    probe: Probe | None = None,
    evaluation: Evaluation | None = None,
    searched: Searched | None = None,
    piloted: Found | None = None,
    checked: Sequence[Finding] | None = None,
    progress: Progress = silent,
) -> Delivery:
    """With a `probe`, the pickle is verified. An `evaluation` or a search that is already done saves its fits.

    `piloted` is the autopilot's search whose best the recipe is, and `checked` what the advisor found in the data.
    """
    start = 0.0
    if dataset.target:
        chosen_metric(recipe.metric, dataset.target)
    if recipe.search and searched is None:
        searched, start = search(dataset, recipe, part_of(progress, 0, 0.6, "Searching: ")), 0.6
        recipe = searched.adopted_by(recipe, dataset.needing_target())
    fitted = cache(partial(final_fit, dataset, recipe, contents))
    script = cache(partial(train_script, dataset, recipe, contents.rows, contents.model))
    if dataset.target is None:
        evaluation = None
    elif not (evaluation and evaluation.shuffled and evaluation.digest == evaluation_digest(dataset, recipe)):
        known, folds = piloted.best.folds if piloted else (), part_of(progress, start, 0.75)
        evaluation = evaluate(dataset, recipe, folds, True, meanwhile=lambda: (fitted(), script()), known=known)
    progress(0.8, "Fitting the pickle")
    bundle = build_bundle(dataset, recipe, evaluation, progress, contents, fitted())
    assert bundle.fitted is not None
    verified = None
    if probe:
        progress(0.85, "Checking the pickle")
        verified = verify(bundle.pickled(), bundle.fitted, dataset, recipe, probe)
    progress(0.9, "Asking the advisor")
    findings = tuple(advise(dataset, recipe, evaluation, checked) if dataset.target else ())
    metrics = json.loads(bundle.files["metrics.json"]) | {"findings": [each.to_data(recipe) for each in findings]}
    questions = open_questions(dataset, recipe, evaluation) if evaluation else Questions()
    if evaluation and questions.each:
        metrics["questions"] = questions.to_data(recipe, chosen_metric(recipe.metric, evaluation.target))
    metrics |= {"search": searched.to_data()} if searched else {}
    metrics |= {"auto": piloted.to_data()} if piloted else {}
    segmented = Segmented.of(dataset, recipe, contents.rows_of(dataset))
    metrics |= {"segments": segmented.to_data()} if segmented else {}
    progress(0.95, "Writing the script and the report")
    doubts = serious_findings(metrics), open_questions_in(metrics)
    texts = {
        "metrics.json": json.dumps(metrics, indent=2, ensure_ascii=False, allow_nan=False) + "\n",
        "recipe.json": stamped(recipe, dataset).to_json(),
        "train.py": script(),
        "report.html": report(dataset, recipe, bundle, findings, questions, searched, piloted, segmented, verified),
        "README.md": with_warnings(bundle.files["README.md"].decode(), *doubts),
    }
    files = bundle.files | {name: text.encode() for name, text in texts.items()}
    bundle = replace(bundle, files=files, fitted=None, sureness=None)
    return Delivery(bundle, recipe, findings, searched, verified, questions, piloted, segments_in(metrics))
