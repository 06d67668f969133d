import pytest

from tests.support.forges.team import Team


@pytest.fixture
def team(loop, github, monkeypatch):
    return Team(loop, github, monkeypatch)


@pytest.fixture(params=[pytest.param("gitea", marks=pytest.mark.exhaustive), "github"])
def any_forge(request):
    """CI has the whole story on Gitea, so these repeat there only in `make test-all`."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def any_team(any_forge, loop, monkeypatch):
    """Gitea must start before the loop replaces the PATH."""
    return Team(loop, any_forge, monkeypatch)
