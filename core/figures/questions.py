"""What is at stake in a question about a column."""

import pandas as pd

from core.advice.questions import Question, Questions
from core.evaluation.evaluate import shown
from core.evaluation.metrics import label_of
from core.figures.palette import BLUE, GREY, faded
from core.figures.shapes import bars
from core.figures.style import Chart


def with_and_without(asked: Questions, question: Question, metric: str) -> Chart:
    metric = asked.telling(metric)
    label = label_of(metric, asked.yardstick)
    scores = {"With it": asked.scores, "Without it": question.without, "Baseline": asked.baseline}
    values = [each[metric] for each in scores.values()]
    # Beside the names, since the label of a bar just below zero would run into them.
    names = [f"{name}: {shown(round(value, 3) + 0.0)}" for name, value in zip(scores, values, strict=True)]
    drawn = bars(names, values, "", colour=[BLUE, faded(BLUE, 0.5), GREY])
    drawn.update_layout(height=125, margin_t=22).update_traces(hovertemplate="%{hovertext}<extra></extra>")
    numbers = pd.DataFrame({"model": list(scores), label: values})
    return Chart(drawn, asked.sentence(question, metric), numbers, title=f"{label} with and without {question.column}")
