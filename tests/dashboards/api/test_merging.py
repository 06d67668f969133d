import pytest
from django.core.cache import cache

from tests.dashboards.api.conftest import Caller
from tests.support.merging import complete, make_library, subjects
from tests.support.repos import git, write_files


@pytest.fixture
def repo(tmp_path):
    return make_library(tmp_path.resolve() / "library")


@pytest.fixture
def caller(loop, repo):
    cache.clear()
    complete(loop, repo, "one", "echo ours > app.txt")
    return Caller("operator")


@pytest.mark.slow
def test_code_that_has_passed_lands_within_the_request(caller, repo):
    answer = caller("POST", "/runs/1/merge", {"title": "Reword"})
    assert (answer.status_code, answer.json()["disposition"], subjects(repo)) == (200, "merged", ["Reword"])
    assert caller.get("/runs")["items"][0]["merge"]["commit"] == git(repo, "rev-parse", "main")


@pytest.mark.slow
def test_a_queued_run_answers_202_with_its_entry_and_can_leave(caller, repo):
    write_files(repo, {"app.txt": "mine\n"})

    answer = caller("POST", "/runs/1/merge")

    entry = answer.json()["merge"]
    assert (answer.status_code, entry["state"], entry["files"]) == (202, "waiting", ["app.txt"])
    assert (entry["place"], entry["target"], entry["needs_person"]) == (1, "main", True)
    left = caller("POST", "/runs/1/leave-queue").json()
    assert (left["merge"]["problem"], "leave-queue" in left["actions"]) == ("withdrawn", False)


@pytest.mark.slow
def test_a_target_that_is_gone_answers_422_until_another_is_named(caller, repo):
    git(repo, "branch", "-m", "trunk")

    refused = caller("POST", "/runs/1/merge")

    assert refused.status_code == 422 and "trunk" in refused.json()["message"]
    assert caller("POST", "/runs/1/merge", {"into": "trunk~1"}).status_code == 422
    assert caller("POST", "/runs/1/merge", {"into": "trunk"}).json()["base_branch"] == "trunk"
