import json

import pytest
from django.core.cache import cache
from django.test import Client

from dashboards.people.rules.tokens import make_token
from supervision.runs import actions
from tests.support.repos import make_repo
from tests.support.rows import make_user
from tests.support.zqk import add_change


class Caller:
    def __init__(self, role):
        self._token = make_token(person=make_user(role), name="tests", actor="owner")

    def __call__(self, method, path, body=None, key=None):
        """A body of text or bytes is sent as it is."""
        headers = {"Authorization": f"Bearer {self._token}"} | (
            {} if key is None else {"Idempotency-Key": key}
        )
        sent = json.dumps(body) if isinstance(body, dict) else body or ""
        return Client().generic(method, f"/api/v1{path}", sent, "application/json", headers=headers)

    def get(self, path):
        response = self("GET", path)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture
def api(db):
    cache.clear()
    return Caller("admin")


@pytest.fixture
def operator(db):
    return Caller("operator")


@pytest.fixture
def project(db, tmp_path):
    repo = make_repo(tmp_path / "shop", {"app.txt": "broken\n"})
    add_change(repo, "fix", agent="claude-cli")
    return actions.add_project(path=repo, actor="owner")
