"""Whether there are groups, how many, and what is said of each."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import load_wine, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

from core.figures import segments as figures
from core.segments.found import dense_groups
from core.segments.shuffling import Shuffler, one_humped
from tests.segments.tables import CUSTOMERS, KINDS, PENGUINS, found_in, survey_of
from tests.support import prepared, read, real

WITHOUT_GROUPS = {
    "uniform": lambda random: random.random((200, 3)),
    "round": lambda random: random.normal(size=(200, 4)) * [1, 10, 100, 1000],
    "slanted": lambda random: random.normal(size=(200, 4)) @ random.normal(size=(4, 4)),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", WITHOUT_GROUPS)
def test_one_cloud_has_no_real_groups_in_at_least_19_of_20_seeds(shape):
    found = [survey_of(WITHOUT_GROUPS[shape](np.random.default_rng(seed))) for seed in range(20)]
    assert sum("no real groups" in each.verdict for each in found) >= 19


def test_nor_has_a_skewed_one_with_gaps_and_unrelated_levels():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(np.exp(random.normal(size=(300, 3)) / 2 + random.normal(size=(300, 1)) / 2))
    assert not survey_of(
        rows.mask(random.random(rows.shape) < 0.1).assign(a=random.choice(list("xyz"), 300))
    ).has_groups


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_verdict_on_one_lumpy_cloud_does_not_depend_on_the_order_of_its_rows(seed):
    assert not survey_of(real("modeldata", "credit_data").sample(frac=1, random_state=seed)).has_groups


def test_the_penguins_measurements_have_three():
    assert survey_of(PENGUINS.iloc[:, 1:5]).suggested == 3


def test_the_wines_have_three_and_the_silhouette_is_scikit_learns():
    found, scaled = survey_of(wine := load_wine().data), scale(wine)
    assert found.has_groups and found.suggested == 3 and found.doubt(3) is None
    direct = silhouette_score(scaled, KMeans(3, n_init=10, random_state=0).fit_predict(scaled))
    assert found.scores["silhouette"][3] == pytest.approx(direct, abs=0.003)
    assert "not stable" in found.doubt(4) and "hardly clearer" in found.doubt(7) and "not compared" in found.doubt(30)


@pytest.mark.parametrize("centres", [[[0, 0], [7, 0]], [[0, 0], [7, 0], [0, 7], [7, 7]], np.eye(5) * 8])
def test_it_counts_groups_also_where_a_plain_shuffle_would_keep_them(centres):
    found = survey_of(make_blobs(300, centers=np.array(centres), random_state=0)[0])
    assert found.has_groups and found.suggested == len(centres)


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffle_keeps_each_columns_values_and_the_correlations(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(np.exp(random.normal(size=(400, 3)) @ random.normal(size=(3, 3)) / 3)).add_prefix("x")
    shuffled = Shuffler(rows, seed).shuffled()
    np.testing.assert_array_equal(np.sort(shuffled, axis=0), np.sort(rows, axis=0))
    np.testing.assert_allclose(shuffled.corr("spearman"), rows.corr("spearman"), atol=0.06)
    assert shuffled.corrwith(rows).abs().max() < 0.2
    humps = np.sort(random.normal(size=400) + 8 * random.integers(2, size=400))
    assert np.mean(abs(humps - 4) < 1) < 0.01 < 0.1 < np.mean(abs(one_humped(humps) - 4) < 1)


def test_a_profile_is_in_the_tables_own_units_and_its_rule_is_counted_on_every_row():
    found = found_in(CUSTOMERS)
    means = {each.label: each for each in found.traits}
    np.testing.assert_allclose(means["spend"].means, CUSTOMERS["spend"].groupby(found.codes).mean())
    np.testing.assert_allclose(means["age"].means, CUSTOMERS["age"].groupby(found.codes).mean())
    np.testing.assert_allclose(means["plan is pro"].means, (CUSTOMERS["plan"] == "pro").groupby(found.codes).mean())
    rich, own = found.profiles[2], CUSTOMERS[found.codes == 2]
    assert rich.rows == len(own) and set(rich.typical) <= set(own.dropna().index)
    assert f"“spend” is higher ({own['spend'].mean():,.0f} against {CUSTOMERS['spend'].mean():,.0f})" in rich.sentence
    (rule,) = rich.rules
    assert rich.rule == f"“spend” is at least {rule.low:,.0f}"
    assert rich.caught == (own["spend"] >= rule.low).sum() == (CUSTOMERS["spend"] >= rule.low).sum() - rich.others
    assert "“joined” is earlier (2020-04-" in found.profiles[1].sentence
    assert "2020-04-" in str(figures.heat_map(found).figure.data[0].text)


def test_with_a_target_the_profiles_are_of_the_training_rows_and_show_it():
    rows = CUSTOMERS.assign(y=np.where(KINDS == 2, "yes", "no"))
    found, train = found_in(rows, fields={"target": "y"}), prepared(read(rows), target="y")[0].train
    assert sum(each.rows for each in found.profiles) == len(train) and found.codes.min() == 0
    assert all(set(each.typical) <= set(train) and "“y”" not in each.sentence + each.rule for each in found.profiles)
    assert figures.heat_map(found).figure.layout.yaxis.ticktext[-1] == "Target: y is yes"


def test_hdbscan_finds_shapes_that_have_no_centre():
    points, moon = make_moons(400, noise=0.05, random_state=0)
    found = dense_groups(*prepared(read(pd.DataFrame(points, columns=["a", "b"]))), "all", 0.05)
    assert adjusted_rand_score(HDBSCAN(20, min_samples=15, copy=True).fit_predict(scale(points)), found.codes) == 1
    assert adjusted_rand_score(moon, found.codes) > 0.98
    assert "no dense groups of 172 rows or more" in dense_groups(*prepared(read(PENGUINS)), "all", 0.5)
