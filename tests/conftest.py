import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from tests.support import example

# On small tables, threads only fight over the cores with the other test processes.
threadpool_limits(1)


@pytest.fixture(scope="session")
def penguins():
    return example("penguins")


@pytest.fixture(scope="session")
def sonar_path():
    folder = os.environ.get("FOLDWISE_TEST_DATA")
    if not folder or not (path := Path(folder) / "sonar.csv").exists():
        pytest.skip("needs sonar.csv in the folder that FOLDWISE_TEST_DATA names")
    return path
