"""The advisor on screen: its badge, its findings, and what a step is worth."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from core.advice import advisor, skew
from core.advice.caveat import caveat, named
from core.advice.finding import Finding, ignoring
from core.advice.questions import answers
from core.advice.worth import Worth
from core.errors import FoldwiseError
from core.evaluation.evaluate import scored_part
from core.evaluation.yardstick import Yardstick
from core.figures import comparison as figures
from core.markdown import code, prose
from core.phrases import counted, listed, quoted
from core.recipe.edits import carried_over
from core.recipe.recipe import Recipe
from core.workspace import Workspace
from ui.components import charts
from ui.components.jobs import computed
from ui.components.navigation import PAGES
from ui.components.text import contained, refuse, remark, say
from ui.components.widgets import button, menu
from ui.panels.evaluating import latest
from ui.panels.questions import still_open
from ui.state.session import LateLine, panel_state, session
from ui.state.work import edit, need_table, view


@dataclass
class _Cards:
    trying: str | None = None
    """The finding whose fix is being tried."""


def findings(workspace: Workspace) -> list[Finding]:
    """Dismissed or not. Those about the score appear once there is one. It waits for the slow checks."""
    dataset, recipe = workspace.dataset, workspace.recipe
    if dataset.target is None:
        return []
    try:
        checked = [each for check in _slow_checks(workspace) for each in session().work.background.result(*check)]
    except FoldwiseError as error:
        raise FoldwiseError(f"The advisor could not check the data. {error}") from error
    evaluation, present = latest(workspace)
    found = [
        *checked,
        *view(advisor.check_recipe, dataset, recipe.but(search=None, dismissed=(), known=())),
        *(view(advisor.check_scores, evaluation, recipe.bare()) if present else []),
    ]
    return advisor.ranked(found, recipe)


def is_checking(workspace: Workspace) -> bool:
    """Whether `findings` would have to wait. Asking starts the checks."""
    has_target, background = workspace.dataset.target is not None, session().work.background
    return has_target and not all(background.started(*check).done() for check in _slow_checks(workspace))


def fill_in(workspace: Workspace, places: list[Callable[[], object]]) -> None:
    """Ends a run: waits for the checks, and draws what had to wait for them.

    No progress bar moves until the run ends. So it gives way to one whose job is over, and that starts the next run.
    """
    tasks, background = session().work.tasks, session().work.background
    while places and not all(background.has_ended(*check) for check in _slow_checks(workspace)):
        if tasks.on_screen - set(tasks.running()):
            return
    for draw in places:
        with contained():
            draw()


def _slow_checks(workspace: Workspace) -> Iterator[tuple[Hashable, Callable[[], list[Finding]]]]:
    """Each with its key. Start one only when the last has ended, since a newer one overtakes one that waits."""
    recipe = workspace.recipe
    dataset = workspace.dataset_of(recipe)
    yield dataset.digest, partial(advisor.check_data, dataset, recipe.bare().but(steps=(), model=None, cv={}))
    plain = recipe.bare().but(metric=recipe.metric)
    if latest(workspace)[1] and view(skew.worth_trying, dataset, plain):
        yield (dataset.digest, plain.digest()), partial(advisor.check_target, dataset, plain)


def standing(workspace: Workspace) -> list[Finding]:
    return [each for each in findings(workspace) if not each.is_dismissed(workspace.recipe)]


def serious(workspace: Workspace) -> list[Finding]:
    return [each for each in standing(workspace) if each.flatters]


def badge(workspace: Workspace, score: Any) -> None:
    """`score` is the box of the sidebar's score, if it shows one."""
    if workspace.dataset.target is None:
        return
    place = st.empty()

    def link(colour: str, words: str, icon: str, why: str | None = None) -> None:
        label = f"Advisor :{colour}-badge[{words}]"
        place.page_link(PAGES["advisor"].path, label=label, icon=f":material/{icon}:", help=why)

    def draw() -> None:
        try:
            found = standing(workspace)
        except FoldwiseError as error:
            link("orange", "could not check", "error", prose(str(error)))
            return
        asked = still_open(workspace.dataset, workspace.recipe)
        if found:
            link("red" if found[0].flatters else "orange", counted(len(found), "finding"), "warning")
        elif asked:
            link("blue", counted(len(asked), "open question"), "help")
        else:
            words = "no open finding" if findings(workspace) else "no finding"
            link("gray", words, "search", "It has looked for the usual faults, and cannot see every leak.")
        if score and (grave := serious(workspace)):
            score.markdown(":red-badge[:material/warning: May be too good]")
            score.caption(prose(named(grave, most=3)))
        elif score and asked:
            score.caption(prose(f"Known when you predict? {listed(asked, most=3)}"))
        elif score and asked is None and not answers(workspace.recipe):
            score.caption("Are its columns known when you predict? The advisor asks.")

    if is_checking(workspace):
        link("gray", "checking", "hourglass_top")
        session().messages.drawn_last.append(draw)
    else:
        draw()


