"""The bundle's README: what it predicts and how well, the lines that use it, and then the detail."""

from collections.abc import Sequence
from datetime import date

from sklearn.pipeline import Pipeline

from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import chosen_metric
from core.evaluation.plainly import both_scores, how_good, measured_on
from core.evaluation.sureness.judging import Sureness
from core.export.carried import carriers, holdings
from core.export.output.interval_usage import interval_usage
from core.export.refitting import refitting
from core.export.schema import BundleSchema
from core.export.usage import Usage
from core.markdown import prose
from core.models.catalog import model_label
from core.models.target_scales import SCALES
from core.phrases import counted, listed, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fit import Fitted
from core.recipe.recipe import Recipe

_README = """\
# A pipeline made with Foldwise

{facts}

## Using it

{short}

Run `pip install -r requirements.txt` first. `pipeline.pkl` is a scikit-learn pipeline that takes raw rows, and does not
need Foldwise. A pickle is code: load only one whose source you trust.
{intervals}{carried}
## The columns that it needs

Their order does not matter, and others are ignored. `columns.json` has their levels and ranges in training.

{columns}
{careful}
## Fitting it again

{refitting}

## The other files

`recipe.json` rebuilds it (`foldwise fit FILE --recipe recipe.json --out DIR`), and `metrics.json` holds its scores.
`foldwise-manifest.json` has the files' hashes, by which `foldwise predict` knows a damaged or foreign pickle.
`train.py` rebuilds the pickle without Foldwise (`python train.py FILE --out DIR`), and `report.html` opens offline.
"""
_HOW_SURE = """
## How sure it is

`intervals.json` has what the validation showed of its misses, for rows like those that it was trained on. It holds for
this fit only. `foldwise predict --interval LEVEL` uses it, and so do these lines, which go on from those above.

{}
"""
_CARRIED = """
## The rows that it holds

They are the `rows_` of its steps {steps}.

`foldwise predict DIR FILE --out FILE {options}` scores with newer tables in their place.
`foldwise fit` and `train.py` need any further table that is in a file of its own too, as `--with NAME=FILE`.
"""
_CAREFUL = """
## A file with totals or repeated headers

These lines leave out such rows, as `foldwise predict` does.

{}
"""


def readme(
    dataset: Dataset,
    recipe: Recipe,
    fitted: Fitted,
    pipeline: Pipeline,
    schema: BundleSchema,
    rows: int,
    code: Usage,
    evaluation: Evaluation | None,
    sure: Sureness | None,
) -> str:
    facts = _facts(dataset, recipe, schema, evaluation)
    facts["Fitted"] = f"on {date.today()}, to {counted(rows, 'row')} of {quoted(dataset.table.name)}"
    if held := holdings(pipeline):
        facts["Data"] = held
    return _README.format(
        facts="\n".join(f"- **{heading}:** {prose(line)}" for heading, line in facts.items()),
        short=_indented(code.short),
        intervals=_HOW_SURE.format(_indented(interval_usage(sure.calibration, pipeline, dataset))) if sure else "",
        carried=_carried(pipeline),
        # As a block of code, in which no name is read as markup.
        columns="\n".join(f"    # {name!r}: {column.kind}" for name, column in schema.columns.items()),
        careful=_CAREFUL.format(_indented(code.careful)) if code.careful != code.short else "",
        refitting=refitting(dataset, recipe, fitted),
    )


def _facts(dataset: Dataset, recipe: Recipe, schema: BundleSchema, evaluation: Evaluation | None) -> dict[str, str]:
    if schema.answers:
        return {"Gives": f"each row's segment, in {quoted(schema.answers[-1])}"}
    if schema.outputs or evaluation is None:
        return {"Gives": f"{counted(len(schema.outputs or ()), 'prepared column')}. It has no model."}
    target, metric = evaluation.target, chosen_metric(recipe.metric, evaluation.target)
    return {
        "Predicts": f"{quoted(target.name)}, {f'one of {listed(target.names)}' if target.names else 'a number'}",
        "Model": model_label(recipe.model, target.task)
        + (f", on {SCALES[scale].of.format(quoted(target.name))}" if (scale := evaluation.transform) else ""),
        "How good": f"{how_good(evaluation, dataset, on_test=True)} {measured_on(evaluation, dataset, recipe)}".strip(),
        "Score": both_scores(evaluation, metric),
    }


def _carried(pipeline: Pipeline) -> str:
    if not (steps := carriers(pipeline)):
        return ""
    names = dict.fromkeys(each.how.table if each.how.table.isidentifier() else "NAME" for each in steps)
    options = " ".join(f"--with {name}=FILE" for name in names)
    return _CARRIED.format(steps=prose(listed(each.name for each in steps)), options=options)


def _indented(code: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in code.splitlines())


def with_warnings(text: str, findings: Sequence[str], questions: Sequence[str] = ()) -> str:
    """Serious findings go before its facts, and questions after. Neither is a block of code, as those are to be run."""
    heading, facts, rest = text.split("\n\n", 2)

    def said(lead: str, lines: Sequence[str]) -> list[str]:
        return [lead, "\n".join(f"- {prose(each)}" for each in lines)] if lines else []

    doubts = said("**Its scores may be too good.** These serious findings of the advisor are open:", findings)
    asked = said("Its scores hold only if these columns are known in time, which nobody has confirmed:", questions)
    return "\n\n".join([heading, *doubts, *(["In brief:"] if doubts else []), facts, *asked, rest])
