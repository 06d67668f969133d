import pytest

from tests.support.rows import make_user


@pytest.fixture
def client(client, db):
    client.force_login(make_user(name="operator"))
    return client
