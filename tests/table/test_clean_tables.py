"""No rule fires, or is offered, on a published table that is clean."""

import pytest

from core.examples import EXAMPLES
from core.table.from_frame import source_of_frame
from core.table.read import read_table
from tests.support import example, read, real
from tests.table.cases import offers_of, rules_of

TABLES = [
    ("modeldata", "attrition"),
    ("modeldata", "wa_churn"),
    ("AER", "CreditCard"),
    ("ISLR", "OJ"),
    ("DAAG", "nassCDS"),
    ("openintro", "email"),
    ("carData", "BEPS"),
    ("modeldata", "hotel_rates"),
    ("modeldata", "deliveries"),
    ("mosaicData", "SaratogaHouses"),
    ("ISLR", "Wage"),
    ("Ecdat", "HI"),
    ("modeldata", "ames"),
    ("modeldata", "credit_data"),
]


@pytest.mark.parametrize(("package", "name"), TABLES)
def test_a_published_table(package, name):
    rows = real(package, name)
    for table in (read(rows), read_table(source_of_frame(rows))):
        assert rules_of(table) == offers_of(table) == []
        assert table.frame.shape == rows.shape


@pytest.mark.parametrize("key", EXAMPLES)
def test_an_example(key):
    assert rules_of(example(key)) == offers_of(example(key)) == []
