"""The fitted pipeline, as a pickle that needs no Foldwise."""

from functools import partial

import streamlit as st

from core.export.bundle import build_bundle
from core.phrases import counted, listed
from ui.jobs import computed, is_small
from ui.navigation import link
from ui.state import need_table, session
from ui.text import remark, say

st.title("Export")
workspace = need_table()
dataset, recipe = workspace.dataset, workspace.recipe

if dataset.target is None:
    st.info("With no target, the pipeline prepares rows and predicts nothing.", icon=":material/info:")
    link("load", "Choose a target on the Load page")

# An evaluation that is already done saves its fits, but the bundle is the same with or without it.
build = partial(build_bundle, evaluation=session().tasks.result("evaluate"))
bundle = computed("export", "Fitting the pipeline", build, dataset, recipe, unasked=is_small(dataset))
if bundle:
    with st.container(horizontal=True):
        download = partial(st.download_button, icon=":material/download:", on_click="ignore")
        download("Download pipeline.pkl", bundle.pickled, "pipeline.pkl", type="primary")
        download("requirements.txt", bundle.files["requirements.txt"], "requirements.txt")
        download("Everything, as a zip", bundle.zipped, "foldwise-bundle.zip")
    say(
        f"Refitted on all {counted(bundle.rows, 'row')}. It takes raw rows with {listed(bundle.columns, most=8)}, "
        "in any order; gaps, unseen categories and extra columns are fine."
    )
    if bundle.evaluation:
        say(bundle.evaluation.verdict(bundle.evaluation.metrics[0].name))
    remark(*bundle.notes)

    left, right = st.columns([5, 2], gap="medium")
    with left:
        st.subheader("Use it")
        st.code(bundle.usage, wrap_lines=True)
    with right:
        st.subheader("It needs")
        st.code(bundle.files["requirements.txt"].decode(), language=None)
        st.caption("It does not need Foldwise. A pickle is code, so load only one whose source you trust.")
