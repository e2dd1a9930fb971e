"""Free text as weighted word counts."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter, itemgetter, methodcaller
from typing import Any
from unicodedata import category

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.chaining import Function
from core.recipe.params import Choice, Number, Params
from core.steps._base import Fitting, Stage, Transform
from core.steps._memory import check_texts

_UNSPACED_ALPHABETS = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai and Lao, Myanmar, Khmer
_UNSPACED = _UNSPACED_ALPHABETS + r"\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_CHARACTER = rf"[{_UNSPACED}](?<=\w)(?:(?!\w)[{_UNSPACED_ALPHABETS}])*"
"""A letter of a script that is written without spaces, with its marks."""


@cache
def _word() -> str:
    """scikit-learn's own pattern, but with combining marks and joiners, which `\\w` lacks, inside a word."""
    marks = [code for code in range(0x20000) if category(chr(code)) in ("Mn", "Mc")]
    runs = np.split(marks, np.flatnonzero(np.diff(marks) > 1) + 1)
    spans = "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs).encode("unicode_escape").decode()
    return rf"\w[\w\u200c\u200d{spans}]+|[{_UNSPACED}](?<=\w)"


def _build(params: Params, fitting: Fitting) -> Any:
    check_texts(fitting.X, fitting.schema.rows)

    def vectoriser(name: str) -> Pipeline:
        texts: list[Function] = [itemgetter(name), methodcaller("astype", object), methodcaller("fillna", "")]
        texts += [attrgetter("str"), methodcaller("normalize", "NFC")]
        terms: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (2, 3)}
        if params["terms"] != "characters":
            # Where no space shows the words, each character and the next one count as one, as in search engines.
            pairing = methodcaller("replace", f"({_CHARACTER})(?=({_CHARACTER})?)", r" \1\2 ", regex=True)
            texts += [attrgetter("str"), pairing]
            terms = {"token_pattern": _word(), "ngram_range": (1, 2 if params["terms"] == "pairs" else 1)}
        weights = TfidfVectorizer(max_features=params["max_features"], min_df=params["min_df"], **terms)
        return Pipeline([("texts", make_pipeline(*map(FunctionTransformer, texts))), ("weights", weights)])

    return FeatureUnion([(f"text-{i}", vectoriser(name)) for i, name in enumerate(fitting.columns)])


def _names(fitted: Any) -> Iterator[str]:
    for position, (_, part) in enumerate(fitted.transformer_list):
        yield from (f"{position} {term}" for term in part["weights"].get_feature_names_out())


def _rename(output: str, fitting: Fitting) -> str:
    position, term = output.split(" ", 1)
    return f"{fitting.columns[int(position)]}: {term}"


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"column": name, "term": part[-1].get_feature_names_out(), "weight (idf)": part[-1].idf_})
        for name, (_, part) in zip(columns, fitted.transformer_list, strict=True)
    ]
    return pd.concat(tables).sort_values("weight (idf)", kind="stable", ignore_index=True)


ENTRIES = [
    Transform(
        kind="tfidf",
        label="TF-IDF",
        help="One sparse column for each term of a text, weighted up where the term is rare.",
        topic="encode",
        stage=Stage.SPREAD,
        params=(
            Choice(
                "terms",
                "Terms",
                "words",
                {"words": "Words", "pairs": "Words and pairs", "characters": "Runs of characters"},
                help="In scripts without spaces, a word is two neighbouring characters. Runs suit misspellings.",
            ),
            Number(
                "max_features", "Most terms", 2000, 1, whole=True, words={None: "all"}, sweep=(100, 500, 2000, 10000)
            ),
            Number("min_df", "Fewest rows with a term", 1, 1, whole=True, advanced=True),
        ),
        headline=("terms",),
        takes=("text",),
        sparse=lambda params, fitting: True,
        build=_build,
        learned=_learned,
        names=_names,
        rename=_rename,
    )
]
