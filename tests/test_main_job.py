"""From a file to predictions. `.ci/libraries` runs this with the oldest and with the newest libraries."""

import importlib
import io
import sys

import numpy as np
import pandas as pd
import pytest

from foldwise.cli import main
from tests.pages.driver import App
from tests.support import ROOT, pipeline_of
from tests.test_source import EXTRAS, imported
from ui.components.navigation import PAGES

pytestmark = pytest.mark.main_job


def repairs():
    """Numbers, categories and dates, each with gaps. A pump is worn if it has run for over 500 hours."""
    random, rows = np.random.default_rng(0), np.arange(120)
    hours = np.where(rows % 2, 700, 100) + random.uniform(0, 200, len(rows)).round(1)
    served = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 600, len(rows)), unit="D"))
    return pd.DataFrame(
        {
            "hours": hours,
            "Größe": pd.Series(random.normal(5, 1, len(rows)).round(2)).mask(rows % 11 == 0),
            "site": pd.Series(random.choice(["Köln", "北京", "Ulm"], len(rows))).mask(rows % 13 == 0),
            "served": served.dt.strftime("%d/%m/%Y").mask(rows % 7 == 0),
            "state": np.where(hours > 500, "usé", "neuf"),
        }
    )


def test_every_module_imports_and_so_does_all_that_they_import_late():
    files = [path for package in ("core", "ui") for path in (ROOT / package).rglob("*.py")]
    ours = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in files]
    assert [importlib.import_module(name).__name__ for name in ours] == ours
    for name in sorted(imported()):
        module, _, member = name.rpartition(".")
        if (package := name.split(".")[0]) not in EXTRAS and package not in sys.stdlib_module_names:
            assert (module and hasattr(importlib.import_module(module), member)) or importlib.import_module(name)


@pytest.mark.slow
def test_from_an_upload_through_every_page_to_a_pickle():
    rows, app = repairs(), App()
    app.test.file_uploader[0].upload("repairs.csv", data := rows.to_csv(index=False).encode())
    app.settle().set("selectbox", "Target: the column to predict", "state").click("Use the suggested recipe")
    assert app.work.workspace.table.frame["served"].equals(pd.to_datetime(rows["served"], dayfirst=True))
    for page in PAGES:
        assert not app.open(page).errors
    pipeline = pipeline_of(app.work.tasks.result("export").bundle)
    assert list(pipeline.predict(pd.read_csv(io.BytesIO(data)).drop(columns="state"))) == list(rows["state"])


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_fit_and_predict_in_a_folder_whose_name_is_not_ascii(suffix, tmp_path):
    rows, folder = repairs(), tmp_path / "données 北京"
    folder.mkdir()
    file, bundle, out = folder / f"pompes é{suffix}", folder / "modèle", folder / "résultat.csv"
    if suffix == ".csv":
        rows.to_csv(file, index=False)
    else:
        rows.assign(served=pd.to_datetime(rows["served"], dayfirst=True)).to_parquet(file)
    assert main(["fit", str(file), "--target", "state", "--out", str(bundle)]) == 0
    assert main(["predict", str(bundle), str(file), "--out", str(out)]) == 0
    assert list(pd.read_csv(out)["prediction"]) == list(rows["state"])
