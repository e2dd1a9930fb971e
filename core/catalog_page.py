"""Writes the catalog's page of the docs: `python -m core.catalog_page > docs/catalog.md`."""

import json

from core.formula.functions import FUNCTIONS
from core.models._base import ModelEntry
from core.models.catalog import MODELS
from core.phrases import joined
from core.recipe.entry import Entry
from core.steps._base import Derive, RowFilter, Sampler, StepEntry, Topic
from core.steps.catalog import about

_PAGES: dict[Topic, str] = {
    "derive": "Clean and derive",
    "join": "Join",
    "history": "History",
    "missing": "Missing values",
    "outliers": "Outliers",
    "segment": "Segments",
    "encode": "Encode",
    "scale": "Scale",
    "expand": "Bin and expand",
    "project": "Projections",
    "select": "Select",
    "balance": "Imbalance",
}


def catalog_page() -> str:
    lines = ["# Catalog", "", "Made from the code by `python -m core.catalog_page`. Defaults are in brackets."]
    for topic, title in _PAGES.items():
        lines += ["", f"## {title}", "", "| Step | Use | Runs | Parameters |", "|---|---|---|---|"]
        lines += [_row(entry, _runs(entry)) for entry in about(topic)]
    lines += ["", "## Models", "", "| Model | Use | For | Parameters |", "|---|---|---|---|"]
    lines += [_row(entry, _suits(entry)) for entry in MODELS]
    lines += ["", "## Functions in formulas", "", "| Function | Gives |", "|---|---|"]
    lines += [f"| `{builtin.usage}` | {builtin.help} |" for builtin in FUNCTIONS.values()]
    return "\n".join(lines) + "\n"


def _suits(entry: ModelEntry) -> str:
    tasks = joined(entry.estimators)
    tasks += f", with the extra `{entry.extra.name}`" if entry.extra else ""
    return tasks if entry.takes_weights else f"{tasks}, without row weights"


def _runs(entry: StepEntry) -> str:
    if isinstance(entry, RowFilter | Derive):
        return "`table`"
    return "`steps`, on training rows only" if isinstance(entry, Sampler) else "`steps`"


def _row(entry: Entry, note: str) -> str:
    params = "<br>".join(
        f"`{p.name}`: {p.allowed} (`{json.dumps(p.default)}`)".replace("*", "\\*") for p in entry.params
    )
    return f"| {entry.label}<br>`{entry.kind}` | {entry.help} | {note} | {params} |"


if __name__ == "__main__":
    print(catalog_page(), end="")
