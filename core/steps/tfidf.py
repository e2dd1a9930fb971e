"""Free text as weighted word counts."""

from collections.abc import Iterator, Sequence
from operator import itemgetter, methodcaller
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.parts import chained
from core.recipe.params import Choice, Number, Params
from core.steps._base import Fitting, Stage, Transform

_TERMS: dict[str, dict[str, Any]] = {
    "words": {},
    "pairs": {"ngram_range": (1, 2)},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 3)},
}


def _build(params: Params, fitting: Fitting) -> Any:
    def vectoriser(name: str) -> Pipeline:
        texts = chained(itemgetter(name), methodcaller("astype", object), methodcaller("fillna", ""))
        weights = TfidfVectorizer(
            max_features=params["max_features"], min_df=params["min_df"], **_TERMS[params["terms"]]
        )
        return Pipeline([("texts", FunctionTransformer(texts)), ("weights", weights)])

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
                help="Characters suit misspellings, and languages written without spaces.",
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
