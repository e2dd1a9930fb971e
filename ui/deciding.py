"""The controls of the Decide page."""

import streamlit as st

from core.errors import FoldwiseError
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import METRICS
from core.evaluation.thresholds import CUT_METRICS, Goal, Rule, Tradeoff
from ui.state import session
from ui.text import code, refuse
from ui.widgets import bound, kept, pick

_GOALS: dict[Goal, str] = {
    "cost": "The cost of mistakes",
    "metric": "A metric",
    "recall": "A required recall",
    "precision": "A required precision",
    "capacity": "A capacity",
}


def rule_form(evaluation: Evaluation) -> tuple[Rule, float | None]:
    """The rule, and the positive class's share in deployment if that differs."""
    target, rows = evaluation.target, len(evaluation.out_of_fold().rows)
    positive, goal = (
        code(target.names[target.positive or 0]),
        pick("Choose it by", list(_GOALS), "decide:goal", format_func=_GOALS.get),
    )
    if goal == "cost":
        alarm = st.number_input("A false alarm costs", 0.0, step=1.0, format="%g", **kept("decide:fp", 1.0))
        miss = st.number_input(f"A missed {positive} costs", 0.0, step=1.0, format="%g", **kept("decide:fn", 1.0))
        rule = Rule(goal, alarm, miss)
    elif goal == "metric":
        rule = Rule(
            goal, metric=pick("The highest", CUT_METRICS, "decide:metric", format_func=lambda name: METRICS[name].label)
        )
    elif goal == "capacity":
        top = st.number_input("Act on the top", 1, step=10, **kept("decide:top", min(500, max(rows // 10, 1))))
        rule = Rule(
            goal, top=top, among=st.number_input("Of so many rows scored", 1, step=100, **kept("decide:among", rows))
        )
    else:
        rule = Rule(
            goal,
            least=st.number_input(f"{goal.capitalize()}, at least", 0.01, 1.0, step=0.05, **kept("decide:least", 0.9)),
        )
    share = st.number_input(
        f"Share of {positive} in deployment",
        0.0001,
        0.9999,
        None,
        0.01,
        "%g",
        placeholder="As in this table",
        help="If the class will be rarer or commoner than it is here.",
        **kept("decide:share", None),
    )
    return rule, share


def slider(tradeoff: Tradeoff, rule: Rule) -> float:
    """It starts at the rule's choice, and goes back there when the rule changes."""
    try:
        chosen = tradeoff.chosen(rule)
    except FoldwiseError as error:
        refuse(str(error))
        chosen = tradeoff.usual
    choices, (low, high, step) = session().choices, tradeoff.span
    moved_from, value = choices.get("decide:moved", (None, chosen))
    value = min(max(value if moved_from == (rule, chosen) else chosen, low), high)
    state = bound(
        "decide:threshold", value, lambda new: choices.update({"decide:moved": ((rule, chosen), round(new, 12))})
    )
    what = "probability" if tradeoff.probabilities else "score"
    st.slider(f"Threshold: a row is positive from this {what} up", low, high, step=step, format="%.3f", **state)
    return value
