"""Looking for a better model: side by side, by the autopilot, or by a search over its parameters."""

import streamlit as st

from core.evaluation.engine import with_model
from core.models.catalog import MODELS
from core.tuning.search import with_suited_search
from ui.components.text import contained, inform
from ui.components.widgets import sections
from ui.panels import comparing, piloting, searching
from ui.panels.search_form import search_form
from ui.state.session import session
from ui.state.work import need_table, need_target

st.title("Compare and tune")
workspace, dataset = need_table(), need_target()
of_classes = ["Imbalance"] if dataset.needing_target().classes else []
tabs = "Compare models", "Autopilot", "Tune", "Nested cross-validation", *of_classes, "Runs so far"
tasks = session().work.tasks
# After a refresh, it opens where the long work is.
begun = [tab for name, tab in (("search", "Tune"), ("autopilot", "Autopilot")) if tasks.latest(name)]
section = sections("compare:section", *tabs, first=begun[0] if begun else None)

if section == "Compare models":
    comparing.models(workspace)
elif section == "Autopilot":
    with contained():
        piloting.panel(workspace)
elif section == "Imbalance":
    comparing.remedies(workspace)
elif section == "Runs so far":
    comparing.earlier_runs(workspace)
elif workspace.recipe.members:
    inform(
        "A blend is tuned as it is found, so give the Autopilot more time. To tune one member, keep only that one on "
        "the Evaluate page."
    )
else:
    recipe = with_suited_search(dataset, with_model(workspace.recipe, dataset))
    form, result = st.columns([1.15, 3], gap="medium")
    with form, st.container(border=True):
        st.markdown(f"**{MODELS[recipe.model.kind].label}**" if recipe.model else "")
        search_form(dataset, recipe)
    with result, contained():
        (searching.search_panel if section == "Tune" else searching.nested_panel)(dataset, recipe)
