import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.storage.project import project_bytes
from core.table.source import Source
from core.workspace import Workspace
from tests.browser.driver import penguins_to_pickle
from tests.support import recipe, step


@pytest.mark.main_job
def test_penguins_from_upload_to_pickle_then_every_page(server, visit, tmp_path):
    user = visit(server)
    penguins_to_pickle(user, tmp_path)
    assert user.clicks <= 6

    user.go("Missing values")
    user.sees_chart("11 of 344 rows")
    user.go("Plots")
    user.sees_chart("accounts for 78% of the variance")
    user.choose("Column", "island")
    user.sees_chart("Cramér's V = 0.660")
    user.click("Save")
    assert pd.read_csv(user.download(user.page.get_by_role("button", name="CSV"), tmp_path))["rows"].sum() == 344
    user.page.keyboard.press("Escape")
    user.choose("Column", "body_mass_g")
    user.sees_chart("accounts for 67% of the variance")
    user.switch("Density")
    expect(user.main.locator(".scatterlayer .trace")).to_have_count(3)
    user.go("Clean and derive", "Find outliers")
    user.sees_chart("outliers lie below")
    user.go("Encode and scale", "Encode")
    user.sees_chart("columns go from 7 to 11")
    user.go("Encode and scale", "Scale or transform")
    user.sees_chart("the widest box")
    user.go("Projections")
    user.tab("Explained variance")
    user.sees_chart("of the variance")
    user.switch("t-SNE")
    expect(user.main.get_by_text("t-SNE 1", exact=True)).to_be_visible()
    user.go("Evaluate")
    user.sees_chart("Accuracy is 0.993")
    user.tab("Confusion matrix")
    user.sees_chart("2 of 275 rows are predicted wrongly")
    expect(user.main.locator(".heatmap-label").get_by_text("99", exact=True)).to_be_visible()
    user.tab("ROC and precision-recall")
    user.sees_chart("The hardest class")
    user.tab("Validation curve")
    user.sees_chart("The best validation score")


def test_the_sidebar_edits_the_recipe(server, visit):
    user = visit(server)
    user.click("Penguins")
    user.click("Use the suggested recipe")

    def change(number, action):
        user.press(user.sidebar.locator(f".st-key-step-{number}").get_by_role("button"))
        user.press(user.page.get_by_role("menuitem", name=action))

    change(2, "Edit")
    user.choose("Method", "Robust")
    user.press(user.page.get_by_role("dialog").get_by_role("button", name="Save"))
    change(2, "Move up")
    expect(user.sidebar.locator(".st-key-step-1")).to_contain_text("robust")
    change(3, "Switch off")
    expect(user.sidebar).to_contain_text("By default: One-hot encode")
    change(1, "Remove")
    expect(user.sidebar).not_to_contain_text("robust")
    user.click("Undo")
    expect(user.sidebar).to_contain_text("robust")


@pytest.mark.slow
def test_a_search_outlasts_a_page_switch_is_cancelled_and_adopted_and_a_refresh_loses_nothing(server, visit):
    user = visit(server)
    user.click("Breast cancer")
    user.go("Compare and tune", "Tune")
    user.choose("Strategy", "Random")
    user.press(user.main.get_by_text("More options"))
    user.type("Candidates", "3000")
    user.click("Start the search")
    user.go("Load")
    expect(user.sidebar.get_by_text("Search:")).to_be_visible()
    user.go("Compare and tune", "Tune")
    user.sees("the best Accuracy is")
    user.click("Cancel")
    user.sees("was cancelled after")
    user.click("Adopt the winner")
    user.sees("The winner is in the recipe")

    user.page.reload()
    user.sees("The winner is in the recipe")
    user.click("Undo")
    user.sees("Adopt the winner")


