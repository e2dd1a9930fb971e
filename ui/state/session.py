"""What one browser session holds. Nothing here is shared between sessions."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st
from pydantic import BaseModel, ValidationError

from core.errors import FoldwiseError
from core.recipe.edits import Edit
from core.recipe.recipe import Recipe, explained, threshold_notice
from core.table.options import ReadOptions
from core.table.source import Source
from ui.state.tasks import Tasks, runner

if TYPE_CHECKING:
    from core.evaluation.runs import Run
    from core.pipeline.dataset import Dataset
    from core.storage.kept import Kept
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
class Shown:
    """What the browser has of one widget."""

    widget: str
    """Its key in Streamlit."""
    value: Any
    form: object
    on_change: Callable[[Any], object]


@dataclass
class Work:
    """A table, and all that has been done with it."""

    workspace: "Workspace | None" = None
    tasks: Tasks = field(default_factory=Tasks)
    test_looks: set[str] = field(default_factory=set)
    """The evaluations whose test scores have been shown."""
    runs: "list[Run]" = field(default_factory=list)
    kept: "Kept | None" = None
    saved: dict[str, object] = field(default_factory=dict)
    """A mark of each result as the disk has it."""


@dataclass
class Session(Work):
    browser: str = field(default_factory=secrets.token_hex)
    """Kept work is listed to the browsers that have opened it."""
    previous: Work | None = None
    """The table before this one, so that one wrong click loses no work."""
    damaged: str | None = None
    """The token of kept work that could not be opened."""
    openings: int = 0
    """How many files have been tried. Widgets with this in their key start afresh after each."""
    unread: Unread | None = None
    refusal: str | None = None
    """Why the last edit was not made."""
    choices: dict[str, Any] = field(default_factory=dict)
    """What the user has picked on the pages but is no part of the recipe, such as a chart's columns."""
    notice: str | None = None
    """Something to say at the top of the page, until the page or the recipe changes."""
    noticed_at: object = None
    unsaved: str | None = None
    """Why the work could not be kept."""
    shown: dict[str, Shown] = field(default_factory=dict)
    handlers: dict[str, Callable[[Any], object]] = field(default_factory=dict)
    """What each button does."""
    acts: deque[Callable[[], object]] = field(default_factory=deque)
    """What the user has done, and no run has carried out yet."""
    entries: int = 0
    """How many values the user has entered."""
    waiting: str | None = None
    """The key of an offer that was clicked before the page had caught up with an entry."""
    lock: RLock = field(default_factory=RLock)

    def start_over(self, **given: Any) -> None:
        """Forgets the table and all that goes with it, even the widgets, whose late reports then do nothing."""
        self.tasks.let_go()
        vars(self).update(vars(Session(browser=self.browser, openings=self.openings + 1, lock=self.lock, **given)))

    def say(self, notice: str) -> None:
        """Beside whatever else this run has to say."""
        unsaid = self.notice if self.noticed_at is None else None
        self.notice, self.noticed_at = f"{unsaid} {notice}" if unsaid else notice, None


_ACTING: ContextVar[Session | None] = ContextVar("acting", default=None)


def session() -> Session:
    if now := _ACTING.get():
        return now
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]


@contextmanager
def acting(now: Session) -> Iterator[None]:
    """Inside, no other run changes the session, and reaching it gives Streamlit no chance to stop this one."""
    with now.lock:
        token = _ACTING.set(now)
        try:
            yield
        finally:
            _ACTING.reset(token)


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
    work_on(Work(workspace))


def work_on(work: Work) -> None:
    now = session()
    present = Work(**{each.name: getattr(now, each.name) for each in fields(Work)})
    now.start_over(**vars(work), previous=present if present.workspace else None)


def need_table() -> "Workspace":
    if (workspace := session().workspace) is None:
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

    if _ACTING.get() is None:
        raise RuntimeError("Only the handler of a widget may edit the recipe.")
    workspace = need_table()
    before = workspace.recipe
    try:
        asked = change(before)
        workspace.commit(asked if whole else workspace.steadied(asked))
    except (FoldwiseError, ValidationError) as error:
        session().refusal = explained(error) if isinstance(error, ValidationError) else str(error)
    else:
        said = [
            threshold_notice(before, workspace.recipe),
            *([] if whole else notices(before, asked, workspace.recipe)),
        ]
        session().notice, session().noticed_at = " ".join(filter(None, said)) or None, None


def view(function: Callable[..., T], *args: Any) -> T:
    """`function(*args)`, remembered for this session. Tables and datasets count by their digests."""
    key = function, *(identity(arg) for arg in args)
    return need_table().views.get(key, lambda: function(*args))


def identity(arg: Any) -> Any:
    if isinstance(arg, BaseModel):
        return arg.model_dump_json()
    return tuple(arg) if isinstance(arg, list) else getattr(arg, "digest", arg)
