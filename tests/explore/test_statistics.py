"""Every aggregate against NumPy, SciPy or statsmodels, on seeded random data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core.explore import distribution
from core.explore.association import association_matrix, inflation_factors, pair_links, ranked
from core.explore.contingency import contingency
from core.explore.difference import difference
from core.explore.gaps import gaps_of
from core.explore.groups import group_summary
from core.explore.levels import levels_of
from core.explore.links import chi_squared
from core.explore.outliers import find_outliers
from core.explore.randomness import randomness
from core.explore.row_rule import RowRule, filtered
from core.explore.scatter import Pairs
from core.portable.outliers import bounds
from core.table.profile import profile_column
from tests.support import read

seeds = pytest.mark.parametrize("seed", range(8))


def sample(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(5, 3000))
    return [
        random.normal(size=rows),
        random.lognormal(size=rows),
        random.poisson(2, rows) * 1.0,
        random.standard_t(2, rows),
    ][seed % 4]


@seeds
def test_box(seed):
    values = sample(seed)
    found = distribution.box(values)
    q1, median, q3 = np.percentile(values, [25, 50, 75])
    inside = values[(values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))]
    assert (found.q1, found.median, found.q3) == (q1, median, q3)
    assert (found.low, found.high, found.outliers) == (inside.min(), inside.max(), len(values) - len(inside))
    assert {values.min(), values.max()} <= {found.low, found.high, *found.drawn}


@seeds
def test_density_is_within_a_thousandth_of_scipys_peak(seed):
    values = sample(seed)
    found = distribution.density(values)
    at = np.unique([*np.linspace(0, len(found.x) - 1, 300, dtype=int), found.y.argmax()])
    exact = stats.gaussian_kde(values)(found.x[at])
    assert np.abs(found.y[at] - exact).max() < 0.001 * exact.max()


@seeds
def test_histogram_and_qq(seed):
    values = sample(seed)
    assert list(distribution.histogram(values, 17).counts) == list(np.histogram(values, 17)[0])
    assert distribution.histogram(values).counts.sum() == len(values)
    assert distribution.histogram(np.abs(values) + 0.1, log=True).counts.sum() == len(values)
    found, theirs = distribution.qq(values), sm.ProbPlot(values)
    at = np.searchsorted(theirs.theoretical_quantiles, found.normal - 1e-9)
    np.testing.assert_allclose(found.normal, theirs.theoretical_quantiles[at])
    np.testing.assert_array_equal(found.sample, theirs.sample_quantiles[at])
    assert (at[0], at[-1]) == (0, len(values) - 1)


@seeds
def test_mosaic(seed):
    random = np.random.default_rng(seed)
    a = pd.Series(random.choice(list("abcd")[: 2 + seed % 3], 500), name="a")
    b = pd.Series(np.where(random.random(500) < 0.2, a, random.choice(list("abc"), 500)), name="b")
    found, counts = contingency(levels_of(a), levels_of(b)), pd.crosstab(a, b).to_numpy()
    test = stats.chi2_contingency(counts, correction=False)
    assert found.counts.tolist() == counts.tolist()
    ours = chi_squared(levels_of(a), levels_of(b))
    assert (ours.value, ours.link.p, ours.freedom) == pytest.approx((test.statistic, test.pvalue, test.dof))
    assert ours.link.strength == pytest.approx(stats.contingency.association(counts))
    np.testing.assert_allclose(found.residuals, sm.stats.Table(counts, shift_zeros=False).standardized_resids)
    tiles = found.tiles()
    np.testing.assert_allclose(tiles["width"] * tiles["height"], counts.ravel() / 500)
    assert ((tiles["left"] + tiles["width"]).max(), (tiles["bottom"] + tiles["height"]).max()) == pytest.approx((1, 1))


@seeds
def test_effect_sizes(seed):
    values = sample(seed)
    group = pd.Series(np.arange(len(values)) % (2 + seed % 2), name="g")
    found, parts = difference(values, levels_of(group)), [values[group == g] for g in group.unique()]
    assert found.anova_p == pytest.approx(stats.f_oneway(*parts).pvalue)
    assert found.eta_squared == pytest.approx(
        sm.OLS(values, sm.add_constant(pd.get_dummies(group, drop_first=True, dtype=float))).fit().rsquared
    )
    if len(parts) == 2:
        assert found.welch_p == pytest.approx(stats.ttest_ind(*parts, equal_var=False).pvalue)
        t = stats.ttest_ind(parts[1], parts[0]).statistic
        assert found.cohens_d == pytest.approx(t * np.sqrt(1 / len(parts[0]) + 1 / len(parts[1])))


def test_scatter_trends_and_grid():
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 8000)
    y = np.sin(x) + random.normal(0, 0.3, 8000)
    many, few = Pairs.of(x, y), Pairs.of(x[:200], y[:200])
    assert many.correlation == pytest.approx(stats.pearsonr(x, y).statistic)
    ends, line = many.trend("linear")
    np.testing.assert_allclose(line, np.polyval(np.polyfit(x, y, 1), ends))
    np.testing.assert_allclose(
        np.column_stack(few.trend("lowess")), sm.nonparametric.lowess(few.y, few.x, frac=0.4, it=0)
    )
    at, smooth = many.trend("lowess")
    np.testing.assert_allclose(smooth, sm.nonparametric.lowess(y, x, frac=0.4, it=0, xvals=at), atol=0.01)
    np.testing.assert_allclose(Pairs.of(x.round(), y).trend("lowess")[1], pd.Series(y).groupby(x.round()).mean())
    assert many.grid().counts.tolist() == np.histogram2d(x, y, (90, 60))[0].T.tolist()


def test_long_tails_fold_and_gaps_are_a_level():
    column = pd.Series([f"s{i}" for i in range(5000)] + ["big"] * 50 + [None] * 7, name="c", dtype="category")
    levels = levels_of(column)
    counts = dict(zip(levels.names, levels.counts, strict=True))
    assert (len(counts), counts["big"], counts["(other)"], counts["(missing)"], levels.folded) == (
        13,
        50,
        4990,
        7,
        4990,
    )


def test_numbers_are_cut_as_pandas_cuts_them():
    column = pd.Series(sample(0), name="x")
    levels = levels_of(column)
    edges = np.quantile(column, np.linspace(0, 1, 6), method="lower")
    assert list(levels.codes) == list(pd.cut(column, edges, include_lowest=True, labels=False))


def test_associations_and_inflation(penguins):
    numbers = penguins.names("numeric")
    np.testing.assert_allclose(
        association_matrix(pair_links(penguins, numbers), numbers), penguins.frame[numbers].corr().abs()
    )
    assert ranked(penguins, "species", ["year", "island", "flipper_length_mm"])["column"].tolist() == [
        "flipper_length_mm",
        "island",
        "year",
    ]
    factors, rows = inflation_factors(penguins, numbers)
    design = sm.add_constant(penguins.frame[numbers].dropna()).to_numpy()
    assert rows == 342
    assert list(factors[numbers]) == pytest.approx([variance_inflation_factor(design, i + 1) for i in range(5)])


def test_an_exact_copy_is_infinitely_inflated():
    x, z = sample(0), sample(0)[::-1]
    factors, _ = inflation_factors(read(pd.DataFrame({"x": x, "twice": 2 * x, "z": z})), ["x", "twice", "z"])
    assert list(np.isinf(factors[["x", "twice", "z"]])) == [True, True, False]


def test_group_summaries(penguins):
    frame = penguins.frame
    rates = group_summary(penguins, "island", "species", "Adelie").set_index("level")
    means = group_summary(penguins, "island", "body_mass_g").set_index("level")
    for island, rows in frame.groupby("island"):
        test = stats.binomtest((rows["species"] == "Adelie").sum(), len(rows))
        assert list(rates.loc[island]) == pytest.approx(
            [len(rows), test.statistic, *test.proportion_ci(method="wilson")]
        )
        mass = rows["body_mass_g"].dropna()
        assert list(means.loc[island])[1:] == pytest.approx(
            [mass.mean(), *stats.ttest_1samp(mass, 0).confidence_interval()]
        )


def test_every_level_is_in_the_summary():
    table = read(pd.DataFrame({"merchant": [f"m{i % 8415}" for i in range(20_000)], "y": np.arange(20_000) % 2}))
    summary = group_summary(table, "merchant", "y", "1")
    assert (len(summary), summary["rows"].sum()) == (8415, 20_000)


def test_gaps():
    random = np.random.default_rng(0)
    missing = pd.DataFrame(random.random((1000, 4)) < [0.3, 0.1, 0.2, 0], columns=list("abcd"))
    missing["c"] |= missing["b"]
    found = gaps_of(read(pd.DataFrame(1.5, missing.index, missing.columns).mask(missing)))
    assert found.by_column.to_dict() == missing[list("abc")].sum().to_dict()
    assert found.by_row.to_dict() == missing.sum(axis=1).value_counts().to_dict()
    names = list(found.by_column.index)
    assert (
        dict(zip(map(tuple, found.combinations.to_numpy()), found.combinations.index, strict=True))
        == missing[names].value_counts().to_dict()
    )
    np.testing.assert_allclose(found.together, missing[names].corr())
    np.testing.assert_allclose(np.diff([*found.pattern.index, 1001]) @ found.pattern, found.by_column)


def test_gaps_that_depend_on_another_column_are_found_and_random_ones_are_not():
    random = np.random.default_rng(1)
    age, town = random.normal(40, 10, 600), random.choice(["a", "b", "c"], 600)
    hidden = random.random(600) < np.where(age > 45, 0.5, 0.1)
    frame = pd.DataFrame({"age": age, "town": town, "income": np.where(hidden, np.nan, random.normal(size=600))})
    table = read(frame.assign(noise=np.where(random.random(600) < 0.2, np.nan, 1.5)))
    found = randomness(table, "income")
    p = [
        stats.ttest_ind(age[hidden], age[~hidden], equal_var=False).pvalue,
        stats.chi2_contingency(pd.crosstab(town, hidden), correction=False).pvalue,
    ]
    assert list(found.tests["corrected p"]) == pytest.approx(multipletests(p, method="holm")[1])
    assert found.differing == ["age"]
    assert "higher in rows with the gap" in found.tests["finding"][0]
    assert randomness(table, "noise").differing == []


@seeds
def test_outlier_bounds(seed):
    values = sample(seed)
    middle, mad = np.median(values), stats.median_abs_deviation(values, scale="normal")
    assert bounds(values, "mad") == pytest.approx((middle - 3.5 * mad, middle + 3.5 * mad))
    assert bounds(values, "iqr", 2)[1] == pytest.approx(np.percentile(values, 75) + 2 * stats.iqr(values))
    found = find_outliers(read(pd.DataFrame({"v": values, "w": 0})), ["v", "w"], "sigma")
    z = np.abs(stats.zscore(values))
    assert sorted(found.rows) == list(np.flatnonzero(z > 3))
    assert list(z[found.rows]) == pytest.approx(sorted(z[z > 3], reverse=True))


def test_the_row_filter(penguins):
    rules = (RowRule("sex", ("male", "(missing)")), RowRule("body_mass_g", low=4000, high=5000))
    expected = penguins.frame.query("sex != 'female' and 4000 <= body_mass_g <= 5000")
    assert filtered(penguins, rules).frame.index.equals(expected.index)


def test_a_constant_has_no_spread_at_all():
    assert profile_column(pd.Series([0.1] * 301, name="rate"), "numeric").std == 0
