import pytest

from supervision.models import Run
from tests.support.merging import complete, make_library, subjects
from tests.support.repos import git, write_files
from tests.support.rows import make_user


@pytest.mark.slow
def test_only_what_was_shown_and_is_still_proven_lands(loop, client, tmp_path):
    repo = make_library(tmp_path.resolve() / "library")
    shown, edited, unseen = (complete(loop, repo, name) for name in ("shown", "edited", "unseen"))
    for run in (shown, edited, unseen):
        Run.objects.filter(pk=run.pk).update(proof=run.proof | {"level": "proven"})
    assert loop("report", "--json").json["proven"] == [1, 2, 3]
    git(repo, "switch", "-q", "--ignore-other-worktrees", edited.branch)
    write_files(repo, {"edited.txt": "by hand\n"})
    git(repo, "commit", "-qm", "Edit it by hand", "edited.txt")
    git(repo, "switch", "-q", "main")
    client.force_login(make_user("operator"))

    answer = client.post("/report/merge-proven/", {"run": [1, 2]}, headers={"HX-Request": "true"})
    loop.run_to_rest()

    assert "Queued 1 run to merge" in answer.text and "Run 2 was left out: it is not proven" in answer.text
    assert subjects(repo) == ["Do shown"]
    assert "Merge all that are proven:  zqk merge 3\n" in loop("report", "--repo", repo).out
    queued = client.post("/api/v1/report/merge-proven", {}, "application/json")
    assert (queued.status_code, queued.json()) == (202, {"runs": [3], "refused": {}})
