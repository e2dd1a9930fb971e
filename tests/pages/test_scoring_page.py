import pandas as pd
import pytest

from core.table.source import Source
from tests.export.test_same_rows import GERMAN, TYPED, as_text, exact, rows_of, spelled, truth
from tests.pages.driver import App
from tests.support import FAULTS


def test_the_page_gives_one_answer_in_every_format_whatever_export_holds():
    rows, new = rows_of(60, 0), rows_of(5, 1)
    app = App(Source("t.csv", as_text(spelled(rows.assign(y=truth(rows)), **GERMAN), ";")), exact())
    app.open("export").set("segmented_control", "The pickle holds", False).open("score")
    for name, data in {
        "csv": as_text(spelled(new)),
        "xlsx": TYPED["workbook"](new),
        "parquet": new.to_parquet(),
    }.items():
        app.test.file_uploader[0].upload(f"new.{name}", data)
        assert list(app.settle().test.dataframe[0].value["prediction"]) == pytest.approx(list(truth(new)), abs=1e-3)
        assert f"new.{name}" in app.text


def test_a_marker_that_is_added_on_the_page_leaves_the_others_gaps():
    rows = pd.read_csv(FAULTS / "two_markers.csv", dtype=str, keep_default_na=False)
    rows["town"] = [["Ulm", "null", "-999"][i % 3] for i in range(len(rows))]
    app = App(Source("t.csv", rows.to_csv(index=False).encode()))
    for name in ("a", "town"):
        app.tab("load:section", "Columns")
        app.set("selectbox", "Correct a column", name).set("multiselect", "Missing markers", ["-999"])
        assert list(app.work.workspace.table.frame[name].isna()) == list(rows[name].isin(["NA", "null", "-999"]))
