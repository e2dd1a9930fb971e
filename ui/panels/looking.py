"""What a join or a history would do, before it is added."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.figures import looking
from core.markdown import code
from core.pipeline.further import doubts_about
from core.pipeline.key_offers import key_offers
from core.pipeline.looking_drafts import time_of
from core.pipeline.outcomes import with_outcomes_from_the_past
from core.pipeline.row_window import row_window, telling_row
from core.pipeline.suggest import with_role
from core.portable.history import History
from core.recipe.recipe import Recipe, Step
from core.steps._matches import Matches, matches_of
from core.steps.catalog import STEPS
from core.steps.join import join_of
from core.table.table import Table
from ui.components import charts
from ui.components.text import contained, inform, warn
from ui.components.widgets import Bound, button, kept
from ui.state.work import edit, need_table, view


def suggested_keys(step: Step, on_change: Callable[[Callable[[Step], Step]], None]) -> None:
    workspace, name = need_table(), str(step.params.get("table"))
    if (other := workspace.further.get(name)) is None:
        return
    table = workspace.prepared
    offers = {
        each.label: each.params for each in view(key_offers, table, other, name, view(time_of, table, workspace.recipe))
    }
    keys = {key: step.params[key] for key in ("table", "on", "other_on", "time", "other_time") if key in step.params}
    present = next((label for label, params in offers.items() if params == keys), None)
    Bound("join:suggested", present, lambda label: on_change(lambda old: old.but(params=offers[label]))).selectbox(
        "Suggested keys",
        list(offers),
        placeholder="Choose" if offers else "None found: choose them below",
    )


def _matches(before: Table, step: Step, _: Table | None) -> Matches:
    return matches_of(join_of(STEPS["join"].resolve(step.params), before), before)


def matches(before: Table, step: Step) -> bool:
    """Returns whether any row has one."""
    found = view(_matches, before, step, before.further.get(str(step.params.get("table"))))
    warn(*doubts_about({found.table: before.further[found.table]})[:3])
    charts.show(looking.matches(found), "join-matches")
    warn(*filter(None, [found.why_not]))
    if len(found.missed):
        with st.expander("The commonest keys without a match", type="compact", expanded=not found.matched):
            charts.table(found.missed, "Keys that the other table lacks, with their numbers of rows")
    return bool(found.matched)


def window(before: Table, after: Table, recipe: Recipe) -> None:
    """Of the history that made the last column."""
    made = after.derivations[-1]
    how = made.fetch
    assert isinstance(how, History) and how.time
    refused: list[str] = []
    with contained(refused.append):
        with_outcomes_from_the_past(after, recipe)
    warn(*refused)
    if refused and recipe.with_role("time") != [how.time]:
        time_role_button(how.time)
    views, rows = need_table().views, before.file or before
    row = kept(
        f"history:row:{how.table}:{how.key}", views.get(("row", after.digest), partial(telling_row, before, made))
    )
    with contained(inform):
        found = views.get(("window", after.digest, row.value), partial(row_window, before, after, how, row.value))
        charts.show(looking.window(found), "history-window")
    row.number("Look at another row", 1, rows.rows, width=220)


def time_role_button(name: str) -> None:
    button(
        f"Give {code(name)} the time role",
        key="history:time role",
        icon=":material/schedule:",
        help="Models then train on earlier rows, and are judged on later ones.",
        on_click=edit,
        args=(lambda recipe: with_role(recipe, "time", [name]),),
    )
