"""Updating a run from its target."""

import shlex
from pathlib import Path

import pytest

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs import actions
from tests.support.repos import git, write_files
from tests.support.shop import FIX
from tests.support.zqk import add_change


def on_main(repo, files, *, deleting=()):
    """Commits only these files, since the checkout holds an uncommitted change too."""
    write_files(repo, files)
    for name in deleting:
        (repo / name).unlink()
    git(repo, "add", "--", *files, *deleting)
    git(repo, "commit", "-m", "Later")
    return git(repo, "rev-parse", "HEAD")


def names_on(repo, branch):
    return {name for name in git(repo, "ls-tree", "--name-only", branch).splitlines() if name != "openspec"}


@pytest.mark.slow
def test_nothing_new_on_the_base_changes_nothing(loop, repo):
    loop.actor(apply=FIX)
    add_change(repo)
    loop.run(repo)
    tip = git(repo, "rev-parse", "zqk/fix")

    ran = loop.act("update_from_base")

    assert ran.json["verified"] and "up to date" in ran.err
    assert git(repo, "rev-parse", "zqk/fix") == tip


@pytest.mark.slow
def test_a_clean_update_keeps_uncommitted_work(loop, repo):
    loop.actor(apply="echo fixed > app.txt; tick; exit 3")
    add_change(repo)
    loop.run(repo)
    later = on_main(repo, {"later.txt": "later\n"})

    assert loop.act("update_from_base").json["verified"]

    assert git(repo, "merge-base", later, "zqk/fix") == later
    assert git(repo, "show", "zqk/fix:app.txt", "zqk/fix:later.txt") == "fixed\nlater"


@pytest.mark.slow
def test_markers_must_go_but_a_files_own_underline_is_none(loop, repo):
    on_main(repo, {"notes.txt": "Heading\n=======\nold\n"})
    steps = [
        rf"printf 'Heading\n=======\nours\n' > notes.txt; {FIX}",
        r"printf 'Heading\n=======\nours\n=======\ntheirs\n' > notes.txt",
        r"printf 'Heading\n=======\nboth\n' > notes.txt",
    ]
    actor = loop.actor(apply=steps)
    add_change(repo)
    loop.run(repo)
    on_main(repo, {"notes.txt": "Heading\n=======\ntheirs\n"})

    ran = loop.act("update_from_base").json

    assert ran["verified"]
    assert ran["attempts"][2]["evidence"] == "It left conflict markers in notes.txt."
    assert all("notes.txt" in prompt for prompt in actor.prompts()[1:])
    assert git(repo, "show", "zqk/fix:notes.txt") == "Heading\n=======\nboth"


@pytest.mark.slow
def test_a_commit_taken_off_the_base_leaves_the_run_too(loop, repo):
    on_main(repo, {"mistake.txt": "oops\n"})
    loop.actor(apply=FIX)
    add_change(repo)
    loop.run(repo)
    git(repo, "reset", "--hard", "HEAD^")

    assert loop.act("update_from_base").json["verified"]

    assert names_on(repo, "zqk/fix") == names_on(repo, "main")


@pytest.mark.parametrize("side", ["run", "target"])
@pytest.mark.slow
def test_a_conflict_with_no_markers_needs_a_person_to_pick_a_side(loop, repo, side):
    on_main(repo, {"logo one.bin": "\0old", "gone.txt": "old\n"})
    actor = loop.actor(apply=rf"printf '\0run' > 'logo one.bin'; rm gone.txt; {FIX}")
    add_change(repo)
    loop.run(repo)
    on_main(repo, {"logo one.bin": "\0target", "gone.txt": "newer\n"})

    ran = loop.act("update_from_base")

    assert (ran.code, ran.json["need"]) == (3, "conflict")
    with pytest.raises(Refused, match="not in conflict"):
        actions.update_from_base(run_id=1, actor="test", keep={"app.txt": side})
    assert loop.act("run_gates_only").json["need"] == "conflict"
    for _ in range(2):
        offered = [line for line in loop("status", 1).out.splitlines() if f"--keep {side} " in line]
        picked = loop(*shlex.split(offered[0].rpartition("zqk ")[2]))
    assert picked.code == 0, picked.err
    assert git(repo, "show", "zqk/fix:logo one.bin") == f"\0{side}"
    assert ("gone.txt" in names_on(repo, "zqk/fix")) == (side == "target")
    assert len(actor.prompts()) == 1


@pytest.mark.slow
def test_a_side_may_be_picked_before_the_update(loop, repo):
    loop.actor(apply=f"mkdir thing; echo x > thing/inner.txt; {FIX}")
    add_change(repo)
    loop.run(repo)
    on_main(repo, {"thing": "a file\n"})

    assert loop.act("update_from_base", keep={"thing": "target"}).json["verified"]

    assert names_on(repo, "zqk/fix") == names_on(repo, "main")
    assert git(repo, "show", "zqk/fix:thing") == "a file"


@pytest.mark.slow
def test_an_update_keeps_the_work_of_an_earlier_run_that_has_yet_to_land(loop, repo):
    loop.actor(apply=FIX)
    loop.actor("second", apply="echo two > two.txt; tick")
    add_change(repo)
    add_change(repo, "two", agent="second")
    loop.run(repo, "two", after=loop.start(repo))
    on_main(repo, {"later.txt": "later\n"})

    assert loop.act("update_from_base", run_id=2).json["verified"]

    assert git(repo, "show", "zqk/two:app.txt", "zqk/two:later.txt") == "fixed\nlater"
    assert loop("diff", 2).out.count("diff --git") == 1


@pytest.mark.slow
def test_a_conflict_may_be_resolved_by_hand(loop, repo):
    loop.actor(apply=[FIX, "exit 3"])
    add_change(repo)
    loop.run(repo)
    later = on_main(repo, {"app.txt": "theirs\n"})
    loop.act("update_from_base")
    loop.act("take_over")
    write_files(Path(Run.objects.get().worktree), {"app.txt": "fixed, and theirs\n"})

    assert loop.act("run_gates_only").json["verified"]

    assert git(repo, "merge-base", later, "zqk/fix") == later
