import pytest

from tests.support.repos import git, write_files
from tests.support.shop import FIX
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.parametrize("set_up", ["embedded"])]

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
def test_bad_input_is_refused_and_changes_nothing(zqk, repo, case):
    files, arguments, words = CASES[case]
    zqk.actor(apply=FIX)
    add_change(repo)
    write_files(repo, files)

    ran = zqk("run", *arguments, "--json", cwd=repo)

    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err and "Traceback" not in ran.err
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert zqk.audit() == []


def test_a_folder_that_is_no_repository_or_has_no_commit_is_refused(zqk, tmp_path):
    plain = zqk.run(tmp_path)
    git(tmp_path, "init", "-q")
    empty = zqk.run(tmp_path)

    assert (plain.code, empty.code) == (2, 2)
    assert "git init" in plain.err and "no commit yet" in empty.err


def test_of_commands_that_race_to_start_a_change_one_does(zqk, repo):
    actor = zqk.actor(apply=f"while [ ! -e $NOTES/go ]; do sleep 0.1; done; {FIX}")
    add_change(repo)

    racers = [zqk.start("run", "fix", cwd=repo) for _ in range(3)]
    wait_for(lambda: sum(racer.process.poll() is not None for racer in racers) == 2)
    (actor.folder / "go").touch()

    assert sorted(racer.finish().code for racer in racers) == [0, 2, 2]
    assert len(actor.prompts()) == 1


def test_serve_refuses_a_port_that_is_in_use(zqk):
    with zqk.serving("--no-worker") as server:
        second = zqk("serve", "--port", server.url.rpartition(":")[2])

    assert second.code == 2
    assert "in use" in second.err and "--port" in second.err
