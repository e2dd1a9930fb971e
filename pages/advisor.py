"""What would make the score a lie, and what each step is worth."""

import streamlit as st

from core.advice.scope import ALL_CLEAR
from core.advice.worth import worth_of_steps
from ui.components.jobs import computed, is_small
from ui.components.text import contained
from ui.components.widgets import sections
from ui.panels import advice, questions
from ui.panels.evaluating import evaluated, latest, metric_picker
from ui.state.work import need_table, need_target

st.title("Advisor")
workspace, dataset = need_table(), need_target()
recipe = workspace.recipe

if sections("advisor:section", "Findings", "What is each step worth?") == "Findings":
    found = advice.findings(workspace)
    standing = [each for each in found if not each.is_dismissed(recipe)]
    for finding in standing:
        advice.card(workspace, finding)
    verdict = st.container()
    advice.dismissed([each for each in found if each not in standing])
    asking = st.container()
    questions.what_was_checked(dataset, recipe)
    with contained():
        if not (is_small(dataset) or latest(workspace)[1]):
            st.caption("The checks for a lack of signal and for overfitting wait for a score on all the rows.")
        evaluated(dataset, recipe)  # first, as it is the shorter job
    with asking:
        settled = questions.section(dataset, recipe)
    if found and not standing:
        verdict.info("No finding is open, as you have chosen to leave what the checks found.", icon=":material/info:")
    elif not standing and settled:
        verdict.success(ALL_CLEAR, icon=":material/check:")
    elif not standing:
        verdict.info(ALL_CLEAR, icon=":material/info:")
elif any(place.step.enabled for place in recipe.places()):
    metric = metric_picker()
    if worth := computed(
        "worth",
        "Weighing each step",
        worth_of_steps,
        dataset,
        recipe.bare(),
        unasked=is_small(dataset),
        ask="Weigh each step",
        outdated=False,
    ):
        advice.worth(worth, metric, "worth-of-steps")
else:
    st.info("The recipe has no steps yet.")
