import pytest

from tests.support.repos import git, write_files
from tests.support.shop import FIX
from tests.support.zqk import add_change

CASES = {
    "no such change": ({}, ["fxi"], "fix"),
    "a path for a name": ({}, ["../../etc"], "name"),
    "one bad change of two": ({}, ["fix", "absent"], "absent"),
    "no such base": ({}, ["fix", "--base", "nowhere"], "not a branch, tag or commit"),
    "nothing to start after": ({}, ["fix", "--after", "other"], "has no run"),
    "an invalid harness": (
        {"openspec/changes/fix/harness.json": '{"maxStageAttemps": 2}'},
        ["fix"],
        "maxStageAttempts",
    ),
    "an unknown delegate": (
        {"openspec/changes/fix/tasks.md": "- [ ] 1 **Delegated to actr** Do it\n"},
        ["fix"],
        "Did you mean",
    ),
    "an invalid zqk.toml": ({"zqk.toml": "[[gates]\n"}, ["fix"], "zqk.toml"),
}


@pytest.mark.parametrize("case", CASES)
def test_bad_input_is_refused_and_changes_nothing(loop, repo, case):
    files, arguments, words = CASES[case]
    loop.actor(apply=FIX)
    add_change(repo)
    write_files(repo, files)

    ran = loop("run", *arguments, "--json", cwd=repo)

    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err and "Traceback" not in ran.err
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert loop.audit() == []


def test_a_folder_that_is_no_repository_or_has_no_commit_is_refused(loop, tmp_path):
    plain = loop("run", "fix", "--repo", tmp_path)
    git(tmp_path, "init", "-q")
    empty = loop("run", "fix", "--repo", tmp_path)

    assert (plain.code, empty.code) == (2, 2)
    assert "git init" in plain.err and "no commit yet" in empty.err


def test_queued_runs_never_share_a_branch(loop, repo):
    loop.actor()
    git(repo, "branch", "zqk/fix")
    ran = loop("run", add_change(repo), add_change(repo, "fix-2"), "--repo", repo, "--detach", "--json")
    assert [each["branch"] for each in ran.lines] == ["zqk/fix-2", "zqk/fix-2-2"]