def beside_the_score(*, remarks: bool = False, in_full: bool = False) -> None:
    """The open serious findings: here, and in the pins and images of the charts that follow.

    With `remarks`, the other findings too. `in_full` gives each serious one's message.
    """
    workspace, messages, place = need_table(), session().messages, st.empty()
    about = LateLine("The advisor had not checked the data.")
    messages.about_charts.append(about)
    for weight in workspace.recipe.with_role("weight"):
        messages.about_charts.append(line := f"The recipe's scores and curves are weighted by {quoted(weight)}.")
        remark(line)

    def draw() -> None:
        try:
            found, grave = standing(workspace), serious(workspace)
        except FoldwiseError as error:
            with place:
                refuse(str(error))
            return
        about.text = caveat(grave)
        if not (words := prose(caveat(found if remarks else grave))):
            place.empty()
            return
        if in_full:
            words += "".join(f"\n- {prose(each.message)}" for each in grave)
        with place.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(words, icon=":material/warning:")
            st.page_link(
                PAGES["advisor"].path,
                label="See why",
                icon=":material/arrow_forward:",
                icon_position="right",
                width="content",
            )

    if is_checking(workspace):
        place.caption(":material/hourglass_top: The advisor is checking the data.")
        messages.drawn_last.append(draw)
    else:
        draw()


def card(workspace: Workspace, finding: Finding) -> None:
    key, cards = f"{finding.key}:{finding.columns}", panel_state(_Cards)

    def try_it() -> None:
        cards.trying = key

    with st.container(border=True), contained():
        words, picture = st.columns([3, 2], gap="medium")
        with picture:
            charts.show(figures.evidence(finding), f"evidence:{key}", brief=True)
        with words:
            effect = ":red-badge[Flatters the score]" if finding.flatters else ":orange-badge[Worth a look]"
            st.markdown(f"**{finding.title}** {effect}")
            say(finding.message)
            with st.container(horizontal=True):
                if finding.remedy:
                    recipe = workspace.recipe
                    fix = finding.fixed if callable(finding.edit) else carried_over(recipe, finding.fixed(recipe))
                    button(prose(finding.fix_label), key=f"fix:{key}", type="primary", on_click=edit, args=(fix,))
                    if finding.kind in ("target_leak", "late_parts") and len(finding.columns) > 1:
                        alone = {code(name): partial(edit, ignoring([name])) for name in finding.columns}
                        menu("Leave out only one", alone, f"one:{key}")
                    button(
                        "Try it",
                        key=f"try:{key}",
                        help="Cross-validates before and after, and changes nothing.",
                        on_click=try_it,
                    )
                button(finding.dismissal, key=f"dismiss:{key}", type="tertiary", on_click=_dismiss, args=(finding.key,))
        if cards.trying == key:
            _before_and_after(workspace, workspace.steadied(finding.fixed(workspace.recipe)))


def _dismiss(key: str) -> None:
    edit(lambda recipe: recipe.but(dismissed=list(dict.fromkeys([*recipe.dismissed, key]))))


def _before_and_after(workspace: Workspace, fixed: Recipe) -> None:
    arguments = workspace.dataset, scored_part(workspace.recipe), workspace.dataset_of(fixed), fixed
    if found := computed("fix", "Trying the fix", advisor.try_fix, *arguments):
        with st.container(horizontal=True):
            for title, evaluation in (("As it is", found.before), ("With the fix", found.after)):
                st.metric(f"{title}: {found.label}", evaluation.summary(found.metric), border=True)


def dismissed(found: list[Finding]) -> None:
    for finding in found:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(prose(f"Left as it is: {finding.title.lower()} {listed(finding.columns)}"), width="content")
            key = f"back:{finding.key}:{finding.columns}"
            button("Bring back", key=key, type="tertiary", on_click=edit, args=(finding.brought_back,))


def worth(found: Worth, metric: str, name: str) -> None:
    table = found.table(metric)
    beside_the_score()
    charts.show(figures.worth(table, metric, Yardstick.of(need_table().recipe)), name)
    charts.table(table, "Each one's gain, its interval, and the scores with and without it")
    remark(
        "The folds are the same with and without, and the intervals allow for their overlap. "
        "Without a step, the default steps finish what it would have done. "
        "Both scores take the threshold and the parameters as given.",
        *found.comparison.notes,
    )
