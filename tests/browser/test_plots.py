import pandas as pd
import pytest
from playwright.sync_api import expect

from core.examples import EXAMPLES
from tests.support import raw_example


def click_middle(user, mark):
    box = mark.bounding_box()
    user.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=80)


@pytest.mark.slow
def test_a_chart_is_coloured_split_and_pivoted_and_its_marks_lead_to_their_rows(server, visit, tmp_path):
    user, penguins = visit(server), raw_example("penguins")
    user.page.set_viewport_size({"width": 1366, "height": 768})
    user.upload("penguins.csv", EXAMPLES["penguins"].content())
    user.go("Plots")
    for label, name in {
        "Column": "body_mass_g",
        "Against": "species",
        "Colour by": "sex",
        "Split by": "island",
    }.items():
        user.choose(label, name)
    user.press(user.main.get_by_text("Log scale"))
    user.sees_chart("variance of log")
    expect(user.main.locator(".js-plotly-plot")).to_be_in_viewport(ratio=0.9)
    expect(user.main.locator(".annotation-text")).to_have_text(["Biscoe", "Dream", "Torgersen"])
    expect(user.main.locator(".legendtext")).to_have_text(["female", "male", "(missing)"])
    user.click("Save")
    numbers = pd.read_csv(user.download(user.page.get_by_role("button", name="CSV"), tmp_path))
    user.page.keyboard.press("Escape")
    user.main.get_by_role("heading", name="Plots").scroll_into_view_if_needed()
    medians = penguins.groupby(["island", "sex", "species"])["body_mass_g"].median().to_dict()
    assert medians.items() <= numbers.set_index(["island", "sex", "level"])["median"].to_dict().items()

    click_middle(user, user.main.locator(".boxlayer path.box").nth(1))
    user.sees(f"{penguins.groupby(['island', 'sex', 'species']).size()['Biscoe', 'female', 'Gentoo']} selected rows")
    user.choose("Column", "year")
    user.switch("Pivot")
    user.sees_chart("the count runs from")
    click_middle(user, user.main.locator(".heatmap-label text").first)
    user.sees(f"{penguins.groupby(['island', 'year', 'species']).size().iloc[0]} selected rows")
