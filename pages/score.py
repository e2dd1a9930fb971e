"""Predictions for a new file, or for one row that is typed in."""

from functools import partial
from typing import Any

import streamlit as st

from core.evaluation.evaluate import shown
from core.export.output.files import to_csv, to_parquet
from core.export.schema import ColumnSchema
from core.export.scoring.score import score_row, score_source
from core.figures.drift import drift, row_answer
from core.figures.tables import answers_first
from core.markdown import code, prose
from core.phrases import counted
from ui.components import charts
from ui.components.jobs import computed
from ui.components.text import remark, say
from ui.components.widgets import kept, pick, pick_or_none, sections, uploader
from ui.panels import advice
from ui.panels.delivering import Deliverables, contents_for_scoring, delivered
from ui.panels.reading import ENCODINGS
from ui.panels.results import score_table
from ui.state.session import panel_state, session
from ui.state.work import need_table

_MOST_FIELDS = 120

st.title("Score")
workspace, asked = need_table(), panel_state(Deliverables)
contents = contents_for_scoring(workspace)
delivery = delivered(workspace, contents)
if delivery and contents.rows == "train":
    st.caption("The pipeline is fitted on the training rows only, as set on the Export page.")
if delivery and (threshold := delivery.recipe.threshold) is not None:
    st.caption(f"A row is positive from a score of {threshold:g} up, as set on the Decide page.")


def field(name: str, column: ColumnSchema) -> Any:
    label, key = code(name), f"row:{column.kind}:{name}"
    if column.kind == "numeric":
        label += " (hours since midnight)" if column.hours else " (seconds)" if column.durations else ""
        return kept(key, column.typical).optional_number(label, none="Missing")
    if column.kind == "datetime":
        usual: Any = column.typical
        return kept(key, usual and usual.to_pydatetime()).moment(label)
    if column.levels:
        return pick(
            label, [*column.levels[:1000], ""], key, column.typical or "", format_func=lambda level: level or "Missing"
        )
    return kept(key, "").text(label)


if delivery and sections("score:section", "A file", "One row") == "A file":
    key, files = f"score upload:{session().opening.count}", delivery.bundle.shipped
    uploader(
        "New rows, in any format that Load takes. For one over 1 GB, use `foldwise predict`.",
        "score upload",
        asked.score,
    )
    source = asked.new_rows
    encoding = source and pick_or_none("Encoding", ENCODINGS, f"{key}:encoding", None, "Automatic", width=200)
    if source and (scored := computed("score", "Scoring", score_source, files, source, encoding)):
        with st.container(horizontal=True, vertical_alignment="center"):
            unread = f" {scored.unread:,} of them got no answer." if scored.unread else ""
            st.markdown(
                f"{code(source.name)} has {counted(len(scored.frame), 'row')}, in their order and with all "
                f"their columns.{unread}",
                width="stretch",
            )
            download = partial(st.download_button, icon=":material/download:", on_click="ignore")
            download("scored.csv", partial(to_csv, scored.frame, style=scored.style), "scored.csv", type="primary")
            download("scored.parquet", partial(to_parquet, scored.frame), "scored.parquet")
        if doubts := [each for each in scored.warnings if each not in scored.routine]:
            st.warning("\n".join(f"- {prose(each)}" for each in doubts), icon=":material/warning:")
        if scored.routine:
            with st.expander("How the file was read", type="compact"):
                remark(*scored.routine)
        charts.table(answers_first(scored.frame, scored.added), "The first rows, with their predictions", height=280)
        left, right = st.columns([3, 2], gap="large")
        with left:
            charts.show(drift(scored.drift), "drift")
        if len(scored.scores):
            with right:
                st.subheader("Scores")
                advice.beside_the_score()
                score_table(scored.scores, "The metrics on this file", height="content")
                st.caption("The file has the target. Rows that the pipeline was fitted on flatter these.")
elif delivery:
    files = delivery.bundle.shipped
    columns = files.schema.columns
    form, result = st.columns([3, 2], gap="large")
    with form, st.grid(min_column_width=170, gap="small"):
        row = {name: field(name, column) for name, column in list(columns.items())[:_MOST_FIELDS]}
    with result:
        answer = score_row(files, {name: column.typical for name, column in columns.items()} | row)
        if list(answer) == ["prediction"] and files.schema.target and not files.schema.target.names:
            st.metric(f"Predicted {code(files.schema.target.name)}", shown(answer["prediction"].iloc[0]), border=True)
        elif (chart := row_answer(answer)).numbers.empty:
            charts.table(answer.T.reset_index(names="Column").rename(columns={0: "Value"}), "The answer for this row")
        else:
            charts.show(chart, "row")
        limit = f" Only the first {_MOST_FIELDS} can be changed." if len(columns) > _MOST_FIELDS else ""
        say(f"Each field starts at a typical training value.{limit}")
