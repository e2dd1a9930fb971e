"""A formula becomes a string for `DataFrame.eval`, in which a user's text must stay text."""

import pandas as pd
import pytest

from core.export.script.literals import Writer
from core.formula.compiler import MOST_DEPTH, literal, reference
from core.pipeline.table_phase import run_table_phase
from tests.support import exported, read, recipe, step

AWKWARD = [
    "it's", 'say "no"', "'''\"\"\"", "`a`", "one ` tick", "two\nlines", "a\u2028b", "back\\slash\\", "{x}", "a # b",
    "class", "lambda", "None", "@a", "a & b | c", "a = 1", "a]", "ﬁ", "index", "nan_", "inf", "list", "Series",
    "datetime", "column_2", "ilevel_0", "columns", "__import__('os')", "'); raise SystemExit; ('", "a.b", "1st",
]  # fmt: skip


def computed(rows, formula):
    """In the app, and checked against the pickle and against the function as train.py writes it."""
    made = recipe(table=[step("formula", name="new", expression=formula)])
    table = run_table_phase(as_read := read(rows, header_row=1), made)
    pipeline = exported(as_read, made)
    in_pickle = pipeline[: list(pipeline.named_steps).index("features") + 1].transform(rows)["new"]
    write, script = Writer(), {}
    source = write(table.derivations[0].function)
    exec(
        "\n".join(["import numpy as np, pandas as pd", *write.preamble.imports, *write.preamble.modules.values()]),
        script,
    )
    assert list(table.frame["new"]) == list(in_pickle) == list(eval(source, script)(as_read.frame))
    return list(in_pickle)


@pytest.mark.parametrize("text", AWKWARD, ids=ascii)
def test_a_columns_name_and_a_text_stay_what_they_are(text):
    rows = pd.DataFrame({text: [text, "other", text], "a": [1, 2, 3]})
    column, constant = reference(text), literal(text)
    formula = f'ifelse({column} == {constant} and contains({column}, {constant}), {constant} + "!", {column})'
    formula += f' + part("<" + {column} + ">", {constant}, 1) + ifelse([a] > 2, "+", "-")'
    assert computed(rows, formula) == [f"{text}!<-", "other<other>-", f"{text}!<+"]


@pytest.mark.parametrize("name", ["class", "ﬁ", "a b", "self"])
def test_a_new_columns_name_is_written_as_it_is(name):
    assert eval(Writer().call(dict, first=1, **{name: 2}, last=3)) == {"first": 1, name: 2, "last": 3}


def test_a_deeper_formula_makes_the_pickle_no_deeper_to_print():
    """scikit-learn's `repr` takes exponential time in how deeply objects are nested."""

    def printed(depth):
        formula = "[a]"
        for _ in range(depth):
            formula = f"fill({formula}, [b])"
        made = recipe(table=[step("formula", name="new", expression=formula)])
        pipeline = exported(read("a,b\n1,2\n,3\n"), made)
        links = [
            link.func for _, link in pipeline["formula"].func.__reduce__()[0].keywords["new"].__self__.__self__.steps
        ]
        return [type(link).__name__ for link in links], repr(pipeline)

    (shallow, _), (deep, text) = printed(1), printed(MOST_DEPTH)
    assert shallow == deep == ["itemgetter", "methodcaller"]
    assert text.startswith("Pipeline(steps=[('front'") and len(text) < 5000
