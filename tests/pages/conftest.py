import pytest

from tests.pages.disguises import refusing_disguises


@pytest.fixture
def no_disguised_faults(tmp_path):
    with refusing_disguises(tmp_path / "disguised.log"):
        yield
