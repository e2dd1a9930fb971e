"""Charts of missing values."""

import numpy as np

from core.explore.gaps import MOST_COLUMNS, PATTERN_BANDS, Gaps
from core.explore.links import LEVEL
from core.explore.randomness import Randomness
from core.figures.lettering import rows_height, ticks
from core.figures.palette import BLUE, GREY, ORANGE
from core.figures.shapes import bars, heat_map
from core.figures.style import Chart, blank, nothing_to_draw, small
from core.phrases import counted, joined, listed, percent

_ABSENT = [[0, "rgba(139,146,156,0.14)"], [1e-9, "rgba(230,159,0,0.3)"], [1, "rgba(230,159,0,1)"]]


def by_column(gaps: Gaps) -> Chart:
    top = gaps.by_column.head(MOST_COLUMNS)
    labels = [f"{count:,} ({percent(count / gaps.rows)})" for count in top]
    drawn = bars(list(top.index), top / gaps.rows, "Share missing", colour=ORANGE, labels=labels)
    numbers = (
        gaps.by_column.rename_axis("column")
        .reset_index(name="missing")
        .assign(share=lambda f: f["missing"] / gaps.rows)
    )
    return Chart(drawn.update_xaxes(tickformat=".1~%"), gaps.sentence, numbers, title="Missing values in each column")


def pattern(gaps: Gaps) -> Chart:
    shares = gaps.pattern
    axis = ticks(shares.columns, 34)
    drawn = blank("Row of the file", height=max(90 + rows_height(axis["ticktext"]), 170))
    drawn.add_heatmap(
        z=small(shares.to_numpy().T).astype(np.float32),
        x=np.append(shares.index, gaps.rows + 1) - 0.5,
        zmin=0,
        zmax=1,
        colorscale=_ABSENT,
        showscale=False,
        ygap=3,
        hovertemplate="Around row %{x:,.0f}: %{z:.1~%} missing<extra></extra>",
    )
    drawn.update_yaxes(**axis, autorange="reversed")
    sentence = "Each orange mark is a gap, in the file's order."
    if gaps.rows > PATTERN_BANDS:
        band = counted(round(gaps.rows / PATTERN_BANDS), "row")
        sentence = f"Each stripe is about {band}: the deeper its orange, the more gaps."
    cut = f" These are the {MOST_COLUMNS} emptiest columns." * (len(gaps.by_column) > MOST_COLUMNS)
    title = "Where in the file the gaps lie"
    return Chart(drawn, sentence + cut, shares.reset_index(names="first row", allow_duplicates=True), title=title)


def by_row(gaps: Gaps) -> Chart:
    counts = gaps.by_row
    drawn = blank("Gaps in the row", "Rows", height=320).add_bar(
        x=counts.index.to_numpy(),
        y=counts.to_numpy(),
        marker_color=[ORANGE if number else GREY for number in counts.index],
        texttemplate="%{y:,}" if len(counts) <= 15 else None,
        hovertemplate="%{y:,} rows have %{x} gaps<extra></extra>",
    )
    drawn.update_xaxes(dtick=1 if counts.index.max() <= 20 else None)
    complete = percent(counts.get(0, 0) / gaps.rows)
    sentence = f"{complete} of the rows are complete; the emptiest has {counted(counts.index.max(), 'gap')}."
    numbers = counts.rename_axis("gaps").reset_index(name="rows")
    return Chart(drawn, sentence[0].upper() + sentence[1:], numbers, title="Rows by their number of gaps")


def combinations(gaps: Gaps) -> Chart:
    flags = gaps.combinations[gaps.combinations.any(axis=1)]
    sets = [list(flags.columns[row]) for row in flags.to_numpy()]
    drawn = bars(_cases(sets), flags.index, "Rows", colour=ORANGE, labels=[f"{n:,}" for n in flags.index])
    sentence = f"The commonest case is a row that lacks just {listed(sets[0])} ({counted(int(flags.index[0]), 'row')})."
    title = "The commonest combinations of gaps"
    return Chart(drawn, sentence, flags.reset_index(names="rows", allow_duplicates=True), title=title)


def _cases(sets: list[list[str]]) -> list[str]:
    """Each by its first columns or, where another starts alike, by all."""
    short = [joined(names, 3) for names in sets]
    return [
        each if short.count(each) == 1 else joined(names, len(names)) for each, names in zip(short, sets, strict=True)
    ]


def together(gaps: Gaps) -> Chart:
    matrix = gaps.together.iloc[:30, :30]
    if len(matrix) < 2:
        return nothing_to_draw("Fewer than two columns are missing in some rows and present in others.")
    sentence = "No two of these columns go missing together beyond chance."
    if pair := gaps.closest(len(matrix)):
        sentence = f"{listed(pair)} go missing together most (φ = {matrix.at[pair]:.2f})."
    sentence += " 1 means always together, 0 unrelated, and −1 that a row has one or the other."
    numbers = matrix.reset_index(names="column", allow_duplicates=True)
    return Chart(heat_map(matrix, "φ", signed=True), sentence, numbers, title="Which columns go missing together")


def differences(found: Randomness, target: str | None) -> Chart:
    top = found.tests.head(15)
    if top.empty:
        return nothing_to_draw(found.sentence(target))
    colour = [BLUE if p < LEVEL else GREY for p in top["corrected p"]]
    labels = ["differs" if p < LEVEL else "within chance" for p in top["corrected p"]]
    names = [f"{name} (target)" if name == target else name for name in top["column"]]
    drawn = bars(names, top["strength"], "Link to the gap, from 0 to 1", colour=colour, labels=labels)
    return Chart(drawn, found.sentence(target), found.tests, title=f"What differs where {found.column} is missing")
