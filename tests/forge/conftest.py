import pytest

from tests.support.forges.team import Team


@pytest.fixture
def team(loop, github, monkeypatch):
    return Team(loop, github, monkeypatch)


@pytest.fixture(params=[pytest.param("gitea", marks=pytest.mark.exhaustive), "github"])
def any_team(request, monkeypatch):
    """CI has the whole story on Gitea, so these repeat there only in `make test-all`."""
    forge = request.getfixturevalue(request.param)  # Gitea must start before the loop replaces the PATH.
    return Team(request.getfixturevalue("loop"), forge, monkeypatch)
