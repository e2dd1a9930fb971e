"""Levels keep their order through the steps, and words stay whole in any script."""

from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from core.pipeline.stages import fit_steps
from tests.export.test_script import assert_all_agree
from tests.support import exported, prepared, read, real, recipe, step, transformed

PEOPLE = real("carData", "TitanicSurvival").assign(fare=lambda rows: rows.index % 7 + 0.5)
EDGES = [5, 18, 65]
BIN = pd.cut(PEOPLE["age"], [0, *EDGES, 200], right=False, labels=False)
NAMED = step("cut", ["age"], edges=EDGES, labels=["infant", "child", "adult", "senior"])


@pytest.mark.parametrize("cut", [NAMED, step("cut", ["age"], edges=EDGES)], ids=["named", "ranges"])
@pytest.mark.parametrize(
    ("between", "gap"),
    [
        ([], -1),
        ([step("missing_indicator"), step("drop_constant"), step("one_hot", ["sex"])], -1),
        ([step("missing_category")], -1),
        ([step("impute", strategy="constant")], -1),
        ([step("impute", strategy="most_frequent")], 2),
    ],
)
def test_own_bins_are_numbered_from_the_lowest(cut, between, gap):
    assert list(transformed(read(PEOPLE), cut, *between, step("ordinal"))["age"]) == list(BIN.fillna(gap))


def test_an_empty_bin_keeps_its_number_and_thresholds_rise():
    table = read(pd.DataFrame({"age": [70, 1, 30], "n": 1}))
    assert list(transformed(table, NAMED, step("ordinal"))["age"]) == [3, 0, 2]
    steps = transformed(table, NAMED, step("threshold_encode")).filter(like="age")
    assert steps.to_dict("list") == {
        "age: over infant": [1, 0, 1],
        "age: over child": [1, 0, 1],
        "age: over adult": [1, 0, 0],
    }


SIZES = read(pd.DataFrame({"size": ["S", "M", "L", "XL"] * 2, "n": 1}))


@pytest.mark.parametrize(
    ("params", "codes"),
    [
        ({}, [0, 1, 2, 3]),
        ({"values": [36, 40]}, [36, 40, np.nan, np.nan]),
        ({"unknown_value": 9}, [0, 1, 9, 9]),
    ],
)
def test_levels_that_an_order_leaves_out_are_named_and_not_put_below_the_lowest(params, codes):
    dataset, made = prepared(SIZES, steps=[step("ordinal", categories=["S", "M"], **params)])
    flow = fit_steps(dataset, made, dataset.train)
    np.testing.assert_array_equal(flow.X["size"], codes * 2)
    assert "“L” and “XL”" in flow.notes[0]


def test_thresholds_cover_the_levels_left_out():
    steps = transformed(SIZES, step("threshold_encode", categories=["S", "M", "L"])).filter(like="size")
    assert steps.head(4).to_numpy().tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]


def terms_of(*texts, **params):
    table = read(pd.DataFrame({"t": texts * 2, "n": 1}), header_row=1, columns={"t": {"kind": "text"}})
    dataset, made = prepared(table, steps=[step("tfidf", **params)])
    return {name.removeprefix("t: ") for name in fit_steps(dataset, made, dataset.train).named("sparse")}


@pytest.mark.parametrize(
    "words",
    [
        "यह फिल्म बहुत अच्छी है",
        "আমি বাংলায় গান গাই",
        "இந்த படம் மிகவும் நன்றாக",
        "ఈరోజు చాలా బాగుంది",
        "ශ්\u200dරී ලංකාව",
        "كَتَبَ الوَلَدُ",
        "שָׁלוֹם עוֹלָם",
        "می\u200cخواهم بروم",
        "ẹ̀kọ́ dára",
        "정말 좋은 영화",
    ],
    ids=ascii,
)
def test_words_keep_their_marks(words):
    assert terms_of(f"({words.replace(' ', ', ', 1)})।") == set(normalize("NFC", words).split())


def test_an_accent_is_the_same_however_it_is_stored():
    assert terms_of("café crème", normalize("NFD", "café crème")) == {"café", "crème"}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("手机很好，快", "手机 机很 很好 好 快"),
        ("新しいiPhoneです。", "新し しい い iphone です す"),
        ("ดีมาก", "ดีม มา าก ก"),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_without_spaces_each_character_goes_with_the_next(text, terms):
    assert terms_of(text) == set(terms.split())


@pytest.mark.parametrize(("terms", "most"), [("words", 1), ("pairs", 2)])
def test_other_texts_get_scikit_learns_own_terms(terms, most):
    texts = ["It's a 5-star e_mail, ❤️ naïve Straße 10€!", "Это очень хорошо; x y zz", "πολύ καλό 3.14"]
    assert terms_of(*texts, terms=terms) == set(TfidfVectorizer(ngram_range=(1, most)).fit(texts).vocabulary_)


def test_a_new_row_without_text_has_no_terms():
    table = read(pd.DataFrame({"t": ["बहुत अच्छी", "很好"], "n": 1}), header_row=1, columns={"t": {"kind": "text"}})
    pipeline = exported(table, recipe(steps=[step("tfidf")], roles={"n": "ignore"}))
    assert pipeline.transform(pd.DataFrame({"t": [np.nan]})).nnz == 0


@pytest.mark.parametrize("fill", [[], [step("impute", strategy="most_frequent")], [step("missing_category")]])
def test_the_app_the_pickle_and_the_script_agree(fill, tmp_path, monkeypatch):
    rows = PEOPLE.iloc[::5].reset_index(drop=True)
    rows["said"] = [f"{'बहुत अच्छी' if i % 3 else '手机很差'} यह है {i}" for i in rows.index]
    steps = [NAMED, *fill, step("ordinal", categories=["3rd", "2nd"]), step("tfidf")]
    assert_all_agree(read(rows), rows, recipe(target="survived", steps=steps, cv={"folds": 2}), tmp_path, monkeypatch)
