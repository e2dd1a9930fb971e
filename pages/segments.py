"""Groups of similar rows: whether there are any, what sets each apart, and their names."""

import streamlit as st

from core.figures import segments as figures
from core.segments.survey import survey
from ui.components import charts
from ui.components.segment_jobs import worked_out
from ui.components.text import contained, inform, remark, warn
from ui.components.widgets import sections
from ui.panels import segment_profiles
from ui.panels.segment_form import SegmentForm
from ui.state.work import need_table, view

st.title("Segments")
workspace = need_table()
dataset, form = workspace.dataset, SegmentForm(workspace)
left, result = st.columns([1, 3.2], gap="medium")
surveyed = None

with result, contained(inform):  # a table that can have no segments is nobody's mistake
    surveyed = worked_out("Looking for groups", survey, dataset, form.earlier, form.step.columns)
with left, st.container(border=True):
    form.draw(surveyed)

if surveyed:
    with result, contained():
        segment_profiles.verdict(surveyed, form)
        section = sections("segments:section", "Profiles", "Map", "How many")
        if section == "How many":
            charts.pair(figures.silhouettes(surveyed), "silhouettes", figures.stabilities(surveyed), "stability")
        elif found := form.segments():
            warn(*found.warnings)
            if section == "Map":
                charts.show(view(figures.map_of, dataset, found), "segment-map")
            else:
                charts.show(figures.heat_map(found), "segment-profiles")
            remark(*found.notes)
            segment_profiles.cards(dataset, found, form)
