import signal
import threading
from collections import Counter

import pytest

from tests.support.goals import START, analysis_by, answer, changes_in, goal, goal_repo
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.slow]


def check(zqk, repo, now=START):
    return zqk.start("goals", "check", "--repo", repo, "--now", now.isoformat(), "--json")


@pytest.mark.exhaustive
def test_eight_racing_validators_raise_four_tasks_and_ask_the_model_four_times(zqk, tmp_path):
    with ScriptedModel(Say(answer())) as model:
        goals = [goal(name, target=50) for name in ("north", "south", "east", "west")]
        repo = goal_repo(tmp_path / "shop", *goals, value=0, analysis=analysis_by(model))
        results = [racer.finish(300) for racer in [check(zqk, repo) for _ in range(8)]]

    assert [(result.code, result.err) for result in results] == [(0, "")] * 8
    lines = [line for result in results for line in result.lines]
    assert Counter(line["action"] for line in lines) == {"created": 4, "open-task": 28}
    assert sorted({line["task"]["change"] for line in lines}) == changes_in(repo)
    assert len(changes_in(repo)) == len(model.requests) == 4
    assert zqk.python("print(CorrectiveTask.objects.count())") == "4"


def test_a_validator_killed_after_its_claim_neither_blocks_nor_doubles_the_task(zqk, tmp_path):
    over = threading.Event()
    with ScriptedModel(lambda request: over.wait() and Say(""), Say(answer())) as model:
        repo = goal_repo(tmp_path / "shop", analysis=analysis_by(model))
        first = check(zqk, repo)
        wait_for(lambda: model.requests)
        meanwhile = check(zqk, repo).finish().json
        first.stop(signal.SIGKILL)
        after = check(zqk, repo).finish().json
        over.set()

    assert (meanwhile["action"], after["action"], len(model.requests)) == ("open-task", "created", 2)
    assert changes_in(repo) == [meanwhile["task"]["change"]]


@pytest.mark.exhaustive
def test_a_goal_falls_short_learns_from_a_failure_and_is_met_once_its_task_is_merged(zqk, tmp_path):
    zqk.actor("clumsy", apply="echo x > n.txt; tick; echo I padded the coverage figure.")
    zqk.actor(apply="echo 92 > n.txt; tick")
    with ScriptedModel(Say(answer())) as model:
        repo = goal_repo(
            tmp_path / "shop",
            goal(auto_start=True, every="1d"),
            gates=[{"name": "tests", "command": "grep -q '[0-9]' n.txt"}],
            roles={"developer": {"agent": "actor"}},
            analysis=analysis_by(model),
        )
        assert zqk.run(repo, add_change(repo, "earlier", agent="clumsy")).code == 1
        with zqk.serving("--repo", repo):
            wait_for(
                lambda: zqk.sql("SELECT state FROM supervision_run WHERE id = 2") == [("completed",)], 120
            )
            assert (
                zqk.python("print(Goal.objects.get().value, CorrectiveTask.objects.get().state)")
                == "81.0 open"
            )
            zqk.python("actions.merge_run(run_id=Run.objects.last().pk, actor='owner')")
            wait_for(lambda: zqk.sql("SELECT action FROM supervision_goal") == [("met",)], 120)

    (request,) = model.requests
    assert "I padded the coverage figure" in request.text
    assert "moved coverage from 81 to 92" in zqk.python("print(Lesson.objects.get())")
