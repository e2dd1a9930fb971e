"""One set of checks over every entry of the catalogs."""

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.evaluation.engine import Request, fit_and_score
from core.evaluation.evaluate import evaluate
from core.figures import before_after
from core.models.catalog import MODELS
from core.pipeline.dataset import dataset_of
from core.pipeline.preview import preview_step
from core.pipeline.suiting import domain_of
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS, summary
from tests.steps.cases import DEFAULTS, EVERY_SETTING, ROWS, TABLE
from tests.support import (
    assert_same_predictions,
    exported,
    held_out_predictions,
    pickle_of,
    run_without_foldwise,
)

every_setting = pytest.mark.parametrize(
    "made",
    [
        pytest.param(made, id=name, marks=() if name in DEFAULTS else pytest.mark.slow)
        for name, made in EVERY_SETTING.items()
    ],
)


def needs_history(made):
    return any(STEPS[place.step.kind].in_order for place in made.places())


@pytest.mark.parametrize("made", EVERY_SETTING.values(), ids=EVERY_SETTING)
def test_json_round_trip(made):
    assert Recipe.from_json(made.to_json()) == made
    assert all(isinstance(summary(place.step), str) for place in made.places())


def with_spoiled_cells(table, lines):
    """In these lines of the file, every feature has a gap or a value that the other rows are far from."""
    frame = table.frame.copy()
    spoiled, blank = frame.index.isin(lines), frame.index.isin(lines[::3])
    for name in frame.columns.drop(["label", "amount"]):
        column, kind = frame[name], table.kinds[name]
        if kind == "numeric":
            column = column.mask(spoiled, column * 50 + 1000)
        elif kind == "datetime":
            column = column.mask(spoiled, column + pd.Timedelta(days=4000, hours=7))
        elif kind == "boolean":
            column = column.mask(spoiled, column.cat.categories[0])
        else:
            unseen = "awful awful torn parcel" if kind == "text" else "amber"
            column = column.astype(object).mask(spoiled, unseen).astype(str).astype("category")
        frame[name] = column.mask(blank)
    return replace(table, frame=frame, digest=f"spoiled {table.digest}")


def with_spoiled_test_rows(dataset, made):
    """The same training rows. Every test row has a wrong target, and every second one has spoiled features."""
    lines = dataset.table.frame.index
    if any(STEPS[step.kind].topic == "history" for step in made.table):  # it is meant to read earlier rows' features
        spoiled = replace(dataset, table=with_spoiled_cells(dataset.table, lines[dataset.test[::2]]))
    else:
        spoiled = dataset_of(with_spoiled_cells(TABLE, lines[dataset.test[::2]]), made)
    train, test = (spoiled.table.frame.index.get_indexer(lines[rows]) for rows in (dataset.train, dataset.test))
    test = test[test >= 0]  # a filter may have dropped some
    y, classes = spoiled.target.y.copy(), len(spoiled.target.classes)
    y[test] = (y[test] + 1) % classes if classes else y[test] * (50 if domain_of(made.model) else -50)
    return replace(spoiled.within(train, test), target=replace(spoiled.target, y=y))


def said(dataset, predictions):
    """What the model says, by line of the file."""
    parts = [each for each in (predictions.predicted, predictions.scores) if each is not None]
    return pd.DataFrame(np.column_stack(parts), dataset.table.frame.index[predictions.rows])


