"""Where the gaps are, whether they look random, and what to do about them."""

import streamlit as st

from core.explore.gaps import gaps_of
from core.explore.randomness import CAVEAT, randomness
from core.figures import gaps as figures
from core.figures.imputers import imputer_distributions, imputer_errors
from core.pipeline.drafts import first_filling
from core.pipeline.imputers import compare_imputers
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.text import remark
from ui.components.widgets import pick, sections
from ui.panels.steps import workbench
from ui.state.work import need_table, view

st.title("Missing values")
workspace = need_table()
table, dataset = workspace.prepared, workspace.dataset
gaps = view(gaps_of, table)
with_gaps = list(gaps.by_column.index)

with st.container():  # always there, so that a new step does not shift and redraw the form below
    if table.digest != workspace.table.digest:
        st.caption(f"After the recipe's filters and derived columns: {table.rows:,} of {workspace.table.rows:,} rows.")
    if not with_gaps:
        st.success(
            "There are no gaps. If new rows have some, the pipeline fills them by default.", icon=":material/check:"
        )
# They stay when a step here drops the last gap, or the open tab would be lost.
analyses = ["Where", "Together", "Is it random?"] if with_gaps or len(view(gaps_of, workspace.table).by_column) else []
section = sections("missing:section", *analyses, "Fill or drop", "Compare imputers")

if section in analyses and not with_gaps:
    st.caption("The file has gaps, but only in rows that the recipe leaves out.")

elif section == "Where":
    left, right = st.columns(2, gap="medium")
    with left:
        charts.show(view(figures.by_column, gaps), "missing-by-column")
    with right:
        charts.show(view(figures.pattern, gaps), "missing-pattern")
    charts.show(view(figures.by_row, gaps), "missing-by-row")

elif section == "Together":
    charts.show(view(figures.combinations, gaps), "missing-combinations")
    charts.show(view(figures.together, gaps), "missing-together")

elif section == "Is it random?":
    column = pick("Rows with a gap in", with_gaps, "missing:column", width=320)
    # The target's own gaps are in no split; for any other column, the test rows stay unseen.
    rows = table if column == workspace.recipe.target else workspace.training_part(table)
    found = view(randomness, rows, column, workspace.class_columns)
    charts.show(figures.differences(found, workspace.recipe.target), "missing-at-random")
    st.info(CAVEAT, icon=":material/info:")
    charts.table(found.tests, "A test for each other column")
    remark(
        f"From {rows.rows:,} {'training ' * (rows.rows < table.rows)}rows. The p-values are corrected by Holm's method."
    )

elif section == "Fill or drop":
    workbench("missing", first_filling(dataset, with_gaps))

else:
    numbers = [name for name, sort in dataset.types.items() if sort == "numeric"]
    if numbers:
        column = pick(
            "Hide known values of",
            numbers,
            "missing:compared",
            next((n for n in with_gaps if n in numbers), None),
            width=320,
        )
        compared = computed(
            "imputers",
            "Comparing imputers",
            compare_imputers,
            dataset,
            column,
            unasked=is_small(dataset),
            ask="Compare the imputers",
        )
        if compared:
            left, right = st.columns([2, 3], gap="medium")
            with left:
                charts.show(imputer_errors(compared), "imputer-errors")
            with right:
                charts.show(imputer_distributions(compared), "imputer-distributions")
    else:
        st.info("Comparing imputers needs a numeric feature.")
