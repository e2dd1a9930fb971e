"""Predictions for a new file, or for one row that is typed in."""

import streamlit as st

from ui.components.widgets import sections
from ui.panels.delivering import contents_for_scoring, delivered
from ui.panels.newer_tables import with_newer_tables
from ui.panels.scoring import score_a_file
from ui.panels.what_if import SECTION, WhatIf, what_if
from ui.state.session import panel_state
from ui.state.work import need_table

st.title("Predict")
workspace = need_table()
contents = contents_for_scoring(workspace)
if (delivery := delivered(workspace, contents)) and (model := with_newer_tables(delivery.bundle.shipped)):
    if contents.rows == "train":
        st.caption("The pipeline is fitted on the training rows only, as set on the Export page.")
    if (threshold := delivery.recipe.threshold) is not None:
        st.caption(f"A row is positive from a score of {threshold:g} up, as set on the Decide page.")
    if sections(panel_state(WhatIf).sections_key, "A file", SECTION) == SECTION:
        what_if(model)
    else:
        score_a_file(model)
