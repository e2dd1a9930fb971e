"""A filter on the rows that the Table and Plots pages show. It is a way of looking, until it is added to the recipe."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import streamlit as st

from core.explore.levels import MISSING
from core.explore.row_rule import RowRule, Rules, level_choices
from core.markdown import code
from core.phrases import joined, listed, quoted
from core.pipeline.view_steps import with_filter
from core.table.options import Kind
from core.table.table import Table
from core.workspace import Workspace
from ui.components.widgets import Bound, button
from ui.state.session import panel_state, session
from ui.state.work import edit, need_table, view

_TESTS = {
    "between": "Is between",
    "in": "Is one of",
    "not_in": "Is none of",
    "contains": "Contains",
    "lacks": "Does not contain",
    "missing": "Is missing",
    "present": "Is not missing",
}
_OF_KIND: dict[Kind, tuple[str, ...]] = {
    "numeric": ("between",),
    "datetime": ("between",),
    "boolean": ("in", "not_in"),
    "categorical": ("in", "not_in", "contains", "lacks"),
    "identifier": ("contains", "lacks", "in", "not_in"),
    "text": ("contains", "lacks"),
}
"""The first is the default. Gaps can be asked for in every kind."""


@dataclass
class _Entry:
    """What has been entered for one column. Only the fields of its test count."""

    kind: Kind
    test: str
    levels: list[str] = field(default_factory=list)
    text: str = ""
    low: Any = None
    high: Any = None

    def rule(self, name: str) -> RowRule | None:
        if self.test in ("missing", "present"):
            return RowRule(name, (MISSING,), negated=self.test == "present")
        if self.test == "between":
            return None if self.low is None and self.high is None else RowRule(name, low=self.low, high=self.high)
        if self.test in ("in", "not_in"):
            return RowRule(name, tuple(self.levels), negated=self.test == "not_in") if self.levels else None
        return RowRule(name, contains=self.text, negated=self.test == "lacks") if self.text else None

    @property
    def words(self) -> str:
        if self.test == "between":
            ends = [("from", self.low), ("up to", self.high)]
            return "is " + " ".join(f"{word} {_plainly(end)}" for word, end in ends if end is not None)
        what = listed(self.levels) if self.test in ("in", "not_in") else quoted(self.text)
        test = {"in": "is", "not_in": "is not"} if len(self.levels) == 1 else {}
        return test.get(self.test, _TESTS[self.test].lower()) + f" {what}" * (self.test not in ("missing", "present"))


def _plainly(bound: float | date) -> str:
    return str(bound) if isinstance(bound, date) else f"{bound:.15g}"


@dataclass
class RowFilter:
    entries: dict[str, _Entry] = field(default_factory=dict)
    training: bool = False

    def of(self, table: Table) -> dict[str, _Entry]:
        """The others wait, while their column is absent or of another kind."""
        return {name: entry for name, entry in self.entries.items() if table.kinds.get(name) == entry.kind}

    def rules(self, table: Table) -> Rules:
        return tuple(filter(None, (entry.rule(name) for name, entry in self.of(table).items())))

    def in_words(self, table: Table) -> str:
        said = [f"{quoted(name)} {entry.words}" for name, entry in self.of(table).items() if entry.rule(name)]
        return joined(said, len(said))

    def choose(self, table: Table, names: list[str]) -> None:
        known, kinds = self.of(table), table.kinds
        self.entries = {name: known.get(name) or _Entry(kinds[name], _OF_KIND[kinds[name]][0]) for name in names}

    def clear(self) -> None:
        self.entries, self.training = {}, False

    def rename(self, names: dict[str, str]) -> None:
        self.entries = {names.get(name, name): entry for name, entry in self.entries.items()}


def row_filter(workspace: Workspace) -> Table:
    """Draws the filter, and returns the prepared rows that pass it."""
    table, state = workspace.prepared, panel_state(RowFilter)
    rules = state.rules(table)
    with filter_menu(workspace, table):
        add = (lambda: add_filter(workspace.prepared)) if rules else None
        filter_buttons(add, state.clear if state != RowFilter() else None, "filter")
    among = workspace.training_part(table) if is_training_only(workspace) else table
    shown = workspace.filtered(among, rules)
    if shown.rows < table.rows:
        which = "rows" if among is table else "training rows"
        which += f" where {state.in_words(table)}" if shown.rows < among.rows else ""
        session().messages.about_charts.append(f"Filtered to the {which}: {shown.rows:,} of {table.rows:,}.")
    return shown


def is_training_only(workspace: Workspace) -> bool:
    return panel_state(RowFilter).training and len(workspace.dataset.test) > 0


def filter_menu(workspace: Workspace, table: Table) -> Any:
    """Returns the place above its fields, which stays where it is as they come and go."""
    state = panel_state(RowFilter)
    with st.popover("Filter rows", icon=":material/filter_list:"), st.container(width=460):
        top = st.container()
        if len(workspace.dataset.test):
            why = "Keeps the test rows unseen. It never goes into the recipe."
            _bound(state, "training", "filter").toggle("Training rows only", help=why)
        entries = state.of(table)
        Bound("filter:columns", list(entries), lambda names: state.choose(table, names)).multiselect(
            "By the columns", table.names(), placeholder="Choose columns"
        )
        for name, entry in entries.items():
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                _fields(table, name, entry)
    return top


def filter_buttons(add: Callable[[], object] | None, clear: Callable[[], object] | None, key: str) -> None:
    """A button without a handler is disabled."""
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        button("Add filter to recipe", key=f"{key}:add", on_click=add or tuple, icon=":material/add:", disabled=not add)
        button("Clear filter", key=f"{key}:clear", on_click=clear or tuple, type="tertiary", disabled=not clear)


def add_filter(seen: Table, some: Rules = ()) -> bool:
    """For a handler: makes steps of the filter on this table, and of rules of which `some` one must hold.

    Returns whether the recipe took them. The filter has then done its work, and is cleared.
    """
    workspace, state = need_table(), panel_state(RowFilter)
    before = workspace.recipe
    if (rules := state.rules(seen)) or some:
        edit(lambda recipe: with_filter(recipe, seen, workspace.prepared, rules, some))
    if added := workspace.recipe != before:
        state.entries.clear()
    return added


def _bound(owner: object, attribute: str, key: str) -> Bound:
    return Bound(f"{key}:{attribute}", getattr(owner, attribute), lambda new: setattr(owner, attribute, new))


def _fields(table: Table, name: str, entry: _Entry) -> None:
    key, label = f"filter:{name}", code(name)
    tests = [*_OF_KIND[entry.kind], "missing", "present"]
    _bound(entry, "test", key).selectbox(label, tests, format_func=_TESTS.get, width=160)
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    if entry.test in ("in", "not_in"):
        levels = view(level_choices, table, name)
        only_commonest = len(levels) < len(table.column(name).cat.categories)
        _bound(entry, "levels", key).multiselect(
            f"{label} {_TESTS[entry.test].lower()}",
            levels,
            placeholder="Choose, or type any other" if only_commonest else "Any",
            accept_new_options=only_commonest,
            **hidden,
        )
    elif entry.test in ("contains", "lacks"):
        _bound(entry, "text", key).text(f"{label} {_TESTS[entry.test].lower()}", placeholder="In any case", **hidden)
    elif entry.test == "between" and entry.kind == "numeric":
        _bound(entry, "low", key).optional_number(f"{label} from", none="From", **hidden)
        _bound(entry, "high", key).optional_number(f"{label} up to", none="Up to", **hidden)
    elif entry.test == "between":
        column = table.column(name)
        for end, word, usual in (("low", "from", column.min()), ("high", "up to", column.max())):
            _day(_bound(entry, end, key), usual.date() if column.count() else None).day(f"{label} {word}", **hidden)


def _day(bound: Bound, usual: object) -> Bound:
    """No limit shows as the column's own first or last day, so that the calendar opens there."""
    return Bound(bound.key, bound.value or usual, lambda day: bound.on_change(None if day == usual else day))
