"""Segments against the whole table, and how many of them there are."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from core.figures.lettering import LINE, lines_in, rows_height, ticks
from core.figures.palette import BLUE, GREY, GUIDE, ORANGE, SIGNED, faded
from core.figures.projection import Look, points
from core.figures.style import LEGEND_BELOW, Chart, blank, nothing_to_draw
from core.phrases import counted, percent
from core.pipeline.dataset import Dataset
from core.segments.assigning import column_name, with_segments
from core.segments.found import Segments
from core.segments.profiles import Trait
from core.segments.survey import RESAMPLES, SHUFFLES, STABLE, Survey
from core.table.table import Table

MOST_TRAITS, _LEVELS_SHOWN = 10, 2


def heat_map(found: Segments) -> Chart:
    shown = [*_most_telling(found.traits)[:MOST_TRAITS], *_most_telling(found.of_target)]
    if not shown:
        return nothing_to_draw("The segments come from columns that have no mean or levels to show.")
    labels = [f"Target: {each.label}" if each in found.of_target else each.label for each in shown]
    titles = [
        "All rows",
        *(f"{name} ({percent(each.share)})" for name, each in zip(found.names, found.profiles, strict=True)),
    ]
    across, down = _across(titles), ticks(labels, 28, lines=2)
    drawn = blank(
        height=max(
            (170 if "tickangle" in across else 70 + LINE * lines_in(across["ticktext"]))
            + rows_height(down["ticktext"], 30),
            220,
        )
    )
    drawn.add_heatmap(
        z=np.array([[0, *each.differences] for each in shown]).round(2),
        text=[[each.shown(value) for value in (each.whole, *each.means)] for each in shown],
        zmin=-2.5,
        zmax=2.5,
        colorscale=SIGNED,
        colorbar={"thickness": 12, "tickvals": [-2, 0, 2], "ticktext": ["Far lower", "As all rows", "Far higher"]},
        texttemplate="%{text}" if len(titles) <= 13 else None,
        xgap=2,
        ygap=2,
        hovertemplate="%{text}: %{z:+.2f} standard deviations from all rows<extra></extra>",
    )
    drawn.update_xaxes(**across).update_yaxes(**down, autorange="reversed")
    traits = [*found.traits, *found.of_target]
    numbers = pd.DataFrame(
        [[each.label, each.whole, *each.means] for each in traits], columns=["mean or share", *titles]
    )
    sentence = f"Means and shares in {counted(found.map.of_rows, 'row')}, with those that differ most at the top."
    if left := len({each.column for each in found.traits} - {each.column for each in shown}):
        sentence += f" It leaves out {counted(left, 'column')} in which they differ less."
    return Chart(drawn, sentence, numbers, title="Each segment against the whole table")


def _across(titles: list[str]) -> dict[str, Any]:
    """Past seven they stand upright, in one line."""
    if len(titles) <= 7:
        return ticks(titles, 70 // len(titles), lines=3)
    return ticks(titles, 24, lines=1) | {"tickangle": 90}


def _most_telling(traits: tuple[Trait, ...]) -> list[Trait]:
    """A column's levels stand together. The second of two says nothing new, nor do a few gaps."""
    levels = Counter(each.column for each in traits if each.level is not None and each.whole >= 0.05)
    by_column: dict[str, list[Trait]] = {}
    for each in traits:
        own = by_column.setdefault(each.column, [])
        most = 1 if levels[each.column] == 2 else _LEVELS_SHOWN + (levels[each.column] == _LEVELS_SHOWN + 1)
        if (not own or (len(own) < most and np.abs(each.differences).max() >= 0.25)) and (
            each.level is None or each.whole >= 0.005
        ):
            own.append(each)
    return [each for own in by_column.values() for each in own]


def segmented(dataset: Dataset, found: Segments) -> Table:
    return with_segments(dataset.table, pd.Series(found.column, dataset.table.frame.index), found.digest)


def map_of(dataset: Dataset, found: Segments) -> Chart:
    axes = tuple(found.map.training.coordinates)
    return points(found.map, segmented(dataset, found), Look(axes, column_name(dataset.table), name_classes=True))


def silhouettes(survey: Survey) -> Chart:
    scores, counts = survey.scores, survey.scores.index.to_numpy()
    drawn = blank("Segments", "Silhouette", height=360, legend="").update_layout(legend=LEGEND_BELOW)
    drawn.add_scatter(x=counts, y=scores["shuffled"], mode="lines", line=GUIDE, name="Shuffled")
    band = {"fill": "tonexty", "fillcolor": faded(GREY, 0.2), "line": {"width": 0}}
    drawn.add_scatter(x=counts, y=scores["chance"], mode="lines", name="Within chance", **band)
    drawn.add_scatter(x=counts, y=scores["silhouette"], mode="lines+markers", line={"color": BLUE}, name="This table")
    sentence = (
        "A silhouette near 1 means tight groups that lie far apart. Only what rises above the grey is more than "
        f"k-means finds in {SHUFFLES} shuffles of the same columns."
    )
    if survey.rows < survey.of_rows:
        sentence += f" From a sample of {survey.rows:,} of the {survey.of_rows:,} rows."
    return _by_count(
        Chart(drawn, sentence, scores.reset_index(), title="How clear the segments are"), survey, "silhouette"
    )


def stabilities(survey: Survey) -> Chart:
    scores = survey.scores
    drawn = blank("Segments", "Agreement, from 0 to 1", height=360, legend="").update_layout(legend=LEGEND_BELOW)
    drawn.add_scatter(x=scores.index[[0, -1]], y=[STABLE] * 2, mode="lines", line=GUIDE, name="Stable from here")
    drawn.add_scatter(
        x=scores.index, y=scores["stability"], mode="lines+markers", line={"color": BLUE}, name="This table"
    )
    sentence = (
        f"How well the segments agree with those learned from {RESAMPLES} resamples of the rows (adjusted Rand index)."
    )
    chart = Chart(
        drawn.update_yaxes(range=[0, 1.05]), sentence, scores.reset_index(), title="How stable the segments are"
    )
    return _by_count(chart, survey, "stability")


def _by_count(chart: Chart, survey: Survey, score: str) -> Chart:
    if survey.has_groups:
        best, marker = survey.suggested, {"color": ORANGE, "size": 14, "symbol": "star"}
        chart.figure.add_scatter(
            x=[best], y=[survey.scores[score][best]], mode="markers", marker=marker, name="Suggested"
        )
    chart.figure.update_xaxes(dtick=1)
    return chart
