from contextlib import closing

import pytest
from hypothesis import settings

from tests.support.zqk import Zqk

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def zqk_home(tmp_path_factory, monkeypatch):
    """Every test has a home of its own, so none reads or writes the developer's."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ZQK_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def path_links(tmp_path_factory):
    return tmp_path_factory.mktemp("path")


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory, path_links):
    first = Zqk(tmp_path_factory.mktemp("first"), path_links)
    first.python("from django.db import connection; connection.close()")
    return first.home / "zqk.sqlite3"


@pytest.fixture
def zqk(tmp_path_factory, path_links, migrated_database):
    """The real command. Whatever it started is stopped afterwards."""
    with closing(Zqk(tmp_path_factory.mktemp("zqk"), path_links)) as command:
        command.start_from(migrated_database)
        yield command
