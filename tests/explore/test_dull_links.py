"""Strong links that the first look does not lead with."""

import numpy as np
import pandas as pd

from core.explore.screening import screen
from core.table.read import read_table
from core.table.source import Source

ROWS = 900


def pairs_in(**columns):
    table = read_table(Source("t.csv", pd.DataFrame(columns).to_csv(index=False).encode()))
    return list(screen(table, table.names(), None).pairs())


def test_a_link_must_hold_where_both_columns_are_known():
    random = np.random.default_rng(0)
    fires = random.choice([0, 2, 3], ROWS, p=[0.5, 0.3, 0.2])
    quality, fuel = (np.where(fires > 0, random.choice(list(each), ROWS), None) for each in ("abc", "uvw"))
    assert pairs_in(fires=fires, quality=quality, fuel=fuel) == []
    assert pairs_in(fires=fires, quality=np.where(fires == 3, "best", quality)) == [("fires", "quality")]


def test_the_links_of_serial_numbers_come_last():
    random = np.random.default_rng(0)
    town, size = random.integers(1, 4, ROWS), random.normal(size=ROWS)
    others = {"town": np.array(list(" abc"))[town], "size": size, "rent": size + random.normal(size=ROWS)}
    serials = town * 10**8 + random.permutation(ROWS) * 3
    assert pairs_in(parcel=serials, **others) == [("size", "rent"), ("parcel", "town")]
    assert pairs_in(value=town * 10**8 + random.integers(10**7, size=ROWS), **others)[0] == ("value", "town")
