"""What one browser session holds. Nothing here is shared between sessions."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar, cast

import streamlit as st

from core.table.options import ReadOptions
from core.table.source import Source
from ui.state.background import Background
from ui.state.tasks import Tasks

if TYPE_CHECKING:
    from core.evaluation.runs import Run
    from core.storage.kept import Kept
    from core.storage.pins import Pins
    from core.workspace import Workspace

T = TypeVar("T")


@dataclass
class Work:
    """A table, and all that has been done with it."""

    workspace: "Workspace | None" = None
    tasks: Tasks = field(default_factory=Tasks)
    background: Background = field(default_factory=Background)
    test_looks: set[str] = field(default_factory=set)
    """The evaluations whose test scores have been shown."""
    runs: "list[Run]" = field(default_factory=list)
    pins: "Pins" = ()
    exported: str = ""
    """The digest of the recipe whose bundle the Export page has last offered."""
    kept: "Kept | None" = None
    saved: dict[str, object] = field(default_factory=dict)
    """A mark of each result as the disk has it."""


@dataclass(frozen=True)
class Unread:
    """A file that could not be read, kept so that other reading options can be tried on it."""

    source: Source
    options: ReadOptions
    problem: str


@dataclass
class Opening:
    """How the attempts to open a table have gone."""

    count: int = 0
    """Widgets with this in their key start afresh after each attempt."""
    unread: Unread | None = None
    damaged: str | None = None
    """The token of kept work that could not be opened."""


@dataclass
class LateLine:
    """A line about charts that may be known only at the end of the run."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass
class Messages:
    """What the top of the page has to say."""

    refusal: str | None = None
    """Why the last edit was not made."""
    unsaved: str | None = None
    """Why the work could not be kept."""
    about_charts: list[str | LateLine] = field(default_factory=list)
    """What holds for the charts that this run has yet to draw, such as a filter. Their pins and images say it too."""
    drawn_last: list[Callable[[], object]] = field(default_factory=list)
    """What fills the places that this run has kept for work in the background, in order."""
    _notice: str | None = None
    _shown_at: object = None

    def say(self, notice: str) -> None:
        """Beside whatever else this run has to say."""
        if self._notice and self._shown_at is None:
            notice = f"{self._notice} {notice}"
        self.say_only(notice)

    def say_only(self, notice: str | None) -> None:
        self._notice, self._shown_at = notice, None

    def notice_at(self, here: object) -> str | None:
        """A notice lasts for as long as `here`, the page and the recipe, is what it was first shown at."""
        if self._shown_at not in (None, here):
            self._notice = None
        self._shown_at = here if self._notice else None
        return self._notice


@dataclass
class Shown:
    """What the browser has of one widget."""

    widget: str
    """Its key in Streamlit."""
    value: object
    form: object
    on_change: Callable[[Any], object]


@dataclass
class Inputs:
    """The widgets, by their keys. Only `acts` and `widgets` reach into these."""

    choices: dict[str, object] = field(default_factory=dict)
    """The values of those that edit no part of the recipe, such as a chart's columns."""
    shown: dict[str, Shown] = field(default_factory=dict)
    handlers: dict[str, Callable[[Any], object]] = field(default_factory=dict)
    """What each button does."""
    acts: deque[Callable[[], object]] = field(default_factory=deque)
    """What the user has done, and no run has carried out yet."""
    entries: int = 0
    """How many values the user has entered."""
    waiting: str | None = None
    """The key of an offer that was clicked before the page had caught up with an entry."""
    heading_for: str | None = None
    """The key of the page that an act has asked for."""


@dataclass
class Session:
    work: Work = field(default_factory=Work)
    previous: Work | None = None
    """The table before this one, so that one wrong click loses no work."""
    opening: Opening = field(default_factory=Opening)
    messages: Messages = field(default_factory=Messages)
    inputs: Inputs = field(default_factory=Inputs)
    panels: dict[tuple[type, str], object] = field(default_factory=dict)
    """Read through `panel_state`."""
    browser: str = field(default_factory=secrets.token_hex)
    """Kept work is listed to the browsers that have opened it."""
    lock: RLock = field(default_factory=RLock)

    def start_over(self, work: Work | None = None, previous: Work | None = None) -> None:
        """Forgets the table and all that goes with it, even the widgets, whose late reports then do nothing."""
        self.work.tasks.let_go()
        self.work, self.previous = work or Work(), previous
        self.opening = Opening(self.opening.count + 1)
        self.messages, self.inputs, self.panels = Messages(), Inputs(), {}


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


def is_acting() -> bool:
    return _ACTING.get() is not None


def panel_state(kind: type[T], name: str = "") -> T:
    """What a panel remembers between runs, as a dataclass of its own. `name` tells several such panels apart."""
    return cast(T, session().panels.setdefault((kind, name), kind()))
