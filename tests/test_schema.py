import sqlite3
import stat
from contextlib import closing

import pytest

from tests.support.programs import manage


def query(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def has_sessions(database):
    return bool(query(database, "SELECT 1 FROM sqlite_master WHERE name = 'django_session'"))


def go_back_a_release(zqk):
    query(zqk.home / "zqk.sqlite3", "DROP TABLE django_session")
    query(zqk.home / "zqk.sqlite3", "DELETE FROM django_migrations WHERE app = 'sessions'")


@pytest.mark.slow
def test_the_database_is_copied_before_each_migration_and_only_then(zqk):
    zqk.python("Project.objects.create(name='shop', path='/srv/shop')")
    assert list(zqk.home.glob("backups/*")) == []

    go_back_a_release(zqk)
    assert zqk("status").code == 0

    (copy,) = zqk.home.glob("backups/*")
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert query(copy, "SELECT name FROM supervision_project") == [("shop",)]
    assert (has_sessions(copy), has_sessions(zqk.home / "zqk.sqlite3")) == (False, True)
    assert zqk("restore", copy).code == 0


@pytest.mark.slow
def test_manage_py_migrate_makes_the_copy_too(zqk):
    go_back_a_release(zqk)

    assert manage(zqk, "migrate").code == 0

    (copy,) = zqk.home.glob("backups/*")
    assert not has_sessions(copy)


@pytest.mark.slow
def test_a_database_from_a_newer_release_is_refused(zqk):
    later = "INSERT INTO django_migrations VALUES (999, 'supervision', '0999_later', '2030-01-01')"
    query(zqk.home / "zqk.sqlite3", later)

    refused = zqk("serve", "--port", "0")

    assert refused.code == 2
    assert "from a newer ZQK" in refused.err and "0999_later" in refused.err
