"""Opening a table, and what pages do with the open one: ask for it, edit its recipe, and compute from it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from core.errors import FoldwiseError
from core.recipe.edits import Edit
from core.recipe.recipe import Recipe, explained, threshold_notice
from core.table.source import Source
from ui.state.session import Unread, Work, is_acting, session
from ui.state.tasks import runner

if TYPE_CHECKING:
    from core.pipeline.dataset import Dataset
    from core.workspace import Workspace

T = TypeVar("T")


class NotReady(Exception):
    """A page was opened too early. The shell says what it needs, and links to the Load page."""


def open_source(source: Source, recipe: Recipe | None = None) -> None:
    """Start work on a file. If it cannot be read, the present work stays as it is."""
    from core.storage.project import is_project, open_project, project_pins
    from core.workspace import Workspace  # brings in scikit-learn, which the first page should not wait for

    runner()  # so that the workers are warm by the first evaluation
    recipe = Recipe() if recipe is None else recipe
    session().opening.count += 1
    try:
        workspace = open_project(source.data) if is_project(source) else Workspace(source, recipe)
    except FoldwiseError as error:
        session().opening.unread = Unread(source, recipe.read, str(error))
        return
    pins, all_of_them = project_pins(source.data) if is_project(source) else ((), True)
    work_on(Work(workspace, pins=pins))
    if not all_of_them:
        session().messages.say("Pins in this project that are damaged, or past the limits, were left out.")


def work_on(work: Work) -> None:
    now = session()
    now.start_over(work, previous=now.work if now.work.workspace else None)
    if work.kept:
        now.inputs.choices |= work.kept.choices.seen


def need_table() -> "Workspace":
    if (workspace := session().work.workspace) is None:
        raise NotReady("This page needs a table. Upload a file or pick an example first.")
    return workspace


def need_target() -> "Dataset":
    dataset = need_table().dataset
    if dataset.target is None:
        raise NotReady("This page needs a target. Choose the column to predict first.")
    return dataset


def edit(change: Edit, whole: bool = False) -> None:
    """Make an undoable edit of the recipe or, if the result cannot work, keep the recipe and note why.

    A `whole` recipe, such as a saved one, is taken just as it is.
    """
    from core.steady import notices  # brings in scikit-learn, which the first page should not wait for

    if not is_acting():
        raise RuntimeError("Only the handler of a widget may edit the recipe.")
    workspace = need_table()
    before = workspace.recipe
    try:
        asked = change(before)
        workspace.commit(asked if whole else workspace.steadied(asked))
    except ValidationError as error:
        session().messages.refusal = explained(error)
    except FoldwiseError as error:
        session().messages.refusal = str(error)
    else:
        said = [threshold_notice(before, workspace.recipe)]
        if not whole:
            said += notices(before, asked, workspace.recipe)
        session().messages.say_only(" ".join(filter(None, said)) or None)


def view(function: Callable[..., T], *args: Any) -> T:
    """`function(*args)`, remembered for this session. Tables and datasets count by their digests."""
    key = function, *(identity(arg) for arg in args)
    return need_table().views.get(key, lambda: function(*args))


def identity(arg: Any) -> Any:
    if isinstance(arg, BaseModel):
        return arg.model_dump_json()
    return tuple(arg) if isinstance(arg, list) else getattr(arg, "digest", arg)
