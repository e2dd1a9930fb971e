"""The present recipe's bundle, which the Export and Score pages share."""

from dataclasses import replace
from functools import partial
from typing import Any

from core.delivery.deliver import Delivery, deliver
from core.delivery.verify import Probe
from core.export.bundle import Contents
from core.workspace import Workspace
from ui.components.jobs import computed, is_small
from ui.panels.evaluating import explained, fitted_part, warn_if_slow
from ui.panels.searching import adopted
from ui.state.session import session


def contents_chosen(workspace: Workspace) -> Contents:
    choices = session().choices
    rows: Any = choices.get("export:rows", "all") if len(workspace.dataset.test) else "all"
    return Contents(rows, choices.get("export:model", True) and workspace.dataset.target is not None)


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
    build = partial(deliver, evaluation=explained(dataset, recipe), searched=searched)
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
        outdated=False,
    )
