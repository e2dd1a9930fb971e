"""Statistics count every level, and a sentence claims only what its test supports."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols

from core.explore.apart import set_apart
from core.explore.association import ranked
from core.explore.gaps import gaps_of
from core.explore.groups import group_link, group_summary
from core.explore.levels import every_level, levels_of
from core.explore.links import link
from core.explore.picking import Picked
from core.explore.randomness import randomness
from core.figures import gaps, plots, relations
from core.figures.two_numbers import scatter_matrix
from tests.support import read, real

AMES = real("modeldata", "ames")[
    ["Neighborhood", "Exterior_1st", "Sale_Price", "Year_Sold", "Pool_Area", "Misc_Val", "Utilities", "Latitude"]
]


@pytest.fixture(scope="module")
def ames():
    return read(AMES)


@pytest.fixture(scope="module")
def noise():
    """Unrelated columns of so few rows that r, η and Cramér's V reach Cohen's mark for "weak"."""
    random = np.random.default_rng(29)
    frame = pd.DataFrame({"x": random.normal(size=40), "y": random.normal(size=40)})
    return frame.assign(a=random.choice(list("abcd"), 40), b=random.choice(list("pq"), 40))


def said(table, *plot):
    return plots.draw(table, plots.Plot(*plot)).sentence


def cramers_v(a, b):
    return stats.contingency.association(pd.crosstab(a, b))


def test_eta_counts_every_neighbourhood(ames):
    eta = ols("Sale_Price ~ Neighborhood", AMES).fit().rsquared ** 0.5
    assert eta == pytest.approx(0.757, abs=5e-4)
    assert ranked(ames, "Sale_Price", ["Neighborhood"])["strength"][0] == pytest.approx(eta)
    assert ranked(ames, "Neighborhood", ["Sale_Price"])["strength"][0] == pytest.approx(eta)
    assert relations.associations(ames, ["Neighborhood", "Sale_Price"], ()).numbers.iloc[0, 2] == pytest.approx(eta)
    means = AMES.groupby("Neighborhood")["Sale_Price"].mean()
    for kind in ("box", "violin", "density"):
        sentence = said(ames, kind, "Neighborhood", "Sale_Price")
        assert f"η² = {eta**2:.3f}" in sentence
        assert f"highest for “{means.idxmax()}”" in sentence
        assert f"lowest for “{means.idxmin()}”" in sentence


def test_cramers_v_counts_every_level_of_both(ames):
    names = ["Neighborhood", "Exterior_1st"]
    v, test = cramers_v(*(AMES[n] for n in names)), stats.chi2_contingency(pd.crosstab(*(AMES[n] for n in names)))
    assert f"V = {v:.3f}, χ² = {test.statistic:,.1f} on {test.dof} degrees" in said(ames, "mosaic", *names)
    assert relations.associations(ames, names, ()).numbers.iloc[0, 2] == pytest.approx(v)


def test_numbers_that_stand_for_classes_are_not_cut_into_ranges():
    frame = pd.DataFrame({"code": np.arange(3000) % 300, "x": np.random.default_rng(0).normal(size=3000)})
    frame["x"] += frame["code"] % 2
    table, share = read(frame), ols("x ~ C(code)", frame).fit().rsquared
    assert ranked(table, "code", ["x"], ["code"])["strength"][0] == pytest.approx(share**0.5)
    assert f"η² = {share:.3f}" in said(table, "box", "x", "code", ("code",))


def test_gaps_and_selections_in_rare_levels_are_seen():
    hidden = AMES["Neighborhood"].isin(["Veenker", "Blueste"])
    table, v = read(AMES.assign(Latitude=AMES["Latitude"].mask(hidden))), cramers_v(hidden, AMES["Neighborhood"])
    found = randomness(table, "Latitude").tests.set_index("column").loc["Neighborhood"]
    assert found["strength"] == pytest.approx(v)
    assert found["finding"].startswith("“Veenker”")
    found = set_apart(table, Picked(hidden.to_numpy(), np.ones(len(AMES), dtype=bool), (), "")).iloc[0]
    assert (found["Strength"], found["Compared by"]) == (pytest.approx(v), "Share of Veenker")


def test_no_sentence_finds_a_link_in_noise(noise):
    table = read(noise)
    anova, pearson = stats.f_oneway(*(x for _, x in noise.groupby("a")["x"])), stats.pearsonr(noise["x"], noise["y"])
    assert abs(pearson.statistic) > 0.1
    for kind in ("box", "violin", "density"):
        assert "no link beyond chance (η²" in (sentence := said(table, kind, "x", "a"))
        assert f"p = {anova.pvalue:.3f}" in sentence
        assert "highest" not in sentence
    expected = f"no correlation beyond chance (r = {pearson.statistic:.3f}, p = {pearson.pvalue:.3f}"
    assert expected in said(table, "scatter", "x", "y")
    assert "no link beyond chance" in said(table, "mosaic", "a", "b")
    assert relations.ranking(ranked(table, "x", ["y", "a", "b"]), "x").sentence.startswith("No column")
    assert relations.associations(table, list(noise), ()).sentence.startswith("No two")
    assert scatter_matrix(table, ["x", "y"], None).sentence.startswith("No two")


def test_the_highest_group_is_named_only_if_the_groups_differ(noise, penguins):
    def sentence(table, *columns):
        return relations.groups(group_summary(table, *columns), "", "", group_link(table, *columns)).sentence

    assert "no more than chance" in sentence(read(noise), "a", "x")
    assert "no more than chance" in sentence(read(noise), "a", "b", "p")
    assert "“Biscoe” is the highest" in sentence(penguins, "island", "body_mass_g")
    known = penguins.frame.dropna(subset="sex")
    test = stats.chi2_contingency(pd.crosstab(known["island"], known["sex"]))
    assert group_link(penguins, "island", "sex", "male").p == pytest.approx(test.pvalue)


def test_an_id_does_not_lead_the_ranking():
    table = read(AMES.assign(street=[f"street {i // 2}" for i in np.random.default_rng(0).permutation(len(AMES))]))
    found = ranked(table, "Sale_Price", ["street", "Latitude"])
    assert list(found["column"]) == ["Latitude", "street"]
    assert found["strength"][1] == pytest.approx(0.5**0.5, abs=0.03)


@pytest.mark.parametrize(("shared", "together"), [(3, False), (4, True)])
def test_gaps_go_together_only_past_fishers_test(shared, together):
    a, b = np.arange(100) < 10, np.roll(np.arange(100) < 10, 10 - shared)
    assert (stats.fisher_exact(pd.crosstab(a, b), "greater").pvalue < 0.05) == together
    table = read(pd.DataFrame({"a": np.where(a, np.nan, 1.5), "b": np.where(b, np.nan, 1.5), "n": 1}))
    assert gaps.together(gaps_of(table)).sentence.startswith("“a” and “b” go" if together else "No two")


def test_two_rare_levels_that_meet_once_have_fishers_p():
    a, b = pd.Series(np.arange(500) < 1).astype(str), pd.Series(np.arange(500) < 40).astype(str)
    assert stats.chi2_contingency(pd.crosstab(a, b), correction=False).pvalue < 0.001
    assert link(levels_of(a), levels_of(b)).p == pytest.approx(stats.fisher_exact(pd.crosstab(a, b)).pvalue, abs=0.01)


@pytest.mark.parametrize(("levels", "skew"), [(30, 2), (300, 1), (1000, 1), (1500, 0)])
def test_unrelated_columns_of_many_rare_levels_are_linked_about_once_in_twenty(levels, skew):
    random, weights = np.random.default_rng(0), 1 / np.arange(1, levels + 1) ** skew
    a, b = (every_level(pd.Series(random.choice(levels, 3000, p=weights / weights.sum()))) for _ in "ab")
    assert sum(link(a, replace(b, codes=random.permutation(b.codes))).is_real for _ in range(200)) <= 20
    assert link(a, replace(a, codes=np.where(random.random(3000) < 0.5, a.codes, a.codes[::-1]))).is_real


@pytest.mark.parametrize("count", [1, 5, 30])
def test_random_gaps_beside_skewed_columns_stay_random(ames, count):
    def refuted(seed):
        hidden = np.random.default_rng(seed).permutation(ames.rows) < count
        frame = ames.frame.assign(Latitude=ames.frame["Latitude"].mask(hidden))
        return bool(randomness(replace(ames, frame=frame), "Latitude").differing)

    assert sum(map(refuted, range(40))) <= 5
