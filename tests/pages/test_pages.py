import io

import pandas as pd
import pytest
import streamlit as st

from core.examples import EXAMPLES
from core.examples.coupons import coupons_csv
from core.markdown import code, prose
from core.steps.catalog import STEPS
from core.table.source import Source
from tests.pages.driver import App
from tests.steps.rows import make_rows
from tests.support import EXPECTED, INPUTS, pipeline_of, recipe, step
from ui.components.navigation import PAGES


@pytest.fixture
def tabs_drawn(monkeypatch):
    """The labels of each row of tabs, under its key, which AppTest does not know."""
    found, tabs = {}, st.tabs

    def recording(labels, *, key, **named):
        found[key] = labels
        return tabs(labels, key=key, **named)

    monkeypatch.setattr(st, "tabs", recording)
    return found


def each_section(app, tabs_drawn, above=()):
    """Stops at the page as it is, and then at each of its tabs, and of those that they hold."""
    yield above
    rows = {key: labels for key, labels in tabs_drawn.items() if key not in dict(above)}
    if rows:
        key = next(iter(rows))
        for label in rows[key]:
            tabs_drawn.clear()
            yield from each_section(app.tab(key, label), tabs_drawn, (*above, (key, label)))


def penguins(**fields):
    return App(EXAMPLES["penguins"].source(), recipe(target="species", **fields))


@pytest.mark.parametrize("page", [page for page in PAGES if page != "load"])
def test_a_page_opened_too_early_says_what_it_needs_and_links_there(page):
    app = App().open(page)
    assert "needs a table" in app.text
    assert app.test.get("page_link")[-1].proto.label == "Go to Load"


def test_evaluating_needs_a_target():
    assert "needs a target" in App(EXAMPLES["wine"].source()).open("evaluate").text


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "tomatoes_twelve_rows.csv",
        "fish_single_member_class.csv",
        "kiln_empty_and_constant.csv",
        "pumps_dates_with_gaps.parquet",
        "loans_infinite_ratio.csv",
        "orders_gbk.csv",
    ],
)
@pytest.mark.usefixtures("no_disguised_faults")
def test_every_section_of_every_page_opens_on_an_awkward_table(name, tabs_drawn):
    app = App(Source.from_path(INPUTS / name), recipe(target=EXPECTED[name].get("target"), cv={"folds": 2}))
    app.choices["compare:models"] = ["tree", "knn"]
    charts = 0
    for page in PAGES:
        tabs_drawn.clear()
        for section in each_section(app.open(page), tabs_drawn):
            assert not app.errors, (page, section)
            charts += len(app.test.get("plotly_chart"))
    assert charts >= 3


def test_an_example_the_suggested_recipe_and_a_score():
    app = App().click("Penguins").click("Use the suggested recipe")
    assert [each.kind for each in app.recipe.steps] == ["impute", "scale", "one_hot"]
    assert app.open("evaluate").test.sidebar.metric[0].value == "0.993 ± 0.009"
    assert "Outdated" not in app.text
    assert "Outdated" in app.open("encode", "Scale or transform").set("selectbox", "Method", "Robust").text


def test_a_refused_edit_says_why_and_the_widget_goes_back():
    app = App(Source.from_path(INPUTS / "kiln_empty_and_constant.csv"), recipe(target="strength"))
    app.set("selectbox", "Target: the column to predict", "site")
    assert "`site` is constant" in app.errors
    assert app.recipe.target == app.widget("selectbox", "Target: the column to predict").value == "strength"


def test_undo_and_redo_reset_the_widgets():
    app = penguins(steps=[step("scale")]).open("encode", "Scale or transform").set("selectbox", "Method", "Min-max")
    assert app.recipe.steps[0].params == {"method": "minmax"}
    assert app.click("Undo").widget("selectbox", "Method").value == "Standard"
    assert app.click("Redo").widget("selectbox", "Method").value == "Min-max"


def test_a_step_that_cannot_apply_is_not_added():
    app = penguins().open("missing").tab("missing:section", "Fill or drop")
    app.set("selectbox", "Fill with", "Constant").set("text_input", "Constant", "unknown").click("Add to recipe")
    assert "`unknown` is not a number" in app.errors
    assert app.recipe.steps == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("topic", "page", "section"),
    [
        ("missing", "missing", "Fill or drop"),
        ("outliers", "derive", "Cap, blank or drop outliers"),
        ("encode", "encode", None),
        ("scale", "encode", "Scale or transform"),
        ("expand", "encode", "Bin and expand"),
        ("derive", "derive", None),
        ("select", "selection", None),
    ],
)
def test_every_step_of_a_page_has_a_form_and_can_be_added(topic, page, section):
    source = Source("rows.csv", make_rows().to_csv(index=False).encode())
    app = App(source, recipe(target="amount")).open(page)
    if section:
        app.tab(f"{page}:section", section)
    for entry in (entry for entry in STEPS if entry.topic == topic):
        app.widget("selectbox", "Step").set_value(entry.kind)
        app.settle()
        if entry.kind == "merge_levels":
            app.set("multiselect", "Levels", ["red"]).set("text_input", "New name", "warm")
        if entry.kind == "rename_column":
            app.set("text_input", "New name", "length")
        app.click("Add to recipe")
        assert [place.step.kind for place in app.recipe.places()] == [entry.kind], app.errors
        app.click("Undo")


