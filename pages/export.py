"""The fitted pipeline, as a pickle that needs no Foldwise, and all that goes with it."""

from functools import partial

import streamlit as st

from core.advice.questions import question_about
from core.evaluation.evaluate import scored_part
from core.evaluation.plainly import how_good
from core.evaluation.thresholds import threshold_sentence
from core.export.output.manifest import INTERVALS
from core.export.report import with_pins
from core.export.script.train import train_script
from core.export.tables import Format, predictions_file, transformed_with_notes
from core.markdown import prose
from core.phrases import counted, listed
from core.segments.editing import active_segments
from ui.components.jobs import computed
from ui.components.navigation import link
from ui.components.text import remark, say
from ui.components.widgets import sections, switch
from ui.panels import advice
from ui.panels.delivering import contents_chosen, contents_form, delivered
from ui.panels.evaluating import headline, latest
from ui.state.session import session
from ui.state.work import need_table, view

_FORMATS: dict[Format, str] = {"csv": "CSV", "parquet": "Parquet"}
_LONGEST_SHOWN = 60_000

st.title("Export")
workspace = need_table()
dataset, recipe = workspace.dataset, workspace.recipe
download = partial(st.download_button, icon=":material/download:", on_click="ignore")
if dataset.target is None and active_segments(recipe):
    st.info("With no target, the pipeline puts each new row into one of the segments.", icon=":material/info:")
elif dataset.target is None:
    st.info("With no target, the pipeline prepares rows and predicts nothing.", icon=":material/info:")
    link("load", "Choose a target on the Load page")
else:
    advice.beside_the_score(remarks=True, in_full=True)
    with st.container(horizontal=True):
        contents_form(workspace)

contents = contents_chosen(workspace)
if delivery := delivered(workspace, contents):
    bundle, pins = delivery.bundle, session().work.pins
    session().work.exported = recipe.digest()
    pinned = partial(with_pins, bundle, recipe, pins)
    st.success(prose(str(delivery.verified)), icon=":material/verified:")
    with st.container(horizontal=True):
        download("Download pipeline.pkl", bundle.pickled, "pipeline.pkl", type="primary")
        download("Everything, as a zip", lambda: pinned().zipped(), "foldwise-bundle.zip")
        download("The report", lambda: pinned().files["report.html"], "report.html")
        with st.popover("Single files"):
            for name in (name for name in bundle.files if name != "pipeline.pkl"):
                download(name, partial(lambda each: pinned().files[each], name), name, type="tertiary")
    say(
        f"Fitted on {counted(bundle.rows, 'row')}. It takes raw rows with {listed(bundle.columns, most=8)}, "
        "in any order; gaps, unseen categories and extra columns are fine."
    )
    if bundle.holdings:
        st.warning(prose(bundle.holdings), icon=":material/table_rows:")
    if dataset.target is None:
        remark(*delivery.segments[:1])
    if bundle.evaluation and contents.model:
        say(how_good(bundle.evaluation, dataset, on_test=False))
        say(bundle.evaluation.verdict(headline(recipe, bundle.evaluation.metrics)))
        remark(*filter(None, [view(threshold_sentence, bundle.evaluation, recipe.threshold_rule)]))
    if bundle.evaluation and (asked := delivery.questions.each):
        sentence = delivery.questions.sentence(asked[0], headline(recipe, bundle.evaluation.metrics))
        st.info(prose(f"{question_about(asked[0].column)} {sentence}"), icon=":material/help:")
        link("advisor", "Answer on the Advisor page")
    if bundle.evaluation and bundle.evaluation.test:
        remark("The report and metrics.json hold the test scores, so open them last.")
    if pins:
        remark(f"The report holds {counted(len(pins), 'pinned chart')}, with the values of any points in them.")
    remark(*bundle.notes)

section = sections("export:section", "Use it", "The script, train.py", "Tables")
if section == "Use it" and delivery:
    left, right = st.columns([5, 2], gap="medium")
    left.code(delivery.bundle.usage.short, wrap_lines=True)
    right.code(delivery.bundle.files["requirements.txt"].decode(), language=None)
    right.caption("It does not need Foldwise. A pickle is code, so load only one whose source you trust.")
    if INTERVALS in delivery.bundle.files:
        right.caption(f"README.md has the lines that tell how sure each answer is, from {INTERVALS}.")
elif section == "The script, train.py":
    st.caption(
        "It follows the recipe as it grows. It reads your file, prints the same scores, and saves the same pipeline."
    )
    script = view(train_script, dataset, scored_part(recipe), contents.rows, contents.model)
    st.code(
        script[:_LONGEST_SHOWN] + "\n# … the file has the rest" * (len(script) > _LONGEST_SHOWN),
        line_numbers=True,
        height=620,
    )
elif section == "Tables":
    suffix = switch("Format", _FORMATS, "export:format")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("The transformed table")
        st.caption("Every row after the steps, which are fitted on the training rows, with its split and its target.")
        arguments = dataset, recipe.bare().but(model=None), suffix
        if made := computed(
            "table",
            "Transforming the table",
            transformed_with_notes,
            *arguments,
            unasked=False,
            ask="Transform the table",
            outdated=False,
        ):
            data, notes = made
            download(f"transformed.{suffix}", partial(bytes, data), f"transformed.{suffix}")
            remark(*notes)
    evaluation, present = latest(workspace)
    with right:
        st.subheader("Out-of-fold predictions")
        st.caption("Each training row, as predicted by the fold that did not learn from it.")
        if evaluation and present:
            download(
                f"out-of-fold.{suffix}",
                partial(predictions_file, dataset, recipe, evaluation, suffix),
                f"out-of-fold.{suffix}",
            )
        elif dataset.target:
            link("evaluate", "Cross-validate the recipe first")
        else:
            st.caption("They need a target.")
