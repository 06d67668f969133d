import pytest

from tests.support.merging import make_library


@pytest.fixture
def repo(tmp_path):
    return make_library(tmp_path.resolve() / "library")
