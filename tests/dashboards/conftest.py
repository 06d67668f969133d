import pytest

from tests.support.rows import make_user


@pytest.fixture
def as_viewer(client, db):
    client.force_login(make_user("viewer"))


@pytest.fixture
def as_operator(client, db):
    client.force_login(make_user("operator"))
