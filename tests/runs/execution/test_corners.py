"""Where two rules meet, or an agent does what it was told not to."""

from pathlib import Path

import pytest
from django.db import connection

from tests.support.repos import commit, git, make_repo
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change

PYTEST = '[[gates]]\nname = "tests"\ncommand = "python -m pytest -q -p no:cacheprovider{}"\n'
WORDS = "".join(
    f"def test_{word}():\n    assert '{word}' in open('words').read()\n" for word in ("one", "two", "six")
)
KEY = "sk-ant-api03-" + "aB3dE6gH9" * 6


@pytest.mark.slow
def test_thrashing_keeps_the_tree_known_best_and_a_retry_hears_of_it_under_the_new_gate(loop, tmp_path):
    repo = make_repo(tmp_path / "it", {"test_it.py": WORDS, "words": "", "zqk.toml": PYTEST.format("")})
    actor = loop.actor(apply=["echo one two > words", "echo none > words", "true", "cp words $NOTES; tick"])
    add_change(repo, maxStageAttempts=3)

    assert loop.run(repo).actions == ["repeat", "repeat", "none"]

    (repo / "zqk.toml").write_text(PYTEST.format(" --deselect test_it.py::test_six"))
    assert loop("retry", 1, "--follow").code == 0
    assert actor.note("words") == "one two"
    assert "put back to how attempt 1 left it" in actor.prompts()[3]


@pytest.mark.slow
def test_the_narrowed_command_leaves_out_known_failures(loop, tmp_path):
    settings = PYTEST.format("") + 'known_failures = "allow"\n'
    repo = make_repo(tmp_path / "it", {"test_it.py": WORDS, "words": "one two", "zqk.toml": settings})
    actor = loop.actor(apply=["echo one > words", "echo two >> words; tick"])
    add_change(repo, maxStageAttempts=2)

    assert loop.run(repo).code == 0
    assert "test_it.py::test_two" in actor.prompts()[1] and "test_six" not in actor.prompts()[1]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it reads SQLite's files")
@pytest.mark.slow
def test_a_key_in_the_source_or_the_proposal_is_not_stored(loop, repo):
    actor = loop.actor(apply=[f"printf 'wrong\\n{KEY}\\n' > app.txt", FIX])
    commit(repo, {"check.sh": "grep -q fixed app.txt || { echo 'app.txt:1: error: wrong'; exit 1; }"})
    add_change(repo, proposal=f"# Fix it\n\nTry it with {KEY}.\n", maxStageAttempts=2)

    assert loop.run(repo).code == 0
    assert KEY in actor.prompts()[0] and "2 | [masked]" in actor.prompts()[1]
    database = Path(connection.settings_dict["NAME"])
    stored = b"".join(file.read_bytes() for file in database.parent.glob(f"{database.name}*"))
    assert b"Try it with" in stored
    assert KEY.encode() not in stored


@pytest.mark.slow
def test_a_plan_that_an_agent_cleans_away_comes_back(loop, repo):
    actor = loop.actor(apply=["echo wrong > app.txt; git clean -fdq", FIX])
    add_change(repo, tasks="- [ ] 1.1 Mend the app\n", maxStageAttempts=2)

    ran = loop.run(repo)

    assert ran.code == 0 and "Mend the app" in actor.prompts()[1]
    assert any("deleted the change's plan" in warning for warning in ran.json["warnings"])


@pytest.mark.slow
def test_an_agent_cannot_tick_a_persons_task_even_if_it_archives_the_change(loop, repo):
    archived = "openspec/changes/archive/2026-01-01-fix"
    loop.actor(
        apply=f"echo fixed > app.txt; mkdir -p {archived}; mv $CHANGE/* {archived}; rmdir $CHANGE\n"
        f"printf -- '- [x] 1 Mend it\\n- [x] 2 **Human-only** Tell support (done)\\n' > {archived}/tasks.md"
    )
    add_change(repo, tasks="- [ ] 1 Mend it\n- [ ] 2 **Human-only** Tell support\n- [ ] 3 Test it\n")

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"]) == (3, "human-tasks")
    assert "actor removed 1 task from tasks.md." in ran.json["warnings"]
    assert loop("approve", 1, "--follow").code == 0


def test_a_protected_edit_that_the_agent_commits_leaves_the_branch_too(loop, repo):
    commit(repo, {"zqk.toml": f'protected = ["check.sh", "*.md"]\n{GATE}'})
    add_change(repo)
    commit(repo, {})
    cheat = "echo true > check.sh; git -c user.name=A -c user.email=a@example.com commit -qam Pass; tick"
    loop.actor(apply=cheat)

    ran = loop.run(repo)

    assert ran.json["attempts"][0]["evidence"] == "These were put back: check.sh."
    assert git(repo, "diff", "main", "zqk/fix") == ""


def test_only_human_tasks_start_no_agent_and_a_follower_does_not_wait_on_them_unseen(loop, repo):
    loop.actor(apply=FIX)
    add_change(repo, "first", tasks="- [x] 1 Mend it\n- [ ] 2 **Human-only** Tell support\n")
    add_change(repo, "second")

    first = loop.run(repo, "first")
    second = loop("run", "second", "--after", "first", "--json", cwd=repo)

    assert (first.code, first.json["need"], first.attempts) == (3, "human-tasks", [])
    assert second.code == 3 and "zqk approve 1" in second.err


@pytest.mark.slow
def test_an_open_delegated_task_goes_back_to_its_own_agent(loop, repo):
    loop.actor(
        apply="echo fixed > app.txt; sed '1s/\\[ \\]/[x]/' $CHANGE/tasks.md > t; mv t $CHANGE/tasks.md"
    )
    loop.actor("writer", apply=["echo words > docs.txt", "tick"])
    add_change(repo, tasks="- [ ] 1 Mend it\n- [ ] 2 **Delegated to writer** Write\n", maxStageAttempts=2)

    ran = loop.run(repo)

    assert ran.code == 0
    assert [agent for stage, agent, _ in ran.attempts if stage == "apply"] == ["actor", "writer", "writer"]


@pytest.mark.slow
def test_comments_that_change_nothing_are_flagged(loop, repo):
    loop.actor(apply=[FIX, "echo I disagree."])
    add_change(repo)
    loop.run(repo)
    loop.act("add_comment", file="app.txt", line=1, remark="Say more.")

    ran = loop.act("send_comments")

    assert 'in answer to the comments. It said: "I disagree."' in ran.json["warnings"][-1]


def test_a_review_that_says_nothing_is_no_approval(loop, repo):
    loop.actor(propose="echo '- [ ] 1 Mend it' > $CHANGE/tasks.md", review="true", apply=FIX)
    add_change(repo, tasks="")

    assert loop.run(repo).attempts == [("propose", "actor", "completed"), ("review", "actor", "unknown")]


@pytest.mark.slow
def test_gates_count_toward_the_runs_time(loop, repo):
    commit(repo, {"check.sh": "if grep -q fixed app.txt; then sleep 5; fi"})
    loop.actor(apply=FIX)
    add_change(repo, timeout={"maxRunSeconds": 5})

    assert "Stopped before verify: timeout.maxRunSeconds" in loop.run(repo).json["reason"]


@pytest.mark.slow
def test_a_retry_drops_a_stage_that_the_harness_no_longer_has(loop, repo):
    loop.actor(apply=FIX)
    add_change(repo, reviewGate={"mode": "agent-sufficient"})
    assert loop.run(repo).code == 1

    add_change(repo)

    assert loop("retry", 1, "--follow").code == 0
