"""The advisor on screen: its badge, its findings, and what a step is worth."""

from dataclasses import dataclass

import streamlit as st

from core.advice import advisor
from core.advice.finding import FLATTERING, Finding
from core.advice.worth import Worth
from core.evaluation.evaluate import scored_part
from core.figures import comparison as figures
from core.phrases import counted, listed
from core.recipe.edits import carried_over
from core.recipe.recipe import Recipe
from core.workspace import Workspace
from ui.components import charts
from ui.components.jobs import computed
from ui.components.navigation import PAGES
from ui.components.text import contained, prose, remark, say
from ui.components.widgets import button
from ui.panels.evaluating import latest
from ui.state.session import panel_state
from ui.state.work import edit, view


@dataclass
class _Cards:
    trying: str | None = None
    """The finding whose fix is being tried."""


def findings(workspace: Workspace) -> list[Finding]:
    """Dismissed or not. Those about the score appear once there is one."""
    dataset, recipe = workspace.dataset, workspace.recipe
    if dataset.target is None:
        return []
    evaluation, present = latest(workspace)
    found = [
        *view(advisor.check_data, dataset, recipe.bare().but(steps=(), model=None, cv={})),
        *view(advisor.check_recipe, dataset, recipe.but(search=None, dismissed=())),
        *(view(advisor.check_scores, evaluation, recipe.bare()) if present else []),
    ]
    return advisor.ranked(found, recipe)


def standing(workspace: Workspace) -> list[Finding]:
    return [each for each in findings(workspace) if each.key not in workspace.recipe.dismissed]


def badge(workspace: Workspace) -> None:
    if found := standing(workspace):
        colour = "red" if found[0].kind in FLATTERING else "orange"
        label = f"Advisor :{colour}-badge[{counted(len(found), 'finding')}]"
        st.page_link(PAGES["advisor"].path, label=label, icon=":material/warning:")
    elif workspace.dataset.target:
        st.page_link(PAGES["advisor"].path, label="Advisor :green-badge[no finding]", icon=":material/check:")


def beside_the_score(workspace: Workspace) -> None:
    if found := standing(workspace):
        lead = "This score may be too good" if found[0].kind in FLATTERING else "The advisor has a remark"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            titles = dict.fromkeys(each.title[0].lower() + each.title[1:] for each in found)
            st.warning(f"{lead}: {'; '.join(titles)}.", icon=":material/warning:")
            st.page_link(
                PAGES["advisor"].path,
                label="See why",
                icon=":material/arrow_forward:",
                icon_position="right",
                width="content",
            )


def card(workspace: Workspace, finding: Finding) -> None:
    key, cards = f"{finding.key}:{finding.columns}", panel_state(_Cards)

    def try_it() -> None:
        cards.trying = key

    with st.container(border=True), contained():
        words, picture = st.columns([3, 2], gap="medium")
        with picture:
            charts.show(figures.evidence(finding), f"evidence:{key}", brief=True)
        with words:
            effect = ":red-badge[Flatters the score]" if finding.kind in FLATTERING else ":orange-badge[Worth a look]"
            st.markdown(f"**{finding.title}** {effect}")
            say(finding.message)
            with st.container(horizontal=True):
                if finding.remedy:
                    recipe = workspace.recipe
                    fix = finding.fixed if callable(finding.edit) else carried_over(recipe, finding.fixed(recipe))
                    button(finding.remedy, key=f"fix:{key}", type="primary", on_click=edit, args=(fix,))
                    button(
                        "Try it",
                        key=f"try:{key}",
                        help="Cross-validates before and after, and changes nothing.",
                        on_click=try_it,
                    )
                button("Dismiss", key=f"dismiss:{key}", type="tertiary", on_click=_dismiss, args=(finding.key, True))
        if cards.trying == key:
            _before_and_after(workspace, workspace.steadied(finding.fixed(workspace.recipe)))


def _dismiss(key: str, away: bool) -> None:
    def change(recipe: Recipe) -> Recipe:
        others = [each for each in recipe.dismissed if each != key]
        return recipe.but(dismissed=[*others, key] if away else others)

    edit(change)


def _before_and_after(workspace: Workspace, fixed: Recipe) -> None:
    arguments = workspace.dataset, scored_part(workspace.recipe), workspace.dataset_of(fixed), fixed
    if found := computed("fix", "Trying the fix", advisor.try_fix, *arguments):
        with st.container(horizontal=True):
            for title, evaluation in (("As it is", found.before), ("With the fix", found.after)):
                st.metric(f"{title}: {found.label}", evaluation.summary(found.metric), border=True)


def dismissed(found: list[Finding]) -> None:
    for finding in found:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(prose(f"Dismissed: {finding.title.lower()} {listed(finding.columns)}"), width="content")
            key = f"back:{finding.key}:{finding.columns}"
            button("Bring back", key=key, type="tertiary", on_click=_dismiss, args=(finding.key, False))


def worth(found: Worth, metric: str, name: str) -> None:
    table = found.table(metric)
    charts.show(figures.worth(table, metric), name)
    charts.table(table, "Each one's gain, its interval, and the scores with and without it")
    remark(
        "The folds are the same with and without, and the intervals allow for their overlap. "
        "Without a step, the default steps finish what it would have done. "
        "Both scores take the threshold and the parameters as given.",
        *found.comparison.notes,
    )
