"""Charts that set recipes side by side."""

import pandas as pd

from core.advice.finding import Finding
from core.evaluation.comparison import BASELINE, Comparison
from core.evaluation.metrics import label_of, why_no_value
from core.evaluation.yardstick import USUAL, Yardstick
from core.figures.evaluation import folds_in_rows
from core.figures.lettering import rows_height
from core.figures.palette import BLUE, GREY, RED
from core.figures.shapes import bars, intervals
from core.figures.style import Chart
from core.phrases import figure, joined

_VERDICTS = {"helps": BLUE, "hurts": RED}


def compared(found: Comparison, metric: str, yardstick: Yardstick = USUAL) -> Chart:
    spreads, label, sentence = found.spreads(metric), label_of(metric, yardstick), found.sentence(metric)
    if spoiled := [name for name, spread in spreads.items() if spread.spoiled]:
        sentence += " " + why_no_value(metric, yardstick, f"for {joined(spoiled, 12)}")
    drawn = folds_in_rows(spreads, label, [GREY if name == BASELINE else BLUE for name in spreads])
    title = f"{label} of {joined(found.results, 3)}"
    return Chart(drawn, sentence, found.table(metric), title=title)


def worth(table: pd.DataFrame, metric: str, yardstick: Yardstick = USUAL) -> Chart:
    label = label_of(metric, yardstick)
    colours = [_VERDICTS.get(verdict, GREY) for verdict in table["verdict"]]
    title = f"Gain in {label}, with its 95% interval"
    drawn = intervals(list(table["step"]), table["gain"], table["low"], table["high"], title, colours)
    said = [f"{str(verdict).capitalize()}: {joined(part['step'], 6)}." for verdict, part in table.groupby("verdict")]
    heading = f"What {joined(table['step'], 2)} {'adds' if len(table) == 1 else 'add'} to {label}"
    return Chart(drawn, " ".join(sorted(said, key=lambda each: not each.startswith("H"))), table, title=heading)


def evidence(finding: Finding) -> Chart:
    found = finding.evidence
    marked = [name in finding.columns for name in found.index]
    colours = [RED if is_it else BLUE if not any(marked) else GREY for is_it in marked]
    drawn = bars(list(found.index), found, str(found.name), colour=colours, labels=[figure(round(v, 3)) for v in found])
    drawn.update_layout(height=70 + rows_height(drawn.layout.yaxis.ticktext), margin_t=6)
    title = ": ".join(filter(None, [finding.title, joined(finding.columns, 2)]))
    return Chart(drawn, finding.message, found.rename_axis("what").reset_index(), title=title)