@every_setting
def test_learns_from_training_rows_only(made):
    """Whatever some of the rows that it judges hold, the engine says the same of the training rows and of the rest."""
    clean = dataset_of(TABLE, made)
    own, held_out = [], []
    for dataset in (clean, with_spoiled_test_rows(clean, made)):
        request = Request((made,), dataset.train, dataset.test, training_rows=len(dataset.train), keep=True)
        (result,) = fit_and_score(dataset, request)
        assert result.error is None
        own.append(said(dataset, result.own))
        held_out.append(said(dataset, result.predictions).loc[clean.table.frame.index[clean.test[1::2]]])
    pd.testing.assert_frame_equal(*own, check_exact=True)
    if not any(STEPS[step.kind].in_order for step in made.steps):  # those read the neighbouring rows
        pd.testing.assert_frame_equal(*held_out, rtol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("made", DEFAULTS.values(), ids=DEFAULTS)
def test_the_test_rows_have_no_say_in_cross_validation(made):
    clean = dataset_of(TABLE, made)
    both = (clean, with_spoiled_test_rows(clean, made))
    pd.testing.assert_frame_equal(*(said(each, evaluate(each, made).out_of_fold()) for each in both), check_exact=True)


@every_setting
def test_the_pickle_is_plain_agrees_with_the_app_and_takes_gaps_and_unseen_values(made):
    pipeline = exported(TABLE, made)
    dataset = dataset_of(TABLE, made)
    everyone = np.arange(dataset.table.rows)
    in_app = held_out_predictions(dataset, made, everyone, everyone)
    kept = dataset.table.frame.index
    raw = ROWS.drop(columns=["label", "amount"])
    predicted = pipeline.predict(raw.iloc[:, ::-1].assign(extra=1))
    if not (needs_history(made) and len(kept) < len(raw)):
        assert_same_predictions(predicted[kept], dataset.target.labels(in_app.predicted))

    strange = raw.head(3).assign(colour="mauve", age=[1e4, np.inf, 0.5], remark="never heard before", day="1999-12-31")
    answers = pipeline.predict(pd.concat([strange, strange.assign(age=np.nan), pd.DataFrame(np.nan, [0], raw.columns)]))
    assert pd.notna(answers).all()
    if needs_history(made):
        with pytest.raises(ValueError, match="neighbouring rows"):
            pipeline.predict(raw.head(1))
        return
    odd = [(raw["colour"] == "3").idxmax(), (raw["colour"] == "0.9").idxmax(), raw.isna().sum(axis=1).idxmax()]
    for row in odd:  # alone, these rows get other dtypes
        alone = pd.read_csv(io.StringIO(raw.loc[[row]].to_csv(index=False)))
        assert_same_predictions(pipeline.predict(alone), predicted[[row]])


@pytest.mark.parametrize(
    "made",
    [made for name, made in DEFAULTS.items() if name.split("-")[0] in STEPS and made.steps],
    ids=lambda made: made.steps[0].kind,
)
def test_says_what_it_learned_and_has_a_before_and_after(made):
    preview = preview_step(dataset_of(TABLE, made), made, 0)
    assert len(preview.learned)
    assert preview.changes
    for name in preview.changes:
        assert before_after.one_column(preview, name).figure.data


@pytest.mark.slow
def test_every_entry_predicts_in_a_process_without_foldwise(tmp_path):
    expected = {}
    for name, made in DEFAULTS.items():
        (tmp_path / f"{name}.pkl").write_bytes(content := pickle_of(TABLE, made))
        expected[name] = pickle.loads(content).predict(ROWS)
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    script = """
import pathlib, pickle, pandas as pd
rows = pd.read_csv("rows.csv")
found = {path.stem: pickle.loads(path.read_bytes()).predict(rows) for path in pathlib.Path().glob("*.pkl")}
pathlib.Path("found").write_bytes(pickle.dumps(found))
"""
    run_without_foldwise(script, tmp_path)
    found = pickle.loads((tmp_path / "found").read_bytes())
    assert found.keys() == expected.keys()
    for name in expected:
        assert_same_predictions(found[name], expected[name])


@pytest.mark.parametrize("entry", [*STEPS, *MODELS], ids=lambda entry: entry.kind)
def test_defaults_and_sweeps_are_allowed_values(entry):
    assert entry.help.endswith(".")
    for param in entry.params:
        assert all(param.allows(value) for value in (param.default, *param.sweep))
        assert all(entry.param(other).allows(value) for other, values in param.when.items() for value in values)