@pytest.mark.slow
def test_five_sessions_at_once_get_their_own_answers_and_a_deep_link_says_what_it_needs(server, visit):
    users = [visit(f"{server}/evaluate"), *(visit(server) for _ in range(4))]
    users[0].sees("This page needs a table")
    users[0].press(users[0].main.get_by_role("link", name="Go to Load"))
    for number, user in enumerate(users, 1):  # each file has the same name, and a share of noes of its own
        rows = "".join(f"1.5,{'no' if i < 50 + 6 * number else 'yes'}\n" for i in range(100))
        user.upload("same.csv", project_of(f"only{number},y\n{rows}".encode()), "same.foldwise")
    for user in users:
        user.main.get_by_role("link", name="Evaluate the recipe").click()
    for number, user in enumerate(users, 1):
        expect(user.sidebar).to_contain_text(f"Baseline {0.5 + 0.06 * number:.3f}")
    assert len({user.page.url for user in users}) == 5


def project_of(data):
    return project_bytes(
        Workspace(
            Source("same.csv", data), recipe(target="y", steps=[step("scale")], cv={"folds": 2}, split={"test_size": 0})
        )
    )


def test_a_bad_file_is_refused_and_the_work_stays(server, visit):
    user = visit(server)
    user.click("Wine")
    user.click("Open another table")
    user.upload("nothing.csv", b"")
    user.sees("The file is empty")
    expect(user.sidebar).to_contain_text(re.compile("wine.csv.*1. Scale", re.DOTALL))


@pytest.mark.slow
def test_markup_in_a_file_stays_text(server, visit):
    name = "![x](stray.png) <b>北京</b> $a$"
    levels = ["<img src=stray.png>", "**bold** [a](stray.png)", "$x$ %{y} :red[r]"]
    frame = pd.DataFrame({"kind": levels * 10, name: (levels[:2] * 15), "n": [1.5, None, 3] * 10})
    user = visit(server)
    user.upload("odd.csv", frame.to_csv(index=False).encode())
    user.choose("Target", name)
    user.sees(name)
    for page in ("Missing values", "Encode and scale", "Projections", "Evaluate", "Export", "Plots"):
        user.go(page)
    for level in (levels[0], levels[2]):
        expect(user.main.locator(".xtick text").get_by_text(level, exact=True)).to_be_visible()
    assert not user.page.locator("img[src*=stray], a[href*=stray]").count()


@pytest.mark.slow
def test_sonar_from_upload_to_a_penalty_path_and_a_threshold_by_cost(server, visit, sonar_path):
    user = visit(server)
    user.upload("sonar.csv", sonar_path.read_bytes())
    user.choose("Target", "V60")
    user.go("Select features")
    user.tab("Penalty paths")
    user.sees_chart("enter first")
    user.sees("The best ROC AUC is 0.8")
    user.sees("allowing for its having been picked")
    user.sees("In order of entry")
    user.click("the recipe's model")
    expect(user.sidebar).to_contain_text("Penalised least squares")
    user.go("Decide")
    user.sees_chart("It flags")
    user.type("A false alarm costs", "10")
    user.click("as the threshold")
    expect(user.sidebar).to_contain_text("Threshold = 0.")


@pytest.mark.slow
def test_drawing_around_points_lists_their_rows(server, visit):
    user = visit(server)
    user.click("Penguins")
    user.click("Use the suggested recipe")
    user.go("Projections")
    user.sees_chart("Trustworthiness")
    area, mouse = user.main.locator(".nsewdrag").bounding_box(), user.page.mouse
    corners = [
        (area["x"] + x * area["width"], area["y"] + y * area["height"]) for x in (0.55, 0.98) for y in (0.03, 0.97)
    ]
    mouse.move(*corners[0])
    mouse.down()
    for corner in (1, 3, 2, 0):
        mouse.move(*corners[corner], steps=5)
    mouse.up()
    user.sees("selected rows")
    expect(user.main.get_by_test_id("stDataFrame").first).to_contain_text("Gentoo")
