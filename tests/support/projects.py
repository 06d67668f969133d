"""Fixtures for the pages of a project: a real repository, registered, and an admin who is signed in."""

import pytest

from supervision.runs import actions
from tests.support.pages import signed_in
from tests.support.repos import make_repo
from tests.support.zqk import path_without_agents


@pytest.fixture
def project(db, tmp_path, monkeypatch, path_links):
    monkeypatch.setenv("PATH", path_without_agents(path_links))
    return actions.add_project(path=make_repo(tmp_path / "shop", {"app.txt": "broken\n"}), actor="owner")


@pytest.fixture
def client(db):
    return signed_in("admin")
