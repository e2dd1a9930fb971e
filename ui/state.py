"""What one browser session holds. Nothing here is shared between sessions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from pydantic import BaseModel, ValidationError

from core.errors import FoldwiseError
from core.recipe.recipe import Recipe, explained, threshold_notice
from core.table.options import ReadOptions
from core.table.source import Source
from ui.tasks import Tasks, runner

if TYPE_CHECKING:
    from core.evaluation.runs import Run
    from core.pipeline.dataset import Dataset
    from core.workspace import Workspace

T = TypeVar("T")


class NotReady(Exception):
    """A page was opened too early. The shell says what it needs, and links to the Load page."""


@dataclass(frozen=True)
class Unread:
    """A file that could not be read, kept so that other reading options can be tried on it."""

    source: Source
    options: ReadOptions
    problem: str


@dataclass
class Session:
    workspace: "Workspace | None" = None
    previous: "Workspace | None" = None
    """The table before this one, with its recipe, so that one wrong click loses no work."""
    openings: int = 0
    """How many files have been tried. Widgets with this in their key start afresh after each."""
    unread: Unread | None = None
    refusal: str | None = None
    """Why the last edit was not made."""
    tasks: Tasks = field(default_factory=Tasks)
    choices: dict[str, Any] = field(default_factory=dict)
    """What the user has picked on the pages but is no part of the recipe, such as a chart's columns."""
    test_looks: set[str] = field(default_factory=set)
    """The evaluations whose test scores have been shown."""
    runs: "list[Run]" = field(default_factory=list)
    notice: str | None = None
    """Something to say at the top of the page, until the page or the recipe changes."""
    noticed_at: object = None
    token: str | None = None
    """What the work is kept under on disk."""
    earlier: list[str] = field(default_factory=list)
    """The tokens of the tables opened before, so that deleting reaches them too."""
    saved: dict[str, object] = field(default_factory=dict)
    unsaved: str | None = None
    """Why the work could not be kept."""
    handlers: dict[str, Callable[[], object]] = field(default_factory=dict)
    """What each widget on the page does."""


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


def open_source(source: Source, recipe: Recipe | None = None) -> None:
    """Start work on a file. If it cannot be read, the present work stays as it is."""
    from core.storage.project import is_project, open_project
    from core.workspace import Workspace  # brings in scikit-learn, which the first page should not wait for

    runner()  # so that the workers are warm by the first evaluation
    recipe = Recipe() if recipe is None else recipe
    session().openings += 1
    try:
        workspace = open_project(source.data) if is_project(source) else Workspace(source, recipe)
    except FoldwiseError as error:
        session().unread = Unread(source, recipe.read, str(error))
        return
    work_on(workspace)


def work_on(workspace: "Workspace") -> None:
    old = session()
    old.tasks.cancel_all()
    st.session_state["session"] = Session(
        workspace, old.workspace, old.openings, earlier=[*old.earlier, *filter(None, [old.token])]
    )


def need_table() -> "Workspace":
    if (workspace := session().workspace) is None:
        raise NotReady("This page needs a table. Upload a file or pick an example first.")
    return workspace


def need_target() -> "Dataset":
    dataset = need_table().dataset
    if dataset.target is None:
        raise NotReady("This page needs a target. Choose the column to predict first.")
    return dataset


def edit(change: Callable[[Recipe], Recipe]) -> None:
    """Make an undoable edit of the recipe or, if the result cannot work, keep the recipe and note why."""
    workspace = need_table()
    before = workspace.recipe
    try:
        workspace.commit(change(before))
    except (FoldwiseError, ValidationError) as error:
        session().refusal = explained(error) if isinstance(error, ValidationError) else str(error)
    else:
        session().notice, session().noticed_at = threshold_notice(before, workspace.recipe), None


def view(function: Callable[..., T], *args: Any) -> T:
    """`function(*args)`, remembered for this session. Tables and datasets count by their digests."""
    key = function, *(identity(arg) for arg in args)
    return need_table().views.get(key, lambda: function(*args))


def identity(arg: Any) -> Any:
    if isinstance(arg, BaseModel):
        return arg.model_dump_json()
    return tuple(arg) if isinstance(arg, list) else getattr(arg, "digest", arg)
