"""The controls of the Decide page."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.errors import FoldwiseError
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import METRICS
from core.evaluation.tradeoff import CUT_METRICS, Tradeoff
from core.markdown import code
from core.recipe.rule import Goal, Rule
from core.table.table import digest_of
from ui.components.text import refuse
from ui.components.widgets import Bound, button, kept, pick
from ui.state.session import panel_state

_GOALS: dict[Goal, str] = {
    "cost": "The cost of mistakes",
    "metric": "A metric",
    "recall": "A required recall",
    "precision": "A required precision",
    "capacity": "A capacity",
}


@dataclass
class _Slider:
    moved_from: tuple[Rule, float, float | None] | None = None
    moved_to: float = 0


def rule_form(evaluation: Evaluation, last: Rule | None) -> Rule:
    """It starts from the rule that the recipe's threshold was last chosen by."""
    target, rows = evaluation.target, len(evaluation.out_of_fold().rows)
    start, positive = last or Rule(top=min(500, max(rows // 10, 1))), code(target.names[target.positive or 0])
    key = f"decide:{digest_of(last)}"

    def number(label: str, field: str, value: float, *limits: Any, **more: Any) -> dict[str, Any]:
        return {field: kept(f"{key}:{field}", value).number(label, *limits, **more)}

    goal = pick("Choose it by", list(_GOALS), f"{key}:goal", start.goal, format_func=_GOALS.get)
    cost = {"step": 1.0, "format": "%g"}
    if goal == "cost":
        asked = number("A false alarm costs", "false_positive", float(start.false_positive), 0.0, **cost)
        asked |= number(f"A missed {positive} costs", "false_negative", float(start.false_negative), 0.0, **cost)
        if target.weights is not None:
            st.caption("Each cost is for one unit of weight.")
    elif goal == "metric":
        labels = {name: METRICS[name].label for name in CUT_METRICS}
        asked = {"metric": pick("The highest", CUT_METRICS, f"{key}:metric", start.metric, format_func=labels.get)}
    elif goal == "capacity":
        asked = number("Act on the top", "top", start.top, 1, step=10)
        of = "Of so many rows scored" if target.weights is None else "Of so much weight scored"
        asked |= number(of, "among", start.among or rows, 1, step=100)
    else:
        asked = number(f"{goal.capitalize()}, at least", "least", float(start.least), 0.01, 1.0, step=0.05)
    asked["share"] = kept(f"{key}:share", start.share).optional_number(
        f"Share of {positive} in deployment",
        0.0001,
        0.9999,
        none="As in this table",
        help="If the class will be rarer or commoner than it is here.",
    )
    return Rule(goal, **asked)


def slider(tradeoff: Tradeoff, rule: Rule, held: float | None) -> float:
    """It starts at the threshold `held` for this rule or else at the rule's choice, and returns when those change."""
    try:
        chosen = tradeoff.chosen(rule)
    except FoldwiseError as error:
        refuse(str(error))
        chosen = tradeoff.usual
    last, start = panel_state(_Slider), (rule, chosen, held)
    low, high, step = tradeoff.span
    value = chosen if held is None else held
    if last.moved_from == start:
        value = last.moved_to
    value = min(max(value, low), high)

    def move(new: float) -> None:
        last.moved_from, last.moved_to = start, new if new == chosen else round(new, 12)

    state = Bound("decide:threshold", value, move)
    what = "probability" if tradeoff.probabilities else "score"
    state.slider(f"Threshold: a row is positive from this {what} up", low, high, step=step, format="%.3f")
    if value != chosen:
        button(f"Go to {chosen:g}, the rule's choice", icon=":material/undo:", on_click=move, args=(chosen,))
    return value
