"""Made-up logs with ties and gaps, and the loop that defines each figure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.pipeline.table_phase import run_table_phase
from tests.support import read, recipe, step

START = pd.Timestamp("2024-01-01")


def log(rows=120, seed=0, gaps=0.08, days=40):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "user": random.choice(["ann", "bob", "cy", "di"], rows),
            "shop": random.integers(20, 23, rows).astype(float),
            "day": START + pd.to_timedelta(random.integers(days, size=rows), "D"),
            "amount": random.normal(20, 30, rows).round(2),
            "item": random.choice(["tea", "jam", "ink", "pen", "map"], rows),
        }
    )
    return frame.mask(random.random(frame.shape) < gaps).assign(y=random.normal(size=rows).round(3))


def history(**params):
    return step("history", **{"key": ["user"], "time": "day", "name": "new", **params})


def with_tables(frame, **tables):
    return replace(read(frame), further={name: read(each) for name, each in tables.items()})


def made(frame, *steps, **tables):
    return run_table_phase(with_tables(frame, **tables), recipe(table=steps)).frame


def by_loop(rows, past, gives, key, column=None, days=None, delay=0, time="day", value=None):
    unit = pd.Timedelta(days=1) if rows[time].dtype.kind == "M" else 1
    found = []
    for row in rows.to_dict("records"):
        if any(pd.isna(row[name]) for name in (*key, time)):
            found.append(np.nan)
            continue
        end = row[time] - delay * unit
        events = [
            each
            for each in past.to_dict("records")
            if all(each[name] == row[name] for name in key)
            and each[time] < end
            and (days is None or each[time] >= end - days * unit)
            and (column is None or pd.notna(each[column]))
        ]
        events.sort(key=lambda each: each[time])
        values, ages = [each.get(column) for each in events], [(row[time] - each[time]) / unit for each in events]
        found.append(_figure(gives, values, ages, value))
    return pd.Series(found, rows.index)


def _figure(gives, values, ages, value):
    if totals := {"count": len, "sum": sum, "distinct": lambda each: len(set(each))}.get(gives):
        return totals(values)
    figures = {
        "mean": lambda: sum(values) / len(values),
        "min": lambda: min(values),
        "max": lambda: max(values),
        "share": lambda: values.count(value) / len(values),
        "last": lambda: values[-1],
        "since_last": lambda: min(ages),
        "since_first": lambda: max(ages),
    }
    return figures[gives]() if values else np.nan


def assert_same(ours, theirs):
    ours, theirs = (pd.Series(np.asarray(each, object)).infer_objects() for each in (ours, theirs))
    pd.testing.assert_series_equal(ours, theirs, check_dtype=False, rtol=1e-12, atol=1e-12)
