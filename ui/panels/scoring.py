"""Scoring an uploaded file: its answers, why each is what it is, and how far the file has moved from training."""

from functools import partial

import streamlit as st

from core.export.output.files import to_csv, to_parquet
from core.export.scoring.extras import Extras
from core.export.scoring.one_row import Start
from core.export.scoring.score import Scored, score_source
from core.export.scoring.why import why
from core.export.shipped import Shipped
from core.figures import effects
from core.figures.drift import drift
from core.figures.tables import answers_first
from core.markdown import code, prose
from core.phrases import counted, quoted
from ui.components import charts
from ui.components.jobs import computed
from ui.components.text import contained, remark, say
from ui.components.widgets import kept, pick, pick_or_none, row_clicks, toggle, uploader
from ui.panels import advice
from ui.panels.delivering import Deliverables
from ui.panels.reading import ENCODINGS
from ui.panels.results import score_table
from ui.panels.what_if import level_picker, what_if_button
from ui.state.session import panel_state, session


def score_a_file(model: Shipped) -> None:
    asked = panel_state(Deliverables)
    uploader(
        "New rows, in any format that Load takes. For one over 1 GB, use `foldwise predict`.",
        "score upload",
        asked.score,
    )
    if (source := asked.new_rows) is None:
        return
    key = f"score upload:{session().opening.count}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        encoding = pick_or_none("Encoding", ENCODINGS, f"{key}:encoding", None, "Automatic", width=200)
        extras = _extras_form(model) if model.schema.target else Extras()
    if scored := computed("score", "Scoring", score_source, model, source, encoding, extras):
        _downloads(scored, source.name)
        row = kept(f"{key}:row", 1, range(1, len(scored.frame) + 1))
        clicks = row_clicks("score:rows", lambda at: row.on_change(at + 1)) if model.schema.target else {}
        rows = answers_first(scored.frame, scored.added)
        charts.table(
            rows.set_axis(range(1, len(rows) + 1)),
            "The first rows, with their predictions",
            index=True,
            height=280 if len(rows) > 7 else "content",
            **clicks,
        )
        if model.schema.target:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                number = row.number(
                    "Why this row? Click one above, or enter its number", 1, len(scored.frame), width=340
                )
                assert scored.typed is not None
                start = Start.at(f"row {number:,} of {quoted(source.name)}", scored.typed, number - 1)
                answered = scored.has_answer(number - 1)
                what_if_button(start, "score:what if", disabled=bool(model.needs_neighbours) or not answered)
            _effects(model, scored, number)
        _against_training(scored)


def _extras_form(model: Shipped) -> Extras:
    level = level_picker(model, "score:level", 0)
    count = pick("Reasons in words", range(6), "score:reasons", format_func=lambda each: str(each or "None"), width=150)
    explain = toggle("Each column's effect", "score:explain", help="Adds a column for each feature. It takes longer.")
    return Extras(explain, count, level)


def _downloads(scored: Scored, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        unread = f" {scored.unread:,} of them got no answer." if scored.unread else ""
        st.markdown(
            f"{code(name)} has {counted(len(scored.frame), 'row')}, in their order and with all their columns.{unread}",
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


def _effects(model: Shipped, scored: Scored, number: int) -> None:
    assert scored.typed is not None
    with contained():
        if scored.has_answer(number - 1):
            charts.show(effects.waterfall(why(model, scored.typed, number - 1), f"row {number:,}"), "why-scored")
        else:
            say(f"Row {number:,} could not be read, so it has no answer to explain.")
    if scored.effects:
        whose = scored.effects.whose()
        of = pick("Effects among the rows predicted as", whose, "score:class", width=280) if whose[1:] else whose[0]
        charts.show(effects.summary(scored.effects.only_of(of), "scored row"), "effects-scored")


def _against_training(scored: Scored) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        charts.show(drift(scored.drift), "drift")
    if len(scored.scores):
        with right:
            st.subheader("Scores")
            advice.beside_the_score()
            score_table(scored.scores, "The metrics on this file", height="content")
            st.caption("The file has the target. Rows that the pipeline was fitted on flatter these.")
