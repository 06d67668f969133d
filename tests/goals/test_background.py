import pytest

from supervision import tasks
from supervision.goals import actions, background
from supervision.models import Run
from supervision.processes.awake import KeepAwake
from supervision.runs import project_watch
from supervision.runs.worker_process import WorkerProcess
from supervision.schedule import jobs_for
from tests.support.repos import commit, git
from tests.support.rows import make_run


@pytest.fixture
def look(monkeypatch):
    """Looks once, does the tasks that the look sends, and returns their names."""
    worker_process, sent = WorkerProcess(slots=1), []
    watch = project_watch.ProjectWatch(worker_process)
    for module in (project_watch, background):
        monkeypatch.setattr(
            module, "send_task", lambda name, project_id, queue: sent.append((name, project_id))
        )

    def look():
        sent.clear()
        watch.poll()
        background.send_due_checks(worker_process)
        for name, project_id in sent:
            tasks.TASKS[name](project_id, worker_process)
        return [name for name, _ in sent]

    return look


def test_a_goal_is_checked_when_it_is_due_and_an_idle_look_sends_nothing(shop, look):
    assert [look(), look(), look()] == [["follow_project"], ["check_due_goals"], []]
    actions.request_check(goal=shop.goal, actor="owner")
    assert [look(), look()] == [["check_due_goals"], []]
    assert shop.goal.measurements.count() == 2


@pytest.mark.parametrize(("only_runs", "is_sent"), [([], True), ([1], False)])
def test_a_worker_for_one_run_leaves_goals_alone(shop, look, monkeypatch, only_runs, is_sent):
    look()
    sent = []
    monkeypatch.setattr(background, "send_task", lambda name, *_, **__: sent.append(name))
    for job in jobs_for(WorkerProcess(slots=1, only_runs=only_runs), KeepAwake()):
        job.work()
    assert ("check_due_goals" in sent) == is_sent


@pytest.mark.parametrize("has_goals", [True, False])
def test_an_outside_merge_is_noticed_when_the_tip_moves(shop, look, has_goals):
    if not has_goals:
        commit(shop.repo, {"zqk.toml": ""})
    base = git(shop.repo, "rev-parse", "HEAD")
    git(shop.repo, "switch", "-qc", "zqk/fix")
    make_run("fix", state="completed", base_commit=base, tip=commit(shop.repo, {"n.txt": "95"}))
    git(shop.repo, "switch", "-q", "main")
    assert [look(), look(), look()][-1] == []

    git(shop.repo, "merge", "zqk/fix")

    assert look() == ["follow_project"]
    assert ("check_due_goals" in look()) == has_goals
    assert Run.objects.get().disposition == "merged"
    assert [goal.action for goal in shop.project.goals.all()] == ["met"] * has_goals


def test_a_broken_zqk_toml_shows_on_its_goals_until_it_is_mended(shop, look):
    look(), look()
    sound = (shop.repo / "zqk.toml").read_text()
    (shop.repo / "zqk.toml").write_text("[[goals")
    look()
    assert (shop.goal.action, "zqk.toml, line 1" in shop.goal.reason) == ("error", True)

    (shop.repo / "zqk.toml").write_text(sound)
    look(), look()
    assert shop.goal.action == "open-task"
