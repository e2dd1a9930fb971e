"""The small examples of scikit-learn's guide "Preprocessing data" and of Raschka et al., through recipes."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import preprocessing as sk
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.options import compare_scalers, encoding_widths
from core.pipeline.preview import preview_step
from core.pipeline.stages import fit_steps
from core.pipeline.suggest import kept_sparse, suggested
from core.recipe.recipe import Step
from tests.support import bundle_of, pipeline_of, prepared, read, recipe, step, transformed

X = [(1, -1, 2), (2, 0, 0), (0, 1, -1)]
T = [(-3, -1, 4)]
ALL_ROWS = {"split": {"test_size": 0}}


def frame_of(rows):
    return pd.DataFrame(rows).add_prefix("c")


def through(rows, *steps, new=None):
    """`new`, or else the rows themselves, through the exported steps fitted on the rows."""
    pipeline = pipeline_of(bundle_of(read(frame_of(rows), header_row=1), recipe(steps=steps)))
    return pipeline.transform(frame_of(rows if new is None else new)).to_numpy()


def learned(rows, one_step):
    made = recipe(steps=[one_step])
    dataset = dataset_of(read(frame_of(rows), header_row=1), made)
    return fit_steps(dataset, made, dataset.train).steps[-1]


def test_encoding_colours():
    colours = ["green", "red", "blue"]
    assert through(colours, step("ordinal")).ravel().tolist() == [1, 2, 0]
    assert through(colours, step("one_hot")).tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert through(colours, step("one_hot", drop="first")).tolist() == [[1, 0], [0, 1], [0, 0]]


def test_scaling_zero_to_five():
    expected = [-1.46385, -0.87831, -0.29277, 0.29277, 0.87831, 1.46385]
    assert through(range(6), step("scale")).ravel() == pytest.approx(expected, abs=5e-6)
    assert through(range(6), step("scale", method="minmax")).ravel() == pytest.approx(np.arange(6) * 0.2)


def test_the_guides_scalers():
    assert through(X, step("scale"))[0] == pytest.approx([0, -1.22, 1.33], abs=0.01)
    assert through(X, step("scale", method="minmax"), new=T)[0] == pytest.approx([-1.5, 0, 1.67], abs=0.01)
    assert through(X, step("scale", method="maxabs"), new=T)[0] == pytest.approx([-1.5, -1, 2], abs=0.01)
    assert through(X, step("normalize"))[0] == pytest.approx([0.40, -0.40, 0.81], abs=0.01)
    assert through(X, step("binarize", threshold=1.1)).tolist() == [[0, 0, 1], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (step("scale", with_mean=False), sk.StandardScaler(with_mean=False)),
        (step("scale", with_std=False), sk.StandardScaler(with_std=False)),
        (step("scale", method="minmax", feature_range=[-2, 3]), sk.MinMaxScaler((-2, 3))),
        (step("scale", method="robust", with_centering=False), sk.RobustScaler(with_centering=False)),
        (step("normalize", norm="max"), sk.Normalizer("max")),
        (step("power"), sk.PowerTransformer()),
        (
            step("quantile", output_distribution="normal"),
            sk.QuantileTransformer(n_quantiles=40, output_distribution="normal"),
        ),
        (step("function", function="sqrt"), sk.FunctionTransformer(np.sqrt)),
        (
            step("bin", strategy="kmeans", encode="onehot-dense"),
            sk.KBinsDiscretizer(strategy="kmeans", encode="onehot-dense"),
        ),
        (
            step("polynomial", degree=3, interaction_only=True),
            sk.PolynomialFeatures(3, interaction_only=True, include_bias=False),
        ),
    ],
    ids=lambda each: each["kind"] if isinstance(each, dict) else "",
)
def test_equals_scikit_learn(ours, theirs):
    rows = np.random.default_rng(0).lognormal(size=(40, 3))
    np.testing.assert_allclose(through(rows, ours), theirs.fit_transform(rows))


def test_quantiles_of_iris():
    train, test = train_test_split(load_iris().data[:, :1], random_state=0)
    quartiles = np.percentile(through(train, step("quantile"), new=test), [25, 50, 75])
    assert quartiles == pytest.approx([0.250, 0.477, 0.605], abs=0.02)


def test_box_cox():
    rows, box_cox = (
        np.random.RandomState(616).lognormal(size=(3, 3)),
        step("power", method="box-cox", standardize=False),
    )
    assert through(rows, box_cox)[0] == pytest.approx([0.49, 0.17, -0.15], abs=0.01)
    assert list(learned(rows, box_cox).learned()["λ"]) == pytest.approx([stats.boxcox(each)[1] for each in rows.T])


def test_quantile_bins():
    assert through([-3, 0, 6], step("bin", n_bins=3)).ravel().tolist() == [0, 1, 2]
    assert learned([-3, 0, 6], step("bin", n_bins=3)).learned()["edges between them"][0] == "-1.5, 3"


PETS = ["dog"] * 5 + ["cat"] * 20 + ["rabbit"] * 10 + ["snake"] * 3


def test_rare_levels():
    assert learned(PETS, step("one_hot", min_frequency=6)).outputs == ("c0=cat", "c0=rabbit", "c0=(rare)")
    assert learned(PETS, step("one_hot", max_categories=2)).outputs == ("c0=cat", "c0=(rare)")
    for pooling in ({"min_frequency": 6}, {"max_categories": 2}, {"max_categories": 4}, {"min_frequency": 0.1}):
        expected = sk.OrdinalEncoder(**pooling).fit_transform(frame_of(PETS))
        np.testing.assert_array_equal(through(PETS, step("ordinal", **pooling)), expected)


def test_a_level_that_no_row_has_is_noted(penguins):
    dataset, made = prepared(penguins, steps=[step("one_hot"), step("drop_columns", ["island=Dreem", "island=Biscoe"])])
    flow = fit_steps(dataset, made, dataset.train)
    assert flow.notes == ("Step 2 (Drop columns) names “island=Dreem”, but no training row has that level.",)
    assert [name for name in flow.types if name.startswith("island")] == ["island=Dream", "island=Torgersen"]


def test_polynomial_and_spline():
    assert through([(0, 1), (2, 3)], step("polynomial", include_bias=True))[1].tolist() == [1, 2, 3, 4, 6, 9]
    assert through(range(5), step("spline", degree=2, n_knots=3))[1] == pytest.approx([0.125, 0.75, 0.125, 0])


def test_pca_of_four_points():
    rows = [(4, 2), (0, 2), (-2, 0), (-2, -4)]
    assert np.abs(through(rows, step("pca")))[:, 0] == pytest.approx([4.242641, 1.414214, 1.414214, 4.242641], abs=1e-6)
    assert learned(rows, step("pca")).transformer.explained_variance_ == pytest.approx([13.333, 2.667], abs=5e-4)


def test_ordered_levels():
    sizes, order, new = ["M", "L", "XL", "M"], ["M", "L", "XL"], ["M", "L", "XL", "huge", None]
    assert through(sizes, step("ordinal", categories=order), new=new).ravel().tolist() == [0, 1, 2, -1, -1]
    own = step("ordinal", categories=order, values=[1, 2, 5], unknown_value=9, encoded_missing_value=0)
    assert through(sizes, own, new=new).ravel().tolist() == [1, 2, 5, 9, 0]
    assert through(sizes, step("threshold_encode", categories=order), new=order).tolist() == [[0, 0], [1, 0], [1, 1]]


def test_counts_and_bits():
    new = ["cat", "snake", "newt"]
    assert through(PETS, step("count_encode"), new=new).ravel().tolist() == [20, 3, 0]
    assert through(PETS, step("count_encode", normalize=True), new=new).ravel() == pytest.approx([20 / 38, 3 / 38, 0])
    assert through(PETS, step("binary_encode"), new=new).tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_own_edges_and_labels():
    ages = read(pd.DataFrame({"age": [3, 18, 64.5, 65, None], "n": 1}))
    cut = transformed(ages, step("cut", ["age"], edges=[18, 65], labels=["child", "adult", "senior"]))["age"]
    assert list(cut.astype(object).fillna("gap")) == ["child", "adult", "adult", "senior", "gap"]


@pytest.mark.parametrize(
    ("target", "kind"), [("sex", "binary"), ("species", "multiclass"), ("body_mass_g", "continuous")]
)
def test_target_encoding_is_scikit_learns_cross_fitted_one(penguins, target, kind):
    ours = transformed(penguins, step("target_encode", ["island"], smooth=5), target=target, **ALL_ROWS)
    rows = penguins.frame.dropna(subset=target)
    cv = (KFold if kind == "continuous" else StratifiedKFold)(5, shuffle=True, random_state=0)
    theirs = sk.TargetEncoder(target_type=kind, smooth=5, cv=cv).fit_transform(rows[["island"]], rows[target])
    np.testing.assert_allclose(ours.filter(like="island"), theirs)


def test_target_encoding_rows_that_lack_a_class_keeps_its_columns_apart_from_the_category(penguins):
    steps = [step("target_encode", ["island"]), step("one_hot", ["island", "sex"]), step("scale", ["island"])]
    dataset, made = prepared(penguins, target="species", steps=steps)
    two = dataset.train[dataset.y(dataset.train) < 2]
    for rows, ends in ((dataset.train, ["Adelie", "Chinstrap", "Gentoo"]), (two, ["share"])):
        assert fit_steps(dataset, made, rows).steps[-1].inputs == tuple(f"island: {end}" for end in ends)


def test_target_encoding_a_random_column_cross_validates_at_chance():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": [f"s{n}" for n in random.integers(500, size=2000)], "y": random.integers(2, size=2000)}
    )
    made = recipe(target="y", steps=[step("target_encode")])
    assert evaluate(dataset_of(read(frame), made), made).cv("roc_auc").mean == pytest.approx(0.5, abs=0.04)
    leaky = read(frame.assign(shop=frame.groupby("shop")["y"].transform("mean")))  # encoded before the folds
    assert evaluate(dataset_of(leaky, made), made).cv("roc_auc").mean > 0.7


def test_tfidf_equals_scikit_learns():
    texts = [f"the parcel number {i} came {'late and torn' if i % 3 else 'on time'}" for i in range(20)]
    pipeline = pipeline_of(
        bundle_of(read(frame_of(texts).assign(n=0), header_row=1), recipe(steps=[step("tfidf")], roles={"n": "ignore"}))
    )
    np.testing.assert_allclose(
        pipeline.transform(frame_of(texts)).toarray(), TfidfVectorizer().fit_transform(texts).toarray()
    )


@pytest.mark.parametrize(
    ("one_step", "cause"),
    [
        (
            step("function", function="log"),
            r"log needs values above 0, but “c0” goes down to -3 \(2 such values\). Use log1p",
        ),
        (step("function", function="sqrt"), "“c0” goes down to -3"),
        (step("power", method="box-cox"), "Use Yeo-Johnson"),
        (step("cut", edges=[1], labels=["a"]), "2 bins, but it has 1 label"),
        (step("scale", method="minmax", feature_range=[1, 0]), "2 rising numbers"),
    ],
)
def test_what_cannot_apply_is_named_with_a_way_out(one_step, cause):
    with pytest.raises(FoldwiseError, match=cause):
        through([-3, 0, 6], one_step)


def test_an_expansion_that_would_not_fit_is_refused_with_its_size():
    with pytest.raises(FoldwiseError, match=r"3,478,760 columns \(1\.3 GB\)"):
        through(np.random.default_rng(0).normal(size=(50, 50)), step("polynomial", degree=5))


@pytest.fixture(scope="module")
def shops():
    random = np.random.default_rng(0)
    shop = random.integers(400, size=1500)
    columns = {
        "shop": [f"s{n}" for n in shop],
        "town": random.choice(["a", "b"], 1500),
        "x": random.normal(50, 9, 1500),
    }
    return pd.DataFrame(columns | {"y": shop % 2}).mask(random.random((1500, 4)) < [0.02, 0.02, 0.02, 0])


@pytest.mark.parametrize(
    "later",
    [
        [],
        [step("target_encode", ["town"]), step("scale")],
        [step("scale", method="maxabs")],
        [step("scale", "sparse", with_mean=False), step("normalize")],
        [step("drop_outliers")],
    ],
    ids=lambda steps: "+".join(each["kind"] for each in steps),
)
def test_wide_one_hot_output_stays_sparse_up_to_the_model(shops, later):
    made = recipe(
        target="y",
        cv={"folds": 3},
        steps=[step("one_hot", ["shop"]), *later],
        model={"kind": "logistic", "params": {"C": 100}},
    )
    bundle = bundle_of(read(shops), made)
    pipeline = pipeline_of(bundle)
    assert sparse.issparse(pipeline[:-1].transform(shops))
    assert bundle.evaluation.cv("accuracy").mean > 0.8
    assert pipeline.predict(shops.head(1))[0] == pipeline.predict(shops)[0]
    assert preview_step(dataset_of(read(shops), made), made, len(later)).changes


def test_a_sparse_matrix_holds_what_the_dense_one_would(shops):
    made = recipe(steps=[step("one_hot"), step("scale", method="maxabs")])
    dataset = dataset_of(read(shops.drop(columns="y")), made)
    ours = fit_recipe(dataset, made, dataset.train).pipeline.transform(dataset.X(dataset.train))
    x = shops["x"].fillna(shops["x"].median())
    expected = np.column_stack(
        [x / x.max(), sk.OneHotEncoder(sparse_output=False).fit_transform(shops[["shop", "town"]])]
    )
    np.testing.assert_allclose(ours.toarray(), expected)


def test_what_would_make_sparse_columns_dense_is_refused_or_switched_off(shops):
    with pytest.raises(FoldwiseError, match="make sparse columns dense"):
        transformed(read(shops), step("one_hot"), step("scale", ["shop"]))
    with pytest.raises(FoldwiseError, match="Move it up"):
        transformed(read(shops), step("one_hot"), step("normalize"), step("pca"))
    assert kept_sparse(Step(kind="scale", params={"method": "robust"})).params == {
        "method": "robust",
        "with_centering": False,
    }


def test_boosting_gets_a_wide_encoding_as_a_dense_array(shops):
    made = recipe(
        target="y", cv={"folds": 2}, steps=[step("one_hot")], model={"kind": "boosting", "params": {"max_iter": 2}}
    )
    assert isinstance(pipeline_of(bundle_of(read(shops), made))[:-1].transform(shops), np.ndarray)


def test_the_widths_shown_are_the_widths_made_and_many_levels_suggest_target_encoding(shops, penguins):
    dataset = dataset_of(penguins, recipe(target="species"))
    shown = encoding_widths(dataset).set_index("Column").loc["sex"]
    kinds = {
        "One-hot": "one_hot",
        "Threshold": "threshold_encode",
        "Binary": "binary_encode",
        "Target": "target_encode",
    }
    for title, kind in kinds.items():
        assert shown[title] == transformed(penguins, step(kind, ["sex"]), target="species").filter(like="sex").shape[1]
    steps = suggested(dataset_of(read(shops), recipe(target="y")), recipe(target="y")).steps
    assert [(each.kind, each.columns) for each in steps[1::2]] == [
        ("target_encode", ("shop",)),
        ("one_hot", "categorical"),
    ]


def test_comparing_scalers_leaves_out_the_one_that_cannot_apply():
    shapes = compare_scalers(dataset_of(read(frame_of([-3, 0, 1, 2, 50]).assign(n=1)), recipe()), "c0")
    assert [name for name, shape in shapes.items() if shape is None] == ["Box-Cox"]
    assert (shapes["Robust"].box.median, shapes["Min-max"].box.drawn.max()) == (0, 1)


def test_what_a_step_learned_is_under_the_right_column_after_a_default_fill():
    rows = pd.DataFrame({"low": np.arange(40) / 40, "high": np.arange(40) + 1000.5, "y": np.arange(40) % 7 / 3})
    dataset, made = prepared(read(rows), target="y", steps=[step("impute", ["low"]), step("bin")])
    edges = fit_recipe(dataset, made, dataset.train).steps[-1].learned().set_index("column")["edges between them"]
    assert edges["low"].startswith("0.") and edges["high"].startswith("10")
