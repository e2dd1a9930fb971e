"""A new step's form opens on something that suits the table."""

import numpy as np
import pandas as pd
import pytest

from core.pipeline.check import try_recipe
from core.pipeline.dataset import dataset_of
from core.pipeline.drafts import at_hand, first_derivation, first_draft, first_encoding, first_filling
from core.pipeline.suggest import with_step
from tests.support import read, recipe, step

_RANDOM = np.random.default_rng(0)
_HEIGHTS = _RANDOM.normal(170, 9, 300).round(1)
ROWS = pd.DataFrame(
    {
        "rownames": np.arange(300) + 1,
        "year": _RANDOM.integers(1974, 2020, 300),
        "rooms": _RANDOM.integers(1, 6, 300),
        "height": _HEIGHTS,
        "span": (_HEIGHTS + _RANDOM.normal(0, 4, 300)).round(1),
        "income": _RANDOM.lognormal(10, 1, 300).round(),
        "joined": pd.date_range("2020", periods=300),
        "town": _RANDOM.choice(["Ayr", "Ely", None], 300),
    }
)


def drafted(kind, frame=ROWS, **fields):
    table, given = read(frame), recipe(**fields)
    dataset = dataset_of(table, given)
    kind = kind or first_derivation(dataset)
    draft = first_draft(kind, table, given.target, at_hand(dataset, given, kind))
    made = with_step(given, draft)
    try_recipe(dataset_of(table, made), made)
    return draft


@pytest.mark.parametrize(
    ("without", "kind", "params"),
    [
        ([], "formula", {"expression": "log([income])"}),
        (["income"], "date_parts", {"column": "joined"}),
        (["income", "joined"], "formula", {"expression": "[height] / [span]"}),
        (["income", "joined", "span"], "filter_rows", {"column": "town"}),
        (["income", "joined", "span", "town"], "drop_duplicates", {}),
    ],
)
def test_clean_and_derive(without, kind, params):
    for draft in (drafted(None, ROWS.drop(columns=without)), drafted(None, roles=dict.fromkeys(without, "ignore"))):
        assert (draft.kind, draft.params) == (kind, params)


def test_a_log_is_only_of_what_can_take_one():
    with_zero = ROWS.assign(income=ROWS["income"].mask(ROWS.index == 5, 0))
    assert drafted("formula", with_zero).params == {"expression": "log1p([income])"}
    assert "log" not in drafted("formula", ROWS.assign(income=ROWS["income"] - 9000)).params["expression"]
    assert "income" not in drafted("formula", target="income").params["expression"]
    assert drafted("function").columns == ("income",)


def test_a_cut_is_through_the_middle_of_an_amount_that_is_still_there():
    assert drafted("cut").params == {"edges": [round(ROWS["height"].median())]}
    assert drafted("bin").columns == ("height",)
    assert drafted("bin", steps=[step("cut", ["height"], edges=[170])]).columns == ("span",)


def test_filling_and_encoding_start_with_what_the_table_has():
    dataset = dataset_of(read(ROWS), recipe())
    assert [first_filling(dataset, gaps) for gaps in (["town"], ["town", "span"])] == ["missing_category", "impute"]
    assert first_encoding(dataset) == "one_hot"
    assert first_encoding(dataset_of(read(ROWS.drop(columns="town")), recipe())) == "encode_dates"
