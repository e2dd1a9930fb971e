"""Charts of a search."""

from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS
from core.figures.lettering import text, texts, ticks
from core.figures.palette import AMOUNT, BLUE, GREY, RED, faded
from core.figures.style import Chart, blank, nothing_to_draw, small
from core.phrases import counted, figure, joined, quoted
from core.tuning.results import Searched, TrialResult
from core.tuning.strategies import is_number

_MOST_VALUES, _MOST_LINES, _MOST_POINTS = 12, 100, 1000
_UNUSED = "not used"


def best_so_far(found: Searched) -> Chart:
    about, trials = METRICS[found.metric], sorted((t for t in found.trials if not t.error), key=lambda t: t.number)
    table = pd.DataFrame(
        [(t.number, t.rows, t.scores[found.metric].mean) for t in trials], columns=["trial", "rows", "score"]
    )
    # Scores on different numbers of rows do not compare, so halving starts afresh in each round.
    table["best so far"] = about.sign * (about.sign * table["score"]).groupby(table["rows"]).cummax()
    drawn, some = blank("Trial", found.label, height=360, legend=""), table.iloc[:: -(-len(table) // _MOST_POINTS)]
    hover = texts((found.described(trials[i].params) for i in some.index), 70, 2)
    marker = {"color": faded(GREY, 0.7), "size": 7}
    drawn.add_scatter(
        x=some["trial"], y=small(some["score"]), mode="markers", marker=marker, name="A trial", hovertext=hover
    )
    line = {"color": BLUE, "shape": "hv", "width": 2.5}
    drawn.add_scatter(x=some["trial"], y=small(some["best so far"]), mode="lines", line=line, name="Best so far")
    rounds = " Each round of halving has more rows, and starts afresh." * (table["rows"].nunique() > 1)
    sentence = f"The winner came at trial {found.best.number:,} of {len(found.trials):,}.{rounds}"
    title = f"Best {found.label} so far in the search over {joined(found.labels.values(), 3)}"
    return Chart(drawn, sentence, table, title=title)


def heat_map(found: Searched, across: str, up: str) -> Chart:
    about, trials = METRICS[found.metric], _widest_round(found)
    (x, x_names), (y, y_names) = _places(found, trials, across), _places(found, trials, up)
    merits = pd.Series([about.sign * trial.scores[found.metric].mean for trial in trials])
    best = about.sign * merits.groupby([y, x]).max().unstack().reindex(
        index=range(len(y_names)), columns=range(len(x_names))
    )
    drawn = blank(
        found.labels[across],
        found.labels[up],
        height=int(np.clip(170 + 36 * len(y_names), 280, 560)),
    )
    drawn.add_heatmap(
        z=best.to_numpy(),
        colorscale=AMOUNT,
        reversescale=about.lower_is_better,
        colorbar={"title": text(found.label, 14), "thickness": 12},
        text=best.map(lambda value: "" if np.isnan(value) else shown(value)).to_numpy().tolist(),
        texttemplate="%{text}",
        hovertemplate="%{text}<extra></extra>",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    drawn.update_xaxes(**ticks(x_names)).update_yaxes(**ticks(y_names))
    sentence = f"Each cell holds the best score of its trials on {counted(trials[0].rows, 'row')}. Darker is better."
    numbers = best.set_axis(x_names, axis=1).set_axis(y_names).reset_index(names=up, allow_duplicates=True)
    return Chart(drawn, sentence, numbers, title=f"{found.label} by {found.labels[across]} and {found.labels[up]}")


def parallel_coordinates(found: Searched) -> Chart:
    about = METRICS[found.metric]
    trials = sorted(_widest_round(found), key=lambda t: (about.merit(t.scores[found.metric].mean), -t.number))
    trials = [trials[i] for i in np.unique(np.linspace(0, len(trials) - 1, _MOST_LINES, dtype=int))]
    scores = np.array([trial.scores[found.metric].mean for trial in trials])
    if np.isnan(scores).all():
        return nothing_to_draw("No trial has a value for this metric.")
    axes = {path: _places(found, trials, path) for path in list(found.plan.dimensions)[:8]}
    heights = [places / max(len(names) - 1, 1) for places, names in axes.values()]
    low, high = np.nanmin(scores), np.nanmax(scores)
    heights.append((scores - low) / (high - low or 1))
    drawn = blank(height=460).update_layout(margin_t=64)  # the titles go under the toolbar
    for rank, trial in enumerate(trials, 1):
        line = (
            {"color": RED, "width": 3.5}
            if rank == len(trials)
            else {"color": faded(BLUE, 0.2 + 0.6 * (rank / len(trials)) ** 3), "width": 1.5}
        )
        hover = text(f"{shown(scores[rank - 1])}: {found.described(trial.params)}", 80)
        drawn.add_scatter(
            y=[each[rank - 1] for each in heights], mode="lines", line=line, hovertext=hover, hoverinfo="text"
        )
    for at, names in enumerate([*(names for _, names in axes.values()), [shown(low), shown(high)]]):
        drawn.add_vline(at, line={"color": GREY, "width": 1})
        for i, label in enumerate(texts(names, 18, 1)):
            drawn.add_annotation(
                x=at,
                y=i / max(len(names) - 1, 1),
                text=label,
                showarrow=False,
                xanchor="right",
                yshift=8,
                font_size=11,
            )
    drawn.update_xaxes(
        **ticks([*(found.labels[path] for path in axes), found.label], 16), range=[-0.4, len(axes) + 0.15], side="top"
    ).update_yaxes(visible=False)
    return Chart(
        drawn,
        "Each line is a trial, and stronger ones score better. The red one is "
        f"{quoted(found.described(trials[-1].params), 200)}.",
        title=f"{found.label} of each trial, by {joined(found.labels.values(), 3)}",
    )


def _widest_round(found: Searched) -> list[TrialResult]:
    """The trials whose scores compare: under halving, those of the round that has the most."""
    working = [trial for trial in found.trials if not trial.error]
    rows = pd.Series([trial.rows for trial in working]).mode().max()
    return [trial for trial in working if trial.rows == rows]


def _places(found: Searched, trials: list[TrialResult], path: str) -> tuple[np.ndarray, list[str]]:
    """Each trial's place along a parameter, and the places' names. Many numbers are pooled into ranges."""
    values: list[Any] = [trial.params.get(path, _UNUSED) for trial in trials]
    numbers = sorted({value for value in values if is_number(value)})
    pools: Any = [[each] for each in numbers] if len(numbers) <= _MOST_VALUES else np.array_split(numbers, 6)
    names = [figure(pool[0]) if len(pool) == 1 else f"{pool[0]:.2g} to {pool[-1]:.2g}" for pool in pools]
    words = list(dict.fromkeys(value for value in values if not is_number(value)))
    place = {each: i for i, pool in enumerate(pools) for each in pool}
    places = [place[value] if is_number(value) else len(pools) + words.index(value) for value in values]
    return np.array(places), [*names, *(found.show(path, word) for word in words)]
