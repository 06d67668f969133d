import shutil

import pytest

from supervision.models import Project, Run
from supervision.runs import project_watch
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.git.command import Git
from tests.support.repos import commit, git, make_repo
from tests.support.rows import make_project, make_run


@pytest.fixture
def repo(db, tmp_path):
    """A project with no goals, and a completed run on the branch zqk/fix."""
    repo = make_repo(tmp_path / "shop", {"n.txt": "1"})
    base = git(repo, "rev-parse", "HEAD")
    git(repo, "switch", "-qc", "zqk/fix")
    tip = commit(repo, {"n.txt": "2"})
    git(repo, "switch", "-q", "main")
    make_run("fix", project=make_project(path=str(repo)), state="completed", base_commit=base, tip=tip)
    return repo


@pytest.fixture
def poll(monkeypatch):
    """Polls once, looks for merges wherever the poll asks, and returns how many projects that was."""
    watch = project_watch.ProjectWatch(WorkerProcess(slots=1))
    sent = []
    monkeypatch.setattr(project_watch, "send_task", lambda name, project_id, queue: sent.append(project_id))

    def poll():
        sent.clear()
        watch.poll()
        for project_id in sent:
            project_watch.notice_outside_merges(project_id)
        return len(sent)

    return poll


def test_a_merge_made_outside_is_noticed_with_no_help_from_goals(repo, poll):
    assert [poll(), poll()] == [1, 0]
    assert Run.objects.get().disposition == ""

    git(repo, "merge", "zqk/fix")

    assert poll() == 1
    assert Run.objects.get().disposition == "merged"


def test_a_move_of_a_runs_own_branch_is_looked_at_once_and_is_no_merge(repo, poll):
    poll()
    git(repo, "branch", "-f", "zqk/fix", "main")
    assert [poll(), poll()] == [1, 0]
    assert Run.objects.get().disposition == ""


def test_a_repository_that_has_gone_leaves_its_runs_as_they_were(repo, poll):
    poll()
    shutil.rmtree(repo)
    assert poll() == 1
    assert Run.objects.get().disposition == ""


def test_the_branches_of_a_project_in_a_subfolder_are_watched(repo, poll):
    (repo / "api").mkdir()
    Project.objects.update(path=str(repo / "api"))
    assert [poll(), poll()] == [1, 0]
    git(repo, "merge", "zqk/fix")
    assert poll() == 1


def test_a_persons_commit_starts_as_many_git_processes_however_many_runs_are_unmerged(
    repo, poll, monkeypatch
):
    started = []
    build = Git.command
    monkeypatch.setattr(Git, "command", lambda git, *args: started.append(args[0]) or build(git, *args))

    def cost_of_a_commit(text):
        commit(repo, {"n.txt": text})  # Every run has changed this file too.
        started.clear()
        assert poll() == 1
        return [name for name in started if name != "cat-file"]

    poll()
    with_one = cost_of_a_commit("mine")
    for name in "abc":
        base = git(repo, "rev-parse", "HEAD")
        git(repo, "switch", "-qc", f"zqk/{name}")
        tip = commit(repo, {"n.txt": name})
        git(repo, "switch", "-q", "main")
        make_run(name, project=Project.objects.get(), state="completed", base_commit=base, tip=tip)

    assert cost_of_a_commit("mine again") == with_one
    assert len(started) <= 6
    cost_of_a_commit("b")
    assert [run.change.name for run in Run.objects.filter(disposition="merged")] == ["b"]
