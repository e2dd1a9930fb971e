"""New rows may come with codes where training had labels, or the reverse."""

import numpy as np
import pandas as pd
import pytest

from tests.table.journey import Journey
from tests.table.test_formats import LABELS, SURVEY, read, survey

NAMED = SURVEY.assign(sex=SURVEY["sex"].map(LABELS["sex"]), dose=SURVEY["dose"].map(LABELS["dose"]))


def assert_scored_alike(journey, data, rows=slice(None)):
    np.testing.assert_allclose(journey.scored(data, "new")["prediction"], journey.predictions[rows])


def test_labels_that_look_like_amounts_are_categories():
    assert read(survey()).kinds["dose"] == "categorical"


@pytest.mark.slow
def test_trained_on_labels(tmp_path):
    journey = Journey(tmp_path, "survey.sav", survey(), "spend").assert_all_agree()
    for frame in (SURVEY, SURVEY.astype(float), NAMED):
        np.testing.assert_allclose(journey.pipeline.predict(frame), journey.predictions)
        assert_scored_alike(journey, frame.to_csv(index=False))
    for row in (0, 3, 6):  # an end of a scale, a refusal and a declared gap, each alone in its file
        assert_scored_alike(journey, survey(SURVEY[row : row + 1]), [row])
    swapped = survey(SURVEY.assign(sex=3 - SURVEY["sex"]), LABELS | {"sex": {2: "männlich", 1: "weiblich"}})
    assert_scored_alike(journey, swapped)
    journey.path.write_bytes(swapped)
    np.testing.assert_allclose(journey.by_readme()["predictions"], journey.predictions)


@pytest.mark.slow
@pytest.mark.parametrize("frame", [SURVEY, NAMED], ids=["codes", "labels"])
def test_trained_on_text(tmp_path, frame):
    frame = frame.assign(income=frame["income"].mask(frame["income"] < 0), age=frame["age"].replace(99, np.nan))
    assert_scored_alike(Journey(tmp_path, "survey.csv", frame.to_csv(index=False), "spend"), survey())


@pytest.mark.slow
def test_trained_with_the_rules_off(tmp_path):
    rules = {"value_labels": False, "missing_codes": False}
    journey = Journey(tmp_path, "survey.sav", survey(), "spend", read={"rules": rules}).assert_all_agree()
    pd.testing.assert_series_equal(journey.table.frame["sex"], SURVEY["sex"].astype(float))


@pytest.mark.slow
def test_a_labelled_target(tmp_path):
    journey = Journey(tmp_path, "survey.sav", survey(), "sex").assert_all_agree()
    assert set(journey.predictions) == {"männlich", "weiblich"}
