from collections import Counter

import pytest
from django.db import IntegrityError

from supervision.engine.errors import Refused
from supervision.goals import actions
from supervision.models import CorrectiveTask, Run
from supervision.runs.leases import due_runs
from tests.support.goals import START, changes_in, goal, settings_text
from tests.support.repos import commit, git

DAY = 24 * 60


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("every", [60, pytest.param(5, marks=pytest.mark.exhaustive)])
def test_a_day_of_checks_on_four_goals_gives_four_tasks(make_shop, every):
    shop = make_shop(*(goal(name, target=50) for name in ("north", "south", "east", "west")), value=0)

    actions = Counter(line["action"] for minutes in range(0, DAY, every) for line in shop.check_all(minutes))

    assert actions == {"created": 4, "open-task": 4 * (DAY // every - 1)}
    assert CorrectiveTask.objects.count() == len(changes_in(shop.repo)) == 4
    assert Counter(shop.audited()) == {"task-created": 4, "open-task": 4}


def test_the_database_refuses_a_second_open_task(shop):
    shop.check()
    with pytest.raises(IntegrityError):
        shop.goal.tasks.create(raised_at=START, value_before=81, priority=1, rule_priority=1)


def test_an_open_tasks_priority_rises_in_place_and_takes_its_run_along(shop):
    first = shop.check()["task"]
    run = actions.start_task(task=shop.task, actor="owner")

    later = [shop.check(days * DAY)["task"] for days in (45, 59, 59.5)]

    assert [task["priority"] for task in (first, *later)] == ["medium", "high", "critical", "critical"]
    assert {task["change"] for task in later} == {first["change"]}
    assert Run.objects.get(pk=run.pk).priority == Run.Priority.CRITICAL
    assert shop.audited().count("priority-raised") == 2


@pytest.mark.slow
def test_a_task_waits_for_a_click_unless_its_goal_starts_it_and_runs_start_by_priority(make_shop, install):
    install("claude-cli")
    shop = make_shop(goal("near", auto_start=True), goal("far", target=900, auto_start=True), goal("manual"))
    shop.check_all()
    shop.check_all(5)
    assert [run.change.name.split("-")[1] for run in due_runs()] == ["far", "near"]


@pytest.mark.slow
def test_a_met_goal_withdraws_its_pending_task_and_cools_down(shop):
    shop.check()
    commit(shop.repo, {"n.txt": "90", ".gitignore": "openspec"})
    assert (shop.check(60)["action"], shop.task.state, changes_in(shop.repo)) == ("met", "withdrawn", [])

    commit(shop.repo, {"n.txt": "81"})
    assert shop.actions(65, 89, 90) == ["cooldown", "cooldown", "created"]
    assert shop.audited() == ["task-created", "task-withdrawn", "met", "cooldown", "task-created"]


def test_a_withdrawn_task_that_someone_edited_keeps_its_files(shop):
    shop.check()
    (shop.folder / "design.md").write_text("My plan")
    commit(shop.repo, {"n.txt": "90", ".gitignore": "openspec"})
    shop.check(5)
    assert (shop.task.state, (shop.folder / "design.md").read_text()) == ("withdrawn", "My plan")


@pytest.mark.parametrize(
    ("host", "state", "run_status"), [("", "withdrawn", "discarded"), ("a", "open", "queued")]
)
def test_a_met_goal_drops_only_a_run_that_has_not_begun(make_shop, install, host, state, run_status):
    install("claude-cli")
    shop = make_shop(goal(auto_start=True))
    shop.check()
    Run.objects.update(host=host)
    commit(shop.repo, {"n.txt": "90"})
    assert (shop.check(5)["action"], shop.task.state, Run.objects.get().status) == ("met", state, run_status)


@pytest.mark.slow
def test_three_tasks_in_vain_ask_a_person_once_until_they_resume(make_shop):
    shop = make_shop(goal(cooldown="0s"))
    for _ in range(3):
        assert shop.check(10**7)["action"] == "created"
        actions.mark_done(task=shop.task, actor="owner")

    assert shop.actions(10**7, 10**7 + DAY) == ["escalated", "escalated"]
    assert shop.audited().count("escalated") == 1

    actions.resume(goal=shop.goal, actor="owner")
    assert shop.check(10**7 + DAY)["action"] == "created"
    assert "did not move coverage, which stayed at 81" in (shop.folder / "proposal.md").read_text()


def test_a_goal_with_no_command_takes_values_and_waits_for_one_after_a_task(make_shop):
    shop = make_shop(goal(command=None, target=0, direction="at-most", cooldown="0s"))
    assert shop.check()["action"] == "error"

    for value in (0, 40, 10):
        actions.record_value(goal=shop.goal, value=value, actor="ci")
    assert [shop.check()[key] for key in ("value", "gap")] == [10, 0.25]

    actions.mark_done(task=shop.task, actor="owner")
    assert "waiting for a fresh measurement" in shop.check(10**7)["reason"]
    actions.record_value(goal=shop.goal, value=5, actor="ci")
    assert shop.check(10**7)["action"] == "created"


def test_a_persons_task_is_never_given_to_an_agent(make_shop):
    shop = make_shop(goal(auto_start=True), roles={"sales": {"person": True}})
    shop.check()
    with pytest.raises(Refused, match="is for sales"):
        actions.start_task(task=shop.task, actor="owner")
    assert "**Human-only**" in (shop.folder / "tasks.md").read_text()
    assert not Run.objects.exists()


def test_a_goal_that_leaves_the_file_and_returns_still_has_its_task(shop):
    shop.check()
    (shop.repo / "zqk.toml").write_text("")
    assert shop.check_all(60) == []
    (shop.repo / "zqk.toml").write_text(settings_text())
    assert shop.check(120)["action"] == "open-task"


def test_a_goal_that_has_left_the_main_branch_too_loses_its_pending_task(shop):
    shop.check()
    (shop.repo / "zqk.toml").write_text("")
    git(shop.repo, "commit", "-qm", "Drop the goal", "zqk.toml")
    shop.check_all(60)
    assert (shop.task.state, shop.folder.exists()) == ("withdrawn", False)
