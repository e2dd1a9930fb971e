"""The checks that other tests rely on can fail."""

import importlib
import io
import marshal
import os
import pickle
import subprocess
from functools import partial

import pandas as pd
import pytest
from sklearn.preprocessing import FunctionTransformer

from core.phrases import quoted
from tests.support import PlainUnpickler

RUN_CODE = [exec, eval, compile, __import__, importlib.import_module, marshal.loads, pickle.loads]
REACH_OUT = [open, os.system, os.remove, subprocess.Popen]


@pytest.mark.parametrize("function", [*RUN_CODE, *REACH_OUT, quoted], ids=lambda function: function.__name__)
def test_a_plain_pickle_holds_nothing_that_runs_code_reaches_out_or_is_ours(function):
    with pytest.raises(pickle.UnpicklingError, match=function.__name__):
        PlainUnpickler(io.BytesIO(pickle.dumps(FunctionTransformer(partial(function))))).load()


def test_a_plain_pickle_holds_no_arrow_strings():
    with pytest.raises(pickle.UnpicklingError, match="arrow"):
        PlainUnpickler(io.BytesIO(pickle.dumps(pd.array(["a"], "string[pyarrow]")))).load()


def test_a_name_is_not_plain_for_having_been_imported_by_a_library():
    with pytest.raises(pickle.UnpicklingError, match="system"):
        PlainUnpickler(
            io.BytesIO(pickle.PROTO + b"\x04" + pickle.GLOBAL + b"sklearn\nos.system\n" + pickle.STOP)
        ).load()
