import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.examples import EXAMPLES

WHOLE = dict.fromkeys(["flipper_length_mm", "body_mass_g"], int)


@pytest.mark.slow
def test_the_table_is_sorted_filtered_and_taken_away(server, visit, tmp_path):
    rows = pd.read_csv(io.BytesIO(EXAMPLES["penguins"].content()))
    user = visit(server)
    user.upload("penguins.csv", rows.to_csv(index=False, sep=";", decimal=",").encode())
    user.go("Table")
    grid = user.page.get_by_test_id("stDataFrame")
    first = grid.locator("tbody tr").first.locator("td").first
    expect(first).to_have_text("1")
    for ascending in (True, False):
        grid.click(position={"x": 65, "y": 15})  # the heading of the species
        wanted = rows.sort_values("species", ascending=ascending, kind="stable")
        expect(grid.locator("th").nth(1)).to_have_text(f"{'↑' if ascending else '↓'} species")
        expect(first).to_have_text(str(wanted.index[0] + 1))
        user.settle()

    user.click("Filter rows")
    user.choose("By the columns", "bill_length_mm")
    user.type("`bill_length_mm` from", "45.5")
    user.page.keyboard.press("Escape")
    user.click("Add filter to recipe")
    wanted = wanted[wanted["bill_length_mm"] >= 45.5]
    user.sees(f"All {len(wanted)} rows")

    user.click("Download")
    cleaned = user.download(user.page.get_by_role("button", name="CSV"), tmp_path)
    assert pd.read_csv(cleaned, sep=";", decimal=",").equals(wanted.sort_index().reset_index(drop=True).astype(WHOLE))
    user.switch("The rows in view")
    in_view = user.download(user.page.get_by_role("button", name="Excel"), tmp_path)
    assert pd.read_excel(in_view, engine="openpyxl").equals(wanted.reset_index(drop=True).astype(WHOLE))
    user.page.keyboard.press("Escape")

    # Streamlit's own menu would sort one page alone.
    for x in range(70, 200, 20):
        grid.click(position={"x": x, "y": 15})
        user.settle()
        if (menu := user.page.get_by_test_id("stDataFrameColumnMenu")).count():
            break
    expect(menu.get_by_role("menuitem")).to_contain_text(["Autosize", "Pin column"])
    expect(menu.get_by_role("menuitem")).to_have_count(2)
