"""Where to cut the score, given what each kind of mistake costs."""

from functools import partial

import streamlit as st

from core.advice.scores import skews_probabilities
from core.evaluation.engine import with_model
from core.evaluation.thresholds import fairly_decided, out_of_fold_tradeoff, outcomes
from core.figures import thresholds as figures
from core.recipe.edits import carried_over
from ui.components import charts
from ui.components.text import contained
from ui.components.widgets import button, offer
from ui.panels import advice, results
from ui.panels.deciding import rule_form, slider
from ui.panels.evaluating import evaluated
from ui.panels.roles import positive_picker
from ui.state.session import session
from ui.state.work import edit, need_table, need_target, view

st.title("Decide")
workspace, dataset = need_table(), need_target()
recipe, target = with_model(workspace.recipe, dataset), dataset.needing_target()

if target.positive is None:
    st.info("A threshold needs a target of two classes. Clean and derive can make one, such as above or below a value.")
elif evaluation := evaluated(dataset, recipe):
    form, result = st.columns([1, 3], gap="medium")
    with form, st.container(border=True):
        positive_picker(target)
        rule = rule_form(evaluation, recipe.threshold_rule)
    with result, contained():
        advice.beside_the_score()
        tradeoff = view(out_of_fold_tradeoff, evaluation, rule.share)
        held = evaluation.threshold
        threshold = slider(tradeoff, rule, held if recipe.threshold_rule == rule else None)
        with st.container(horizontal=True, vertical_alignment="center"):
            done = held == threshold and recipe.threshold_rule == rule
            label = f"{threshold:g} is in the recipe" if done else f"Use {threshold:g} as the threshold"
            use = carried_over(workspace.recipe, recipe.with_threshold(threshold).but(threshold_rule=rule))
            offer(label, "decide:use", partial(edit, use), type="primary", disabled=done)
            if held is not None:
                button(f"Remove the threshold {held:g}", on_click=edit, args=(lambda r: r.with_threshold(None),))
            st.caption("It then holds in this recipe's metrics and charts, and in the pickle.")
        with_test = held == threshold and evaluation.digest in session().work.test_looks
        by_rule = tradeoff.cuts_as_chosen(threshold, rule)
        fair = view(fairly_decided, evaluation, dataset, threshold, rule) if by_rule else None
        gives = outcomes(evaluation, tradeoff, threshold, rule, fair, with_test)
        results.score_table(gives, "What the threshold gives")
        if by_rule:
            st.caption("To allow for the choice, each fold is cut where the rule would cut on the other folds.")
        if evaluation.optimism:
            st.caption("The first row's metrics allow for the search too. Its costs take the parameters as given.")
        charts.pair(
            figures.matrix(tradeoff, threshold, target).of(evaluation.model),
            "decision",
            figures.against_threshold(tradeoff, rule, threshold).of(evaluation.model),
            "threshold",
        )
        if evaluation.folds[0].predictions.probabilities and skews_probabilities(recipe):
            st.caption(
                "Class weights or resampling inflate the rare class's probability. Calibration, on Evaluate, "
                "mends that."
            )
        if held == threshold:
            results.test_button(evaluation)
        elif evaluation.test:
            st.caption("Once this threshold is in the recipe, the test rows can give its fair scores.")
