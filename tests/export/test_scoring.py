import gc
import gzip
import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from core.errors import FoldwiseError
from core.export.scoring import tally
from core.export.scoring.one_row import score_row
from core.export.scoring.score import Scorer, score_source
from core.export.scoring.stream import score_path
from core.export.shipped import Shipped
from core.table.cutting import pieces
from core.table.source import Source
from foldwise.cli import main
from tests.support import ROOT, bundle_of, read, recipe, step


def customers(rows, seed=1):
    random = np.random.default_rng(seed)
    spend = random.normal(50, 10, rows).round(2)
    return pd.DataFrame(
        {
            "id": [f"{number:06d}" for number in range(rows)],
            "spend": spend,
            "town": random.choice(["Köln", "Bonn", "=Ulm"], rows),
            "since": (pd.Timestamp("2020-01-13") + pd.to_timedelta(random.integers(900, size=rows), "D")).strftime(
                "%d/%m/%Y"
            ),
            "left": np.where(spend + random.normal(0, 8, rows) > 55, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def bundle():
    return bundle_of(read(customers(1000, 0)), recipe(target="left", steps=[step("scale")], cv={"folds": 2}))


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 9000)
    monkeypatch.setattr(pieces, "PIECE_CELLS", 1500)


def scored(bundle, frame):
    return score_source(bundle.shipped, Source("new.csv", frame.to_csv(index=False).encode()))


def test_like_rows_raise_no_warning_and_get_their_metrics(bundle):
    found = scored(bundle, rows := customers(500))
    scores = found.scores.set_index("Metric")["On this file"]
    assert scores["Accuracy"] == accuracy_score(rows["left"], found.frame["prediction"])
    assert scores["ROC AUC"] == pytest.approx(roc_auc_score(rows["left"], found.frame["probability_yes"]))
    assert set(found.drift["verdict"]) == {"stable"}
    assert not [each for each in found.warnings if "moved" in each or "never saw" in each]
    assert scored(bundle, rows.drop(columns="left")).scores.empty


def test_wrong_kinds_unseen_levels_drift_and_missing_columns_are_named(bundle):
    rows = customers(200).assign(spend=lambda rows: (rows["spend"] + 15).astype(object))
    rows.loc[3, "spend"], rows.loc[:4, "town"] = "lots", "Kiel"
    rows.loc[7, "spend"] = 9999
    said = " ".join(scored(bundle, rows).warnings)
    assert "The first is data row 4: “lots” in “spend” is not a number." in said
    assert "“town” has levels that training never saw, in 4 rows: “Kiel”" in said
    assert "far outside its training range, 11.01 to 80.66, in 1 row" in said
    assert "moved from the training data, so the scores may not hold: “spend”." in said
    with pytest.raises(FoldwiseError, match="lacks “town”"):
        scored(bundle, rows.drop(columns="town"))


def test_doubts_come_before_routine_notes_and_an_encoding_can_be_named(bundle):
    data = customers(40).assign(since="01/02/2021", town="Köln").to_csv(index=False).encode("mac-roman")
    found = score_source(bundle.shipped, Source("new.csv", data), "mac-roman")
    assert set(found.frame["town"]) == {"Köln"}
    assert "have moved" in found.warnings[0]
    assert any("day first, to match the training file" in each for each in set(found.warnings) - set(found.routine))


def test_one_typed_row_scores_as_it_does_in_a_file(bundle):
    row = {"spend": 61.5, "town": None, "since": pd.Timestamp("2021-03-14").to_pydatetime()}
    in_file = scored(bundle, pd.DataFrame([row | {"since": "14/03/2021"}])).frame
    assert score_row(bundle.shipped, row)["probability_yes"][0] == pytest.approx(in_file["probability_yes"][0])
    filled = bundle_of(read(customers(40)), recipe(target="left", steps=[step("interpolate")], cv={"folds": 2}))
    with pytest.raises(FoldwiseError, match="neighbouring rows"):
        score_row(filled.shipped, row)


SAVED = {
    "plain.csv": lambda rows: rows.to_csv(index=False).encode(),
    "german.csv": lambda rows: ("Kunden\n\n" + rows.to_csv(index=False, sep=";", decimal=",")).encode("utf-16"),
    "quoted.csv.gz": lambda rows: gzip.compress(
        rows.assign(note='two\nlines, "quoted"\n').to_csv(index=False).encode()
    ),
    "rows.parquet": lambda rows: rows.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.usefixtures("small_pieces")
def test_a_streamed_file_scores_as_a_whole_one(bundle, name, tmp_path):
    rows = customers(700)
    (path := tmp_path / name).write_bytes(SAVED[name](rows))
    assert len(list(pieces.pieces(path, recipe().read))) > 2
    out = tmp_path / ("out.parquet" if "parquet" in name else "out.csv")
    written, whole = score_path(bundle.shipped, path, out), scored(bundle, rows)
    found = pd.read_parquet(out) if "parquet" in name else pd.read_csv(out, dtype={"id": str})
    assert list(found["id"]) == list(rows["id"])
    assert list(found["probability_yes"]) == pytest.approx(list(whole.frame["probability_yes"]))
    assert ("=Ulm" if "parquet" in name else "'=Ulm") in set(found["town"])
    assert f"700 rows with a known target: accuracy {whole.scores['On this file'][0]:.3f}" in written.verdict


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(bundle, tmp_path, monkeypatch):
    """What is alive as each piece comes up. The median passes over whatever the libraries set up once."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", size := 400_000)
    monkeypatch.setattr(tally, "MOST_JUDGED", 1000)
    customers(6000).assign(note=[f"{n} {'long ' * 100}" for n in range(6000)]).to_csv(path := tmp_path / "rows.csv")
    alive, score, shipped = [], Scorer.score, bundle.shipped

    def measuring(*given):
        gc.collect()
        alive.append(tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes())
        return score(*given)

    monkeypatch.setattr(Scorer, "score", measuring)
    tracemalloc.start()
    verdict = score_path(shipped, path, tmp_path / "out.parquet").verdict
    tracemalloc.stop()
    assert "a sample of" in verdict and len(alive) > 7
    assert abs(np.median(np.diff(alive))) < size / 10


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (b"1,2,Bonn,13/01/2020,no,spare\n", "Counting from data row .* has 6 fields"),
        ("1,2,Köln,13/01/2020,no\n".encode("cp1252"), "--encoding"),
        (b"1,2,Bonn,01/13/2020,no\n" * 800, "“since”"),
    ],
    ids=["a long row", "another encoding", "another date order"],
)
@pytest.mark.usefixtures("small_pieces")
def test_a_fault_late_in_a_file_is_named_and_leaves_no_output(bundle, last, message, tmp_path):
    (path := tmp_path / "rows.csv").write_bytes(customers(600).to_csv(index=False).encode() + last)
    with pytest.raises(FoldwiseError, match=message):
        score_path(bundle.shipped, path, tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_goes_on_past_a_bad_file(bundle, tmp_path, capsys):
    bundle.write(tmp_path / "b")
    (folder := tmp_path / "in").mkdir()
    customers(5).to_csv(folder / "good.csv", index=False)
    customers(5).drop(columns="town").to_csv(folder / "bad.csv", index=False)
    assert main(["predict", str(tmp_path / "b"), str(folder), "--out", str(tmp_path / "out")]) == 2
    assert "1 of 2 files were not scored. “bad.csv”: The file lacks “town”" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good.csv"]


def test_a_bundle_with_the_first_columns_file_still_scores(bundle, tmp_path):
    bundle.write(tmp_path)
    (tmp_path / "foldwise-manifest.json").unlink()
    shutil.copy(ROOT / "tests" / "storage" / "formats" / "columns-1.json", tmp_path / "columns.json")
    rows = customers(20)
    found = score_source(Shipped.from_folder(tmp_path), Source("new.csv", rows.to_csv(index=False).encode()))
    assert found.frame.equals(scored(bundle, rows).frame)
