import pytest

from tests.support.forges.team import Team


@pytest.fixture
def team(loop, github, monkeypatch):
    return Team(loop, github, monkeypatch)


@pytest.fixture(params=[pytest.param("gitea", marks=pytest.mark.exhaustive), "github"])
def any_team(request, loop, monkeypatch):
    """CI has the whole story on Gitea, so these repeat there only in `make test-all`."""
    return Team(loop, request.getfixturevalue(request.param), monkeypatch)