def test_pca_joins_the_recipe():
    app = penguins(steps=[step("scale")]).open("projections").click("Add to recipe")
    assert app.recipe.steps[-1] == recipe(steps=[step("pca", n_components=2)]).steps[0]


@pytest.mark.parametrize("method", ["pca", "svd", "lda", "kernel_pca", "tsne", "columns"])
def test_every_projection_draws_with_all_that_can_be_laid_over_it(method):
    app = penguins(steps=[step("scale")])
    app.choices.update(
        {"projection:method": method} | {f"projection:{on}": True for on in ("biplot", "held out", "regions")}
    )
    app.open("projections")
    assert "Trustworthiness of the first two axes: 0." in app.text
    assert ("refitted on these two axes" in app.text) == bool(app.work.test_looks) == (method != "tsne")
    for label in [tab.label for tab in app.test.tabs]:
        assert len(app.tab(f"projection:{method}", label).test.get("plotly_chart")) == 1


def test_test_scores_appear_on_request_and_looks_are_counted():
    app = penguins(steps=[step("scale")]).open("evaluate")
    assert "Test" not in app.test.dataframe[0].value
    assert "Test" in app.click("Show the test scores").test.dataframe[0].value
    app.set("selectbox", "Model", "tree")
    assert "Test" not in app.test.dataframe[0].value
    assert "looked at 2 times" in app.click("Show the test scores").text


def test_a_guess_is_shown_and_one_click_reverses_it():
    app = App(Source.from_path(INPUTS / "garages_ticked.csv"))
    assert "as a tick box does" in app.text
    assert app.click("Keep blanks as gaps").recipe.read.wants("tick_box", "has_garage") is False
    assert app.work.workspace.table.frame["has_garage"].isna().any()
    assert app.click("Read blanks as no").work.workspace.table.frame["has_garage"].notna().all()


def test_a_notes_fix_is_saved_in_the_recipe():
    app = App(Source.from_path(INPUTS / "meter_dates_ambiguous.csv")).click("Read the month first")
    assert app.recipe.read.of("read_on").date_order == "month"
    assert str(app.work.workspace.table.frame["read_on"][0].date()) == "2023-12-09"


@pytest.mark.parametrize(
    ("plain", "markdown"),
    [
        ("Drop “![a](b)” now.", "Drop `![a](b)` now."),
        ("“a”“b”![c](d)", "`a` `b` `![c](d)`"),
        ("“a`b” and **c**", "`` a`b `` and `**c**`"),
        ("see www.example.invalid or :red[x], p < 0.1", "see `www.example.invalid` or `:red[x],` p < 0.1"),
    ],
)
def test_users_text_becomes_code_spans(plain, markdown):
    assert prose(plain) == markdown
    assert code("two\n\n# lines") == "`two  # lines`"


def test_a_typed_parameter_is_taken_or_refused_but_never_reread():
    app = penguins(steps=[step("scale")], cv={"folds": 2}).open("evaluate")
    assert app.set("text_input", "C", "15").recipe.model.params == {"C": 15}
    assert app.set("text_input", "C", "1,000").widget("text_input", "C").value == "15"


def test_opening_another_table_can_be_taken_back():
    app = App().click("Penguins").click("Use the suggested recipe").click("Wine")
    assert len(app.click("Back to `penguins.csv`").recipe.steps) == 3


@pytest.mark.slow
def test_the_coupon_job_by_pointing_and_clicking():
    app = App(Source("offers.csv", coupons_csv(3000))).open("derive")

    def add(topic, kind, *choices):
        if any(box.label == "Work on" for box in app.test.selectbox):
            app.set("selectbox", "Work on", "new")
        app.widget("selectbox", "Step").set_value(kind)
        app.settle()
        for choice in choices:
            app.set(*choice)
        app.click("Add to recipe")

    add("derive", "filter_rows", ("selectbox", "Keep rows where", "Coupon_id"))
    add("derive", "discount_rate", ("selectbox", "Column", "Discount_rate"))
    add("derive", "date_parts")
    add("derive", "within_days")
    assert "The target is computed from" in app.set("selectbox", "Target: the column to predict", "within 15 days").text
    app.open("encode")
    add("encode", "target_encode", ("multiselect", "Columns", ["Merchant_id"]))
    assert "Cramér's V" in app.open("plots").set("selectbox", "Column", "Date_received: weekday").text
    pipeline = pipeline_of(app.open("export").work.tasks.result("export").bundle)
    row = "User_id,Merchant_id,Coupon_id,Discount_rate,Distance,Date_received\n13,1,2,0.9,null,20160305"
    assert pipeline.predict_proba(pd.read_csv(io.StringIO(row))).shape == (1, 2)
