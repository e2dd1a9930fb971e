"""The present recipe's bundle, which the Export and Predict pages share."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from core.export.bundle import Contents
from core.export.deliver import Delivery, deliver
from core.export.verify import Probe
from core.table.source import Source
from core.workspace import Workspace
from ui.components.jobs import computed, is_small
from ui.components.widgets import Bound
from ui.panels import piloting
from ui.panels.evaluating import explained, fitted_part, warn_if_slow
from ui.panels.searching import adopted
from ui.state.session import panel_state


@dataclass
class Deliverables:
    """What the user has asked of the Export and Predict pages."""

    rows: Literal["all", "train"] = "all"
    model: bool = True
    new_rows: Source | None = None

    def fit_on(self, rows: Literal["all", "train"]) -> None:
        self.rows = rows

    def hold(self, model: bool) -> None:
        self.model = model

    def score(self, source: Source) -> None:
        self.new_rows = source


def contents_form(workspace: Workspace) -> None:
    asked = panel_state(Deliverables)
    holds = {True: "The steps and the model", False: "The steps alone"}
    Bound("export:model", asked.model, asked.hold).segments("The pickle holds", list(holds), format_func=holds.get)
    if len(workspace.dataset.test):
        rows = {"all": "All rows", "train": "The training rows"}
        Bound("export:rows", asked.rows, asked.fit_on).segments("Fitted on", list(rows), format_func=rows.get)


def contents_chosen(workspace: Workspace) -> Contents:
    asked, dataset = panel_state(Deliverables), workspace.dataset
    return Contents(asked.rows if len(dataset.test) else "all", asked.model and dataset.target is not None)


def contents_for_scoring(workspace: Workspace) -> Contents:
    """With the model wherever there is a target, whatever the pickle is to hold."""
    return replace(contents_chosen(workspace), model=workspace.dataset.target is not None)


def delivered(workspace: Workspace, contents: Contents) -> Delivery | None:
    """What is shipped is what was seen: the recipe's search goes along only once its winner has been adopted."""
    dataset, table = workspace.dataset, workspace.table
    searched = adopted(dataset, workspace.recipe) if dataset.target else None
    # Run again at another threshold, the search could pick another winner.
    repeatable = searched and searched.best.recipe.threshold == workspace.recipe.threshold
    recipe = workspace.recipe.but(search=searched.plan.search if searched and repeatable else None)
    probe = workspace.views.get(("probe", table.digest), lambda: Probe.of(workspace.cells, table))
    # An evaluation that is already done saves its fits, but the bundle is the same with or without it.
    build = partial(
        deliver, evaluation=explained(dataset, recipe), searched=searched, piloted=piloting.adopted(workspace)
    )
    if dataset.target:
        warn_if_slow(dataset, fitted_part(dataset, recipe))
    return computed(
        "export",
        "Fitting the pipeline",
        build,
        dataset,
        recipe,
        contents,
        probe,
        unasked=is_small(dataset),
        ask="Fit the pipeline",
        outdated=False,
    )
