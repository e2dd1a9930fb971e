"""The walk-through on house prices."""

import pandas as pd
import pytest

from core.examples import EXAMPLES


@pytest.mark.slow
def test_from_the_advisors_transform_to_a_file_with_intervals_and_reasons(server, visit, tmp_path):
    user = visit(server)
    user.click("House prices")
    user.go("Evaluate")
    user.sees_chart("R² is 0.865")
    user.go("Advisor")
    user.click("Transform the target: log")
    user.go("Evaluate")
    user.sees_chart("R² is 0.909")
    user.tab("How sure")
    user.sees_chart("90% interval")

    user.go("Understand")
    user.tab("Worst rows")
    user.sees_chart("for typical rows")
    table = user.main.get_by_test_id("stDataFrame").first.bounding_box()
    user.page.mouse.click(table["x"] + 300, table["y"] + 120)
    user.sees("What moves the answer for row 764")
    user.click("What if this row were different?")
    user.sees("The fields start at row 764")
    user.choose("`waterfront`", "yes")
    user.sees_chart("waterfront is yes: +")

    user.tab("A file")
    user.upload("new.csv", EXAMPLES["houses"].content())
    user.choose("Interval", "90%")
    user.choose("Reasons in words", "2")
    user.sees_chart("for typical rows")
    scored = pd.read_csv(user.download(user.main.get_by_role("button", name="scored.csv"), tmp_path))
    assert list(scored)[-5:] == ["prediction", "lower", "upper", "reason_1", "reason_2"]
    assert 0.88 < scored["price"].between(scored["lower"], scored["upper"]).mean() < 0.92
