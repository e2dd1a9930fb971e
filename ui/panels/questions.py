"""Asking whether the columns that carry the model are known in time, and what the advisor has checked."""

from functools import partial

import streamlit as st

from core.advice.questions import AT_ONCE, QUESTION, Question, Questions, answers, questions, sample_size, with_answer
from core.advice.scope import scope
from core.evaluation.engine import with_model
from core.evaluation.metrics import chosen_metric
from core.evaluation.yardstick import judged_for
from core.figures.questions import with_and_without
from core.markdown import code, prose
from core.phrases import counted, quoted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from ui.components import charts
from ui.components.jobs import QUICK_CELLS, already, computed
from ui.components.text import contained, remark, say
from ui.components.widgets import button
from ui.state.work import edit


def section(dataset: Dataset, recipe: Recipe) -> bool:
    """Returns whether the columns have been weighed and no question is open."""
    st.subheader(QUESTION, anchor=False)
    st.caption("The data cannot tell a strong cause from a column that is filled in later. You can.")
    quick = sample_size(dataset) * len(dataset.types) <= QUICK_CELLS
    arguments = _arguments(dataset, recipe)
    asked = computed(
        "questions",
        "Weighing the columns",
        questions,
        *arguments,
        unasked=quick,
        ask="Find the columns to ask about",
        outdated=False,
    )
    unanswered = asked.unanswered(recipe) if asked else []
    if asked and unanswered:
        for question in unanswered[:AT_ONCE]:
            _card(asked, question, chosen_metric(recipe.metric, judged_for(dataset, recipe).needing_target()))
        more = [f"{counted(len(later), 'more question')} will follow."] if (later := unanswered[AT_ONCE:]) else []
        remark(" ".join(filter(None, [*more, asked.note, "Both scores are cross-validated on the same folds."])))
    elif asked and asked.each:
        say("You have answered for every column that carries the model.")
    elif asked:
        say("There is nothing to ask: no single column carries a real share of a gain over the baseline.")
    _answers(recipe)
    return asked is not None and not unanswered


def still_open(dataset: Dataset, recipe: Recipe) -> list[str] | None:
    """The columns, or None if the questions have not been worked out for this recipe."""
    asked: Questions | None = already("questions", *_arguments(dataset, recipe))
    return [each.column for each in asked.unanswered(recipe)] if asked else None


def _arguments(dataset: Dataset, recipe: Recipe) -> tuple[Dataset, Recipe]:
    return dataset, with_model(recipe.bare(), dataset)


def _card(asked: Questions, question: Question, metric: str) -> None:
    name = question.column
    with st.container(border=True), contained():
        words, picture = st.columns([3, 2], gap="medium")
        if question.without:
            with picture:
                charts.show(with_and_without(asked, question, metric), f"question:{name}", brief=True)
        with words:
            st.markdown(f"**Is** {code(name)} **known at the moment you predict?**")
            say(asked.sentence(question, metric))
            with st.container(horizontal=True):
                button("Yes, it is known", key=f"known:{name}", on_click=_answer, args=(name, True))
                why = "The model then does without it, and without the columns that are computed from it."
                button("No, it comes later", key=f"late:{name}", help=why, on_click=_answer, args=(name, False))


def _answer(name: str, known: bool | None) -> None:
    edit(partial(with_answer, name=name, known=known))


def _answers(recipe: Recipe) -> None:
    with st.container(gap=None):
        for name, known in answers(recipe).items():
            with st.container(horizontal=True, vertical_alignment="center"):
                said = "is known in time." if known else "comes later, and is no feature."
                st.markdown(prose(f"{quoted(name)} {said}"), width="content")
                button("Take back", key=f"unanswer:{name}", type="tertiary", on_click=_answer, args=(name, None))


def what_was_checked(dataset: Dataset, recipe: Recipe) -> None:
    found = scope(dataset, recipe)
    with st.expander("What was checked, and what was not", type="compact"):
        for heading, lines in (("Checked", found.checked), ("Not checked", found.unchecked)):
            st.markdown("\n".join([f"**{heading}**", "", *(f"- {prose(line)}" for line in lines)]))
