"""From a table with no target to named segments for new rows."""

import pandas as pd
import pytest

from tests.segments.tables import CUSTOMERS, customers


@pytest.mark.slow
def test_find_name_refresh_and_score(server, visit, tmp_path):
    user, (new, kinds) = visit(server), customers(40, seed=3)
    user.upload("customers.csv", CUSTOMERS.to_csv(index=False).encode())
    user.press(user.main.get_by_role("link", name="Find segments"))
    user.sees_chart("3 segments suit it best")
    user.type("Name of segment 3", name := "![Rich](stray.png)")
    user.page.reload()
    user.sees("This is step 1 of the recipe")
    user.go("Predict")
    user.sees("New rows, in any format")
    user.upload("new.csv", new.to_csv(index=False).encode())
    scored = pd.read_csv(user.download(user.main.get_by_role("button", name="scored.csv"), tmp_path))
    assert list(scored["segment"] == name) == list(kinds == 2)
