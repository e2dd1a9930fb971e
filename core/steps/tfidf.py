"""Free text as weighted word counts."""

import re
from collections.abc import Sequence
from functools import cache, partial
from operator import methodcaller
from typing import Any
from unicodedata import category, normalize

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline

from core.recipe.params import Choice, Number, Params
from core.steps._base import Stage, Transform
from core.steps._columns import ANYTHING, Inputs, column_wise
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


def _make(params: Params, inputs: Inputs) -> Any:
    texts = [methodcaller("astype", object), methodcaller("fillna", ""), methodcaller("map", partial(normalize, "NFC"))]
    terms: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (2, 3)}
    if params["terms"] != "characters":
        # Where no space shows the words, each character and the next one count as one, as in search engines.
        texts.append(methodcaller("map", partial(re.sub, f"({_CHARACTER})(?=({_CHARACTER})?)", r" \1\2 ")))
        terms = {"token_pattern": _word(), "ngram_range": (1, 2 if params["terms"] == "pairs" else 1)}
    weights = TfidfVectorizer(max_features=params["max_features"], min_df=params["min_df"], **terms)
    tidying = [(f"tidy-{i}", column_wise(call)) for i, call in enumerate(texts, 1)]
    return Pipeline([*tidying, ("texts", column_wise(methodcaller("squeeze", axis=1))), ("weights", weights)])


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    terms = {"column": columns[0], "term": fitted[-1].get_feature_names_out(), "weight (idf)": fitted[-1].idf_}
    return pd.DataFrame(terms).sort_values("weight (idf)", kind="stable", ignore_index=True)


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
        wide=lambda params, inputs: True,
        column_by_column=True,
        check=lambda params, data: check_texts(data.X, data.schema.rows),
        unweighted=True,
        make=_make,
        learned=_learned,
        outputs=lambda params, inputs: (f": {ANYTHING}",),
        renames=lambda params, inputs: {"^": inputs.names[0].replace("\\", r"\\") + ": "},
    )
]
