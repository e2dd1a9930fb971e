import gc
import inspect
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from tests.support import example

# On small tables, threads only fight over the cores with the other test processes.
threadpool_limits(1)
os.environ |= dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
os.environ.pop("FOLDWISE_SCHEDULER", None)
gc.set_threshold(50_000, 20, 50)  # the collector otherwise takes a tenth of the run
_signature, _signatures = inspect.signature, {}


def _signature_once(function, **options):
    """scikit-learn asks for a constructor's at each clone, `get_params` and `repr`, and spends most of them on that."""
    if options or getattr(function, "__name__", "") != "__init__":
        return _signature(function, **options)
    key = getattr(function, "__func__", function), inspect.ismethod(function)
    return _signatures.get(key) or _signatures.setdefault(key, _signature(function))


inspect.signature = _signature_once


@pytest.fixture(scope="session", autouse=True)
def _no_work_is_kept_in_the_users_own_folder(tmp_path_factory):
    os.environ["FOLDWISE_DATA_DIR"] = str(tmp_path_factory.mktemp("kept"))


@pytest.fixture(scope="session")
def penguins():
    return example("penguins")


@pytest.fixture(scope="session")
def sonar_path():
    folder = os.environ.get("FOLDWISE_TEST_DATA")
    if not folder or not (path := Path(folder) / "sonar.csv").exists():
        pytest.skip("needs sonar.csv in the folder that FOLDWISE_TEST_DATA names")
    return path
