"""On a long table, a worker fits the recipe's steps while the user looks around, for the pages that show them."""

from dataclasses import dataclass

from core.pipeline.chain import fit_ahead, quick_start
from core.workspace import Workspace
from ui.components.jobs import is_small
from ui.state.session import panel_state, session
from ui.state.tasks import runner


@dataclass
class _Ahead:
    digest: str = ""
    """Of the dataset that it was last done for."""


def get_ahead(workspace: Workspace) -> None:
    """Once for each dataset, and only while nothing else runs."""
    dataset, state, tasks = workspace.dataset, panel_state(_Ahead), session().work.tasks
    recipe = quick_start(workspace.recipe)
    if recipe.steps and state.digest != dataset.digest and not is_small(dataset) and not tasks.running():
        state.digest = dataset.digest
        runner().submit(fit_ahead, dataset, recipe, owner=id(tasks))
