"""What if: a form with one row's raw values, whose answer and explanation follow each edit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from core.evaluation.sureness.calibration import LEVELS, USUAL_LEVEL
from core.evaluation.yardstick import Yardstick
from core.explain.reasons import signed
from core.export.schema import ColumnSchema
from core.export.scoring.one_row import Start, answer_to
from core.export.shipped import Shipped
from core.figures.drift import row_answer
from core.figures.effects import waterfall
from core.markdown import code, prose
from core.phrases import figure, listed, quoted
from ui.components import charts
from ui.components.navigation import go_to
from ui.components.text import say, warn
from ui.components.widgets import Bound, button, pick
from ui.state.session import panel_state
from ui.state.work import need_table

_MOST_FIELDS, _MOST_LEVELS = 120, 1000
SECTION = "What if"


@dataclass
class WhatIf:
    start: Start = field(default_factory=Start)
    edits: dict[str, Any] = field(default_factory=dict)
    """By the column's kind and name, so that none outlasts a change of kind."""
    opened: int = 0
    number: int | None = None
    """Of the table's row that it starts at, if that was typed in."""

    def start_at(self, number: int | None) -> None:
        rows, self.number, self.edits = need_table().table.frame, number, {}
        self.start = Start.at(f"row {number:,} of the training file", rows, number - 1) if number else Start()

    @property
    def sections_key(self) -> str:
        """New tabs take the place of the old when a row is sent here, as nothing is written to a widget."""
        return f"score:section:{self.opened}"


def what_if_button(start: Start, key: str, **more: Any) -> None:
    def opened() -> None:
        state = panel_state(WhatIf)
        state.start, state.edits, state.number, state.opened = start, {}, None, state.opened + 1
        go_to("score", {state.sections_key: SECTION})

    button("What if this row were different?", key=key, on_click=opened, icon=":material/tune:", **more)


def level_picker(model: Shipped, key: str, default: float) -> float | None:
    label = "Possible classes at" if model.schema.target and model.schema.target.names else "Interval"
    level = pick(
        label, (0.0, *LEVELS), key, default, format_func=lambda each: f"{each:.0%}" if each else "None", width=150
    )
    return level or None


def what_if(model: Shipped) -> None:
    state, columns = panel_state(WhatIf), model.schema.columns
    first = state.start.row_for(model.schema)
    row = {name: state.edits.get(f"{column.kind}:{name}", first[name]) for name, column in columns.items()}
    changed = [name for name in row if row[name] != first[name]]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        limit = f" Only the first {_MOST_FIELDS} can be changed." if len(columns) > _MOST_FIELDS else ""
        edited = f" Changed: {listed(changed)}." if changed else " Change one, and the answer follows."
        st.markdown(prose(f"The fields start at {state.start.name}.{limit}{edited}"), width="stretch")
        Bound("what if:row", state.number, state.start_at).optional_number(
            "Start at the table's row", 1, need_table().table.rows, none="A typical row", whole=True, width=170
        )
        button("Start over", key="what if:again", on_click=state.edits.clear, disabled=not changed)
        level = None
        if model.schema.target:
            level = level_picker(model, "what if:level", USUAL_LEVEL if model.calibration.allows(USUAL_LEVEL) else 0)
    form, result = st.columns([2, 3], gap="medium")
    box = form.container(height=620 if len(columns) > 14 else "content")
    with box, st.grid(min_column_width=170, gap="small"):
        for name, column in list(columns.items())[:_MOST_FIELDS]:
            _field(name, column, row[name], state.edits)
    with result:
        _answer(model, row, first if changed else None, level)


def _field(name: str, column: ColumnSchema, value: Any, edits: dict[str, Any]) -> None:
    label, key = code(name), f"{column.kind}:{name}"
    bound = partial(Bound, f"row:{key}", on_change=lambda new: edits.update({key: None if new == "" else new}))
    if column.kind == "numeric":
        label += " (hours since midnight)" if column.hours else " (seconds)" if column.durations else ""
        bound(value).optional_number(label, none="Missing")
    elif column.kind == "datetime":
        bound(value).moment(label)
    elif column.levels:
        levels = list(dict.fromkeys([*column.levels[:_MOST_LEVELS], value or "", ""]))
        bound(value or "").selectbox(label, levels, format_func=lambda level: level or "Missing")
    else:
        bound(value or "").text(label)


def _answer(model: Shipped, row: Mapping[str, Any], first: Mapping[str, Any] | None, level: float | None) -> None:
    found, target = answer_to(model, row, first, level), model.schema.target
    if target is None or found.number is None:
        charts.table(found.answer.T.reset_index(names="Column").rename(columns={0: "Value"}), "The answer for this row")
        return
    cells = found.answer.iloc[0]
    with st.container(horizontal=True):
        change = None if found.change is None else f"{signed(found.change) if found.change else 0} from the start"
        moved = partial(st.metric, border=True, delta=change, delta_color="off")
        if target.names:
            st.metric(f"Predicted {code(target.name)}", code(str(cells["prediction"])), border=True)
            moved(f"{found.measure.capitalize()} of {code(found.of)}", figure(found.number))
        else:
            loss = Yardstick.of(model.recipe)
            quantile = f"{loss.quantile:g} quantile of " if loss.own == "quantile_loss" else ""
            moved(f"Predicted {quantile}{code(target.name)}", figure(found.number))
        if "lower" in cells:
            bounds = f"{figure(cells['lower'])} to {figure(cells['upper'])}"
            st.metric(f"{level:.0%} interval", bounds, border=True)
    if "possible" in cells:
        say(f"Possible at {level:.0%}: {quoted(cells['possible'], 200)}.")
    warn(*found.doubts)
    if found.effects:
        charts.show(waterfall(found.effects, "the row in the form"), "what-if")
    if len(target.names) > 2:
        charts.show(row_answer(found.answer), "row")
