"""The next step, the pages that apply, and Compare's results as they come."""

from core.evaluation.comparison import compare_models
from core.examples import EXAMPLES
from core.jobs.runner import Job
from tests.pages.driver import App
from tests.support import example, prepared, recipe
from ui.components.navigation import PAGES
from ui.state.tasks import Task


def next_step(app):
    return next(link.proto.label for link in app.test.sidebar.get("page_link") if "Next" in link.proto.label)


def test_there_are_at_most_18_pages_and_the_main_subjects_are_in_their_names():
    titles = " ".join(page.title for page in PAGES.values()).lower()
    assert len(PAGES) <= 18
    assert all(word in titles for word in ("missing", "plots", "encode", "scale", "projections", "evaluate", "predict"))


def test_the_sidebar_leads_from_a_table_to_predictions():
    app = App(EXAMPLES["diabetes"].source(), choices={"compare:models": ["linear", "tree"]})
    assert "choose a target" in next_step(app)
    assert "evaluate" in next_step(app.set("selectbox", "Target: the column to predict", "progression"))
    assert "advisor" in next_step(app.open("evaluate"))
    app.open("advisor")
    while answers := [each.label for each in app.test.main.button if each.label.startswith(("Yes, it", "Leave it as"))]:
        assert "advisor" in next_step(app)
        app.click(answers[0])
    assert "other models" in next_step(app)
    assert "export" in next_step(app.open("compare"))
    app.open("score").tab("score:section:0", "What if").set("text_input", "Start at the table's row", "3")
    assert "start at row 3 of the training file" in app.text and "export" in next_step(app)
    assert "predict" in next_step(app.open("export"))
    assert "evaluate" in next_step(app.open("load").set("selectbox", "Target: the column to predict", "bmi"))


def test_decide_is_offered_only_for_two_classes():
    for target, offered in (("sex", True), ("species", False), ("body_mass_g", False)):
        app = App(EXAMPLES["penguins"].source(), recipe(target=target, cv={"folds": 2})).open("evaluate")
        assert ("Decide" in [link.proto.label for link in app.test.main.get("page_link")]) == offered


class Keeping(list):
    keep = list.append

    def __call__(self, share, doing):
        pass


def test_compare_publishes_each_model_and_a_cancelled_one_keeps_them():
    kinds, pieces = ["logistic", "tree", "knn"], Keeping()
    app = App(EXAMPLES["wine"].source(), recipe(target="cultivar"), choices={"compare:models": kinds}).open("compare")
    whole = compare_models(*prepared(example("wine"), target="cultivar"), kinds, pieces)
    assert [len(each.results) for each in pieces] == [1, 2, 3] and pieces[-1].results == whole.results
    digest = app.work.tasks.latest("compare").digest
    app.work.tasks = type(app.work.tasks)()
    app.work.tasks.start("compare", Task("Comparing models", digest, Job.ended("cancelled", None, pieces[:2])))
    assert "What it had finished is below" in app.settle().text
    assert set(app.test.main.dataframe[0].value["Name"]) == {"Logistic regression", "Decision tree", "Baseline"}
    assert app.widget("button", "Compare the models")
    assert app.set("selectbox", "Go on with", "Decision tree").click("Put it in the recipe").recipe.model.kind == "tree"
