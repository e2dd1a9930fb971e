"""A search on screen: running it, the best so far, and its results."""

from dataclasses import replace

import streamlit as st

from core.evaluation.comparison import adopting
from core.evaluation.timing import timing
from core.figures import tuning as figures
from core.figures.comparison import compared
from core.models.catalog import MODELS
from core.phrases import counted
from core.pipeline.dataset import Dataset
from core.pipeline.suiting import usable_models
from core.recipe.edits import carried_over
from core.recipe.recipe import Recipe
from core.table.table import digest_of
from core.tuning.nested import nested_with_others
from core.tuning.results import ALLOWING, Searched
from core.tuning.search import estimate, planned, search
from ui.components import charts
from ui.components.jobs import computed, progress_of
from ui.components.text import refuse, remark, say, warn
from ui.components.widgets import button, kept, offer, pick, pick_many, sections
from ui.panels import advice
from ui.panels.evaluating import score_the_adopted
from ui.panels.results import score_table
from ui.state.session import session
from ui.state.tasks import Task, runner
from ui.state.work import edit, need_table, view


def searched() -> Searched | None:
    """The latest search's result, or what it had finished when it was cancelled or by now."""
    task = session().work.tasks.latest("search")
    if task is None or task.job.state == "done":
        return task.job.result if task else None
    found = replace(task.about, trials=tuple(task.job.pieces))
    return found if found.finalists else None


def adopted(dataset: Dataset, recipe: Recipe) -> Searched | None:
    """The latest search, if the recipe is its winner."""
    found = searched()
    is_winner = found and adopting(recipe, found.best.recipe) == recipe
    return found if found and is_winner and _is_for(found, dataset, recipe) else None


def _is_for(found: Searched, dataset: Dataset, recipe: Recipe) -> bool:
    """Whether the recipe is the one that was searched from, or one of the candidates."""
    task, plain = session().work.tasks.latest("search"), recipe.bare().with_threshold(None)
    tried = (trial.recipe.with_threshold(None) == plain for trial in found.trials)
    if task is None or not task.digest.startswith(dataset.digest):
        return False
    return task.digest == _digest(dataset, recipe) or any(tried)


def _digest(dataset: Dataset, recipe: Recipe) -> str:
    return dataset.digest + digest_of(recipe.bare().with_threshold(None).digest())


def search_panel(dataset: Dataset, recipe: Recipe) -> None:
    tasks = session().work.tasks
    if (task := tasks.latest("search")) and task.job.active:
        advice.beside_the_score()
        progress_of("search", task, _best_so_far)
        return
    ahead = view(estimate, dataset, recipe, view(timing, dataset, recipe.bare()))

    def start() -> None:
        job = runner().submit(search, dataset, recipe, owner=id(tasks))
        tasks.start("search", Task("Search", _digest(dataset, recipe), job, planned(dataset, recipe)))

    with st.container(horizontal=True, vertical_alignment="center"):
        offer(
            "Start the search", "search", start, type="secondary" if task else "primary", icon=":material/play_arrow:"
        )
        say(ahead.sentence)
    found = searched()
    if task and task.job.state == "failed":
        refuse(task.job.error)
    elif task and task.job.state == "cancelled":
        st.info(f"The search was cancelled after {counted(len(task.job.pieces), 'trial')}.", icon=":material/cancel:")
    if found:
        _results(found, dataset, recipe)


def _best_so_far() -> None:
    if found := searched():
        say(found.sentence())


def _results(found: Searched, dataset: Dataset, recipe: Recipe) -> None:
    best, present = found.best, _is_for(found, dataset, recipe)
    advice.beside_the_score()
    with st.container(border=True):
        say(found.sentence(recipe))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            done = adopting(recipe, best.recipe) == recipe
            action = "The winner is in the recipe" if done and present else "Adopt the winner"
            adopt = (carried_over(need_table().recipe, found.adopted_by(recipe, dataset.needing_target())),)
            button(action, type="primary", disabled=done or not present, on_click=edit, args=adopt)
            st.caption(ALLOWING if present else "Outdated: the recipe has changed since. Search again, or undo.")
    if done and present:
        score_the_adopted(dataset)
    warn(*filter(None, [found.edge_warning()]))
    failures, paths = found.failures(), list(found.plan.dimensions)
    offered = ["Trials", *["Heat map"] * (len(paths) > 1), "Parallel coordinates", "Best so far", "Other metrics"]
    section = sections("tune:results", *offered, *["Failed"] * bool(len(failures)))
    if section == "Trials":
        table, why = found.table(), "Every trial, the best first; a click on a heading sorts it"
        score_table(table, why, but=list(found.labels.values()))
        charts.download(table, "trials")
    elif section == "Heat map":
        paths.sort(key=lambda path: not found.plan.dimensions[path].numeric)
        label = found.labels.get
        with st.container(horizontal=True):
            across = pick("Across", paths, "tune:across", width=260, format_func=label)
            up = pick("Up", [path for path in paths if path != across], "tune:up", width=260, format_func=label)
        charts.show(figures.heat_map(found, across, up), "search-heat-map")
    elif section == "Parallel coordinates":
        charts.show(figures.parallel_coordinates(found), "search-parallel-coordinates")
    elif section == "Best so far":
        charts.show(figures.best_so_far(found), "search-best-so-far")
    elif section == "Other metrics":
        score_table(found.winners(), "The candidate that each metric would pick", height="content")
    else:
        charts.table(failures, "The candidates that failed, and why")
    remark(*found.notes, *[f"{counted(len(failures), 'candidate')} failed."] * bool(len(failures)))


def nested_panel(dataset: Dataset, recipe: Recipe) -> None:
    target = dataset.needing_target()
    say("The whole search runs again inside each outer fold, and its winner is judged on rows that it never saw.")
    others = [each.kind for each in usable_models(target)[0] if recipe.model and each.kind != recipe.model.kind]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outer = kept("nested:outer", 5).number("Outer folds", 2, 20, width=140)
        inner = kept("nested:inner", 2).number("Inner folds", 2, 20, width=140)
        why = "Each is searched over its default space."
        kinds = pick_many(
            "Against other models", others, "nested:models", [], format_func=lambda kind: MODELS[kind].label, help=why
        )
    arguments = dataset, recipe.but(dismissed=(), known=()), kinds, outer, inner
    if found := computed(
        "nested",
        "Nested cross-validation",
        nested_with_others,
        *arguments,
        unasked=False,
        ask="Start nested cross-validation",
    ):
        advice.beside_the_score()
        charts.show(compared(found.comparison, found.metric, found.yardstick), "nested")
        score_table(found.comparison.table(found.metric), "Each model's fair score")
        charts.table(found.chosen(), "What the search chose in each outer fold")
        remark(*found.comparison.notes)
