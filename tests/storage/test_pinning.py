"""A saved recipe reads next month's file as it read this month's."""

import pandas as pd
import pytest

from core.recipe.recipe import Recipe
from core.storage.applying import stamped
from core.table.source import Source
from core.workspace import Workspace
from tests.support import recipe, step
from tests.table.journey import Journey
from tests.table.test_amounts import percent_workbook


def file_of(cells):
    rows = pd.DataFrame({"x": cells * 10, "n": range(10 * len(cells)), "y": [0.5 * i for i in range(10 * len(cells))]})
    return percent_workbook(rows) if isinstance(cells[0], float) else rows.to_csv(index=False).encode()


def saved(cells, **fields):
    first = Workspace(Source("first", file_of(cells)), recipe(**{"target": "y"} | fields))
    return Recipe.from_json(stamped(first.recipe, first.dataset).to_json())


def next_month(first, cells, **fields):
    return Workspace(Source("next", file_of(cells)), saved(first, **fields))


@pytest.mark.parametrize(
    ("first", "later", "values"),
    [
        (["25%", "7%"], [0.25, 0.07], [25, 7]),
        ([0.25, 0.07], ["25%", "7%"], [0.25, 0.07]),
        (["1:21:06", "4:00:00"], ["01:21:06 AM", "04:00:00 AM"], [4866, 14_400]),
        (["1", ""], ["", ""], [0, 0]),
        (["x", ""], ["", ""], ["no", "no"]),
        (["x", ""], ["X", ""], ["x", "no"]),
        (
            ["03/25/2024", "03/04/2024"],
            ["04/01/2024", "04/08/2024"],
            list(pd.to_datetime(["2024-04-01", "2024-04-08"])),
        ),
    ],
    ids=str,
)
def test_a_column_keeps_its_meaning(first, later, values):
    assert list(next_month(first, later).table.frame["x"][:2]) == values


@pytest.mark.parametrize("later", [["ALDER", "ALDER", "Alder", "Brook"], ["alder", "alder", "alder", "brook"]], ids=str)
def test_a_level_keeps_the_spelling_that_the_recipe_names(later):
    chosen = [step("filter_by_formula", expression='[x] == "Alder"')]
    assert next_month(["Alder", "Brook"], later, table=chosen).prepared.rows == 30
    target = next_month(["Alder", "Brook"], later, target="x", positive="Alder").dataset.target
    assert target.names[target.positive] == "Alder"


def test_a_workbook_that_is_read_in_percent_ships_so(tmp_path):
    fields = saved(["25%", "7%"]).to_data()
    journey = Journey(tmp_path, "t.xlsx", file_of([0.25, 0.07, 0.001, 1.5]), "y", read=fields["read"])
    assert list(journey.assert_all_agree().table.frame["x"][:4]) == [25, 7, 0.1, 150]
