"""Long names stay apart in sentences and in lists."""

from core.phrases import quoted, told_apart
from core.recipe.recipe import Step
from core.steps.catalog import summary

STEM = "To what extent do you agree with the following statement about your local council: "
QUESTIONS = [f"{STEM}[I trust it]", f"{STEM}[It listens]"]


def test_a_cut_name_keeps_its_end():
    assert [quoted(name, 40)[-13:] for name in QUESTIONS] == ["[I trust it]”", "[It listens]”"]
    assert len(quoted(QUESTIONS[0], 40)) == 42


def test_names_that_start_alike_lose_what_they_share():
    others = ["age", "A long name that is like no other in this table"]
    assert told_apart([*QUESTIONS, *others]) == ["To what …[I trust it]", "To what …[It listens]", *others]
    taken = [*QUESTIONS, "To what …[I trust it]"]
    assert told_apart(taken) == taken


def test_a_report_has_a_steps_whole_formula():
    step = Step(kind="filter_by_formula", params={"expression": f"[{QUESTIONS[0]}] > 3"})
    assert (STEM in summary(step), STEM in summary(step, whole=True)) == (False, True)
