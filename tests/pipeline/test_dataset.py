import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit, train_test_split

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.models.catalog import models_for
from core.pipeline.check import try_recipe
from core.pipeline.dataset import dataset_of
from core.pipeline.suggest import suggested, with_step
from core.recipe.recipe import Step
from tests.support import bundle_of, pipeline_of, read, recipe, step, transformed


def test_the_split_is_scikit_learns(penguins):
    dataset = dataset_of(penguins, recipe(target="species"))
    train, test = train_test_split(np.arange(344), test_size=0.2, random_state=0, stratify=penguins.frame["species"])
    assert (list(dataset.train), list(dataset.test)) == (list(train), list(test))
    assert list(dataset_of(penguins, recipe(target="species", split={"test_size": 0})).train) == list(range(344))


def visits(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(60, 200))
    time = random.integers(0, 40, rows)
    columns = {"x": random.normal(size=rows), "y": random.choice(["a", "b"], rows), "time": time}
    return read(pd.DataFrame(columns | {"who": [f"p{t // 3 + random.integers(2)}" for t in time]}))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("roles", [{"who": "group"}, {"time": "time"}, {"who": "group", "time": "time"}], ids=str)
def test_no_group_crosses_a_split_and_no_training_row_is_later(roles, seed):
    made = recipe(target="y", roles=roles, split={"seed": seed}, cv={"folds": 3})
    dataset = dataset_of(visits(seed), made)
    frame = dataset.table.frame
    assert not set(roles) & set(dataset.types)
    for train, test in [(dataset.train, dataset.test), *dataset.folds(made.cv, [])]:
        assert min(len(train), len(test)) > 0
        assert "who" not in roles or not set(frame["who"].iloc[train]) & set(frame["who"].iloc[test])
        assert "time" not in roles or frame["time"].iloc[train].max() < frame["time"].iloc[test].min()


def test_folds_along_distinct_times_are_scikit_learns():
    table = read(pd.DataFrame({"t": np.arange(50) * 1.5, "x": 1, "y": np.sin(np.arange(50))}))
    made = recipe(target="y", roles={"t": "time"}, split={"test_size": 0})
    ours = dataset_of(table, made).folds(made.cv, [])
    assert [list(map(list, fold)) for fold in ours] == [list(map(list, f)) for f in TimeSeriesSplit(5).split(range(50))]


@pytest.mark.parametrize(
    ("cells", "cause"), [(["a"] * 9, "constant"), ([2.5] * 8 + [None], "constant"), ([None] * 9, "empty")]
)
def test_a_constant_target_is_refused(cells, cause):
    with pytest.raises(FoldwiseError, match=f"“y”.*{cause}"):
        dataset_of(read(pd.DataFrame({"x": range(9), "y": cells})), recipe(target="y"))


@pytest.mark.parametrize(
    ("cells", "positive"),
    [
        ([True, False], True),
        ([0, 1], 1),
        ([10, 2], None),
        (["no", "yes"], "yes"),
        (["001", "002"], None),
        (["0.5", "1.5"], None),
    ],
)
def test_the_pickle_answers_in_the_files_own_labels(cells, positive):
    frame = pd.DataFrame({"x": [0.5, 9.5] * 10, "y": cells * 10})
    bundle = bundle_of(read(frame), recipe(target="y"))
    answers = pipeline_of(bundle).predict(frame).tolist()
    assert [(answer, type(answer)) for answer in answers] == [(cell, type(cell)) for cell in cells * 10]
    assert positive is None or bundle.evaluation.to_data()["positive"] == positive


def awkward_tables():
    random = np.random.default_rng(0)
    twelve = pd.DataFrame({"a": random.normal(size=12), "b": random.choice(["x", "y"], 12)})
    yield "twelve rows", twelve.assign(y=list("pqr") * 4)
    yield "a lone positive", twelve.assign(y=["no"] * 11 + ["yes"])
    yield "seven rows", twelve.head(7).assign(y=np.exp(random.normal(size=7)))
    yield (
        "more columns than rows",
        pd.DataFrame(random.normal(size=(15, 200))).add_prefix("c").assign(y=list("pqp") * 5),
    )
    nearly_empty = {"one": [1.0] + [None] * 39, "word": [None] * 39 + ["w"], "same": 3, "ratio": [np.inf, 1.0] * 20}
    yield "nearly empty columns", pd.DataFrame(nearly_empty | {"y": np.exp(random.normal(size=40))})
    levels = [f"shop {n}" for n in random.integers(0, 3000, 6000)]
    yield "thousands of levels", pd.DataFrame({"shop": levels, "y": random.choice(["p", "q"], 6000)})
    names = ["a=b", "remainder", "x__y", "PC1", "{0}", "`q`", "y ", "model", "a: year"]
    yield (
        "odd names",
        pd.DataFrame(random.normal(size=(30, 9)), columns=names).assign(a=["c", "d"] * 15).rename(columns={"y ": "y"}),
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "frame"), list(awkward_tables()), ids=lambda value: value if isinstance(value, str) else ""
)
def test_awkward_tables_fit_with_every_model(name, frame):
    dataset = dataset_of(read(frame), recipe(target="y"))
    first = suggested(dataset, recipe(target="y", cv={"folds": 5 if len(frame) < 99 else 2}))
    for entry in models_for(dataset.target.task, len(dataset.target.classes)):
        if len(frame) < 99 or entry.kind in ("logistic", "tree"):
            fewer = (
                {"n_estimators": 5} if entry.kind == "forest" else {"max_iter": 5} if entry.kind == "boosting" else {}
            )
            made = first.but(model={"kind": entry.kind, "params": fewer}, steps=() if entry.takes_gaps else first.steps)
            assert pd.notna(pipeline_of(bundle_of(dataset.table, made)).predict(frame)).sum() == len(frame)


def test_adapting_is_noted():
    frame = dict(awkward_tables())["twelve rows"]
    made = recipe(target="y", model={"kind": "knn", "params": {"n_neighbors": 50}})
    notes = " ".join(evaluate(dataset_of(read(frame), made), made).notes)
    assert "for 5 folds, so 3 were used" in notes
    assert "fewer training rows than neighbours" in notes


def test_identifiers_are_left_out_and_default_steps_are_listed_and_never_scale(penguins):
    table = read(penguins.frame.assign(tag=[f"T{i}" for i in range(344)]))
    made = recipe(target="species")
    dataset = dataset_of(table, made)
    assert "tag" not in dataset.types
    assert [fitted.step.kind for fitted in try_recipe(dataset, made).defaults] == ["one_hot", "impute"]


def test_a_name_stands_for_what_was_made_of_it(penguins):
    after = transformed(penguins, step("one_hot"), step("drop_columns", ["island"]))
    assert not [name for name in after if name.startswith("island")]
    assert "sex=(missing)" in after


def test_a_new_step_goes_where_it_can_work(penguins):
    made = recipe(target="species")
    made = suggested(dataset_of(penguins, made), made)
    for new in (Step(kind="pca"), Step(kind="ordinal", columns=("sex",)), Step(kind="missing_indicator")):
        made = with_step(made, new)
    assert [each.kind for each in made.steps] == ["missing_indicator", "impute", "ordinal", "scale", "one_hot", "pca"]
