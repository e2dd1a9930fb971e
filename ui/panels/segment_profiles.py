"""Whether the segments are real, and a card for each."""

from functools import partial

import streamlit as st

from core.figures.segments import segmented
from core.figures.tables import rows_table
from core.markdown import code, prose
from core.pipeline.dataset import Dataset
from core.recipe.params import LONGEST_NAME
from core.segments.editing import count_of, names_in
from core.segments.found import Segments
from core.segments.survey import Survey
from ui.components import charts
from ui.components.text import remark, say, warn
from ui.components.widgets import Bound
from ui.panels.downloads import download_rows
from ui.panels.segment_form import SegmentForm
from ui.state.session import session


def verdict(surveyed: Survey, form: SegmentForm) -> None:
    doubt = None if form.is_view else surveyed.doubt(count_of(form.step))
    if not surveyed.has_groups or doubt:
        warn(caveat := " ".join(filter(None, [surveyed.verdict, doubt])))
        session().messages.about_charts.append(caveat)
    else:
        st.success(prose(surveyed.verdict), icon=":material/check_circle:")


def cards(dataset: Dataset, found: Segments, form: SegmentForm) -> None:
    given = names_in(form.step)
    for segment, (name, profile) in enumerate(zip(found.names, found.profiles, strict=True)):
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f"**{code(name) if name in given else name}** · {profile.size}", width="stretch")
                if not form.is_view:
                    Bound(f"segments:name:{segment}", name if name in given else "", partial(form.name, segment)).text(
                        f"Name of segment {segment + 1}",
                        placeholder="Give it a name",
                        max_chars=LONGEST_NAME,
                        label_visibility="collapsed",
                        width=260,
                    )
            if profile.rows:
                say(profile.sentence)
                remark(profile.rule_sentence)
                with st.expander("Typical rows", type="compact"):
                    rows = rows_table(dataset.table, profile.typical)
                    charts.table(rows, f"The rows nearest the middle of segment {segment + 1}", index=True, exact=True)
    if dataset.target:
        remark("These are the training rows' segments. In cross-validation, each fold learns its own.")
    if not form.is_view:
        download_rows(segmented(dataset, found), None, "segments", "Download every row with its segment")
