from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from supervision.models import Run, Worker
from supervision.runs import leases
from supervision.runs.capacity import ProjectCapacity
from supervision.runs.config import settings_of
from tests.support.merging import FILES, make_library, prepare, subjects
from tests.support.repos import commit, git, write_files
from tests.support.rows import make_attempt, make_project, make_run
from tests.support.zqk import acting


def test_four_run_at_once_and_one_that_waits_holds_no_place(db):
    project = make_project()
    stored = make_run(project=project, state="running", settings={"max_concurrent_runs": None})
    make_run(project=project, state="running", need=Run.Need.PERMISSION)
    make_run(project=project, state="waiting")
    make_run(project=project, state="paused", need=Run.Need.CHECKPOINT)

    assert settings_of(stored).max_concurrent_runs == 4
    assert ProjectCapacity().free_places(project.pk, None) == 3


def test_a_run_that_waited_for_a_quota_goes_before_those_queued_after_it(db):
    fields = {"host": settings.ZQK_HOST_ID, "settings": {"max_concurrent_runs": 1}}
    evening = timezone.now() - timedelta(hours=5)
    polling = make_run(state="waiting", due_at=evening, **fields)
    waited = make_run(state="waiting", due_at=timezone.now(), **fields)
    make_attempt(waited, outcome="pending")
    later = make_run(due_at=evening, **fields)

    assert list(leases.due_runs()) == [waited, later, polling]
    assert leases.claim(waited.pk, Worker(name="only"))

    urgent = make_run(due_at=timezone.now(), priority=Run.Priority.HIGH, **fields)
    assert list(leases.due_runs()) == [urgent, later, polling]


@pytest.mark.slow
def test_failed_gates_move_the_work_to_the_fallback(loop, tmp_path):
    repo = make_library(tmp_path)
    commit(repo, {"zqk.toml": "escalate_after = 2\n" + FILES["zqk.toml"]})
    strong = loop.actor("strong", apply="rm -r uses; echo two > app.txt; tick")
    cheap = prepare(loop, repo, "fix", "mkdir uses; touch uses/a", "touch uses/b", **acting("strong"))

    ran = loop.run(repo)

    assert (ran.code, len(cheap.prompts()), len(strong.prompts())) == (0, 2, 1)
    assert [each["rule"] for each in ran.json["decisions"]] == ["work-failed", "escalation"]
    harness = repo / "openspec/changes/fix/harness.json"
    asked = loop("harness", "explain", harness, "--stage", "apply", "--cause", "gate-failed", "--attempt", 2)
    assert ran.json["decisions"][1]["reason"].endswith(asked.out.splitlines()[1].partition("Move")[2])
    assert asked.out.startswith("move: strong")


@pytest.mark.parametrize("auto", ["proven", "never"])
@pytest.mark.slow
def test_only_under_auto_a_run_starts_from_what_has_landed_since_it_was_queued(loop, tmp_path, auto):
    repo = make_library(tmp_path)
    commit(repo, {"zqk.toml": FILES["zqk.toml"] + f'[merge]\nauto = "{auto}"\n'})
    prepare(loop, repo, "fix", "ls lib > seen.txt")
    run = loop.start(repo)
    git(repo, "mv", "lib/tax", "lib/landed")
    git(repo, "commit", "-m", "Land")

    assert loop.finish(run.pk).code == 0

    assert ("landed" in git(repo, "show", "zqk/fix:seen.txt")) == (auto == "proven")


@pytest.mark.slow
def test_a_list_in_order_lands_whole_and_is_not_made_again(loop, tmp_path):
    repo = make_library(tmp_path)
    commit(repo, {"zqk.toml": FILES["zqk.toml"] + '[merge]\nauto = "proven"\n[defaults]\nagent = "actor"\n'})
    loop.actor(apply="echo $ZQK_RUN_ID >> app.txt; tick")
    write_files(repo, {"TODO.md": "- Second by name\n- First by name\n"})
    loop("new", "--each", "TODO.md", cwd=repo)
    loop("run", "--all", "--in-order", "--detach", cwd=repo)
    loop.work_on(1)
    assert loop("merge", 1).code == 0

    assert loop.finish(2).code == loop("merge", 2).code == 0

    assert subjects(repo)[1:] == ["Second by name", "First by name"]
    assert (repo / "app.txt").read_text() == "one\n1\n2\n"
    assert loop("new", "--each", "TODO.md", cwd=repo).out.count("Already done") == 2
    assert not list(repo.glob("openspec/changes/archive/*-yours"))
