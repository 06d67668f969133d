import pytest

from tests.support.shop import make_shop


@pytest.fixture
def repo(tmp_path):
    return make_shop(tmp_path / "shop")
