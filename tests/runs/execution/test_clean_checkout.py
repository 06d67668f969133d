"""A pass belongs to code, and only a pass on a clean checkout of the commit counts."""

import json
from pathlib import Path

import pytest

from supervision.models import Run
from supervision.processes.locks import hold_lock
from supervision.runs import config
from tests.support.repos import commit, git, write_files
from tests.support.shop import FIX
from tests.support.zqk import acting, add_change, wait_for

NEEDS_LIB = "mkdir -p shop/lib; echo fixed > shop/lib/money.py; ln -sf shop/lib/money.py app.txt; tick"


def counting_gate(repo, counter, *, command="sh check.sh", top=""):
    commit(
        repo, {"zqk.toml": f'{top}\n[[gates]]\nname = "tests"\ncommand = "echo >> {counter}; {command}"\n'}
    )
    return lambda: len(counter.read_text())


def is_verified(loop):
    return json.loads(loop("status", 1, "--json").out)["verified"]


@pytest.mark.slow
def test_an_honest_change_costs_two_gate_runs_on_a_measured_base(loop, repo, tmp_path):
    gate_runs = counting_gate(repo, tmp_path / "count")
    loop.actor(apply=FIX)
    loop.actor("other", apply=f"echo x > other.txt; {FIX}")
    add_change(repo)
    add_change(repo, "other", agent="other")

    assert loop.run(repo).json["verified"]
    assert gate_runs() == 3
    assert loop.run(repo, "other").json["verified"]
    assert gate_runs() == 5
    assert loop.act("run_gates_only").json["verified"]
    assert gate_runs() == 5


@pytest.mark.slow
def test_a_failure_is_never_reused(loop, repo, tmp_path):
    commit(repo, {"check.sh": f"test -e {tmp_path}/up || ! grep -q fixed app.txt || test ! -d shop\n"})
    loop.actor(apply=FIX)
    add_change(repo)
    loop.run(repo)
    loop.act("take_over")
    write_files(Path(Run.objects.get().worktree), {"shop/a.txt": "a"})
    assert loop.act("resume").json["outcome"] == "failed"

    (tmp_path / "up").touch()

    assert loop.act("run_gates_only").json["verified"]


@pytest.mark.slow
def test_an_ignored_source_file_fails_there_and_the_agent_is_told(loop, repo):
    commit(repo, {".gitignore": "lib/\n"})
    actor = loop.actor(apply=[NEEDS_LIB, "git add -f shop/lib/money.py"])
    add_change(repo)

    failed = loop.run(repo).json

    assert (failed["outcome"], failed["verified"]) == ("failed", False)
    assert "The commit lacks shop/lib/money.py" in failed["reason"]
    assert loop.act("retry_run").json["verified"]
    assert "shop/lib/money.py" in actor.prompts()[1] and "git add -f" in actor.prompts()[1]
    assert git(repo, "show", "zqk/fix:shop/lib/money.py") == "fixed"


@pytest.mark.slow
def test_ignored_source_that_no_gate_needs_is_named(loop, repo):
    commit(repo, {".gitignore": "lib/\nbuild/\n"})
    loop.actor(apply=f"mkdir lib build; touch lib/money.py build/made.py; {FIX}")
    add_change(repo)

    [warning] = [text for text in loop.run(repo).json["warnings"] if "ignored" in text]

    assert "lib/money.py" in warning and "made.py" not in warning


@pytest.mark.slow
def test_what_one_check_leaves_behind_is_gone_for_the_next(loop, repo):
    commit(
        repo, {".gitignore": "built\n", "check.sh": "[ -e built ] || cp app.txt built; grep -q fixed built\n"}
    )
    loop.actor(apply=[FIX, "echo fixed > built; echo worse > app.txt"])
    add_change(repo)
    assert loop.run(repo).json["verified"]

    assert loop.act("send_comments", note="Break it.").json["outcome"] == "failed"


@pytest.mark.slow
def test_work_that_breaks_setup_goes_back_to_the_agent(loop, repo, tmp_path):
    counting_gate(repo, tmp_path / "count", top='setup = "! cat unlocked.txt"')
    actor = loop.actor(apply=[f"echo the lock file is stale > unlocked.txt; {FIX}", "rm unlocked.txt"])
    add_change(repo, **acting())

    assert loop.run(repo).json["verified"]

    assert "the lock file is stale" in actor.prompts()[1]


@pytest.mark.parametrize("file", ["zqk.toml", ".env"])
@pytest.mark.slow
def test_a_pass_counts_only_for_the_gates_and_copies_that_it_had(loop, repo, tmp_path, file):
    commit(repo, {".gitignore": ".env\n"})
    counting_gate(repo, tmp_path / "count", top='copy = [".env"]')
    write_files(repo, {".env": "MODE=a\n"})
    loop.actor(apply=FIX)
    add_change(repo)
    loop.run(repo)
    before = (repo / file).read_text()

    (repo / file).write_text(before.replace("check.sh", "check.sh -x").replace("=a", "=b"))
    assert not is_verified(loop)
    (repo / file).write_text(before)
    assert is_verified(loop)


@pytest.mark.slow
def test_a_gate_that_reads_the_plans_runs_again_after_archiving(loop, repo):
    commit(repo, {"check.sh": "! grep -rls 'Fix it' open* | grep archive\n"})
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo).json

    assert (ran["outcome"], ran["verified"]) == ("failed", False)


@pytest.mark.slow
def test_a_large_file_needs_a_person_and_a_tool_folder_is_left_out(loop, repo):
    venv = "mkdir -p venv/lib; touch venv/pyvenv.cfg venv/lib/six.py"
    loop.actor(apply=f"head -c 11000000 /dev/zero > data.bin; {venv}; {FIX}")
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "large-files")
    assert "data.bin (11 MB)" in ran.json["reason"]
    assert git(repo, "rev-parse", "zqk/fix") == git(repo, "rev-parse", "main")
    assert loop.act("approve").json["verified"]
    names = git(repo, "ls-tree", "--name-only", "zqk/fix").split()
    assert "data.bin" in names and "venv" not in names


@pytest.mark.slow
def test_a_run_that_waits_for_its_turn_at_the_gates_says_so(loop, repo):
    loop.actor(apply=FIX)
    add_change(repo)
    run = loop.start(repo)

    with hold_lock(config.gate_lock(run.project_id)):
        working = loop.in_background()
        wait_for(lambda: Run.objects.get().status == "waiting for the gates")

    working.result()
    assert Run.objects.get().status == "completed"
