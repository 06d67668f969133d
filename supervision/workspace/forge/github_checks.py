"""GitHub's check runs, and the runs and jobs of Actions, which stand in where a token can't read those."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel

from supervision.engine.text import shorten
from supervision.workspace.forge.api import Api, Item
from supervision.workspace.forge.errors import ForgeRefused, NotFound
from supervision.workspace.forge.records import Check, CheckState
from supervision.workspace.forge.replies import Text

_MAX_SUMMARY_LENGTH = 20_000
_CONCLUSIONS: dict[str, CheckState] = {
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
    "failure": "failed",
    "timed_out": "failed",
    "startup_failure": "failed",
    "cancelled": "cancelled",
    "stale": "cancelled",
    "action_required": "needs-person",
}


class _Run(Item):
    name: Text = ""
    status: Text
    conclusion: Text
    html_url: Text = ""

    @property
    def state(self) -> CheckState:
        if self.status in ("waiting", "action_required"):  # A person must approve it.
            return "needs-person"
        return _CONCLUSIONS.get(self.conclusion, "pending") if self.status == "completed" else "pending"


class _App(Item):
    slug: str = ""


class _Output(BaseModel):
    title: Text = ""
    summary: Text = ""
    text: Text = ""


class _CheckRun(_Run):
    app: _App | None = None
    check_suite: Item | None = None
    output: _Output = _Output()

    @property
    def is_job(self) -> bool:
        return self.app is not None and self.app.slug == "github-actions"

    def record(self, commit: str) -> Check:
        parts = filter(None, [self.output.title, self.output.summary, self.output.text])
        summary = shorten("\n\n".join(parts), _MAX_SUMMARY_LENGTH)
        job = self.id if self.is_job else None
        return Check(self.id, self.name, commit, self.state, summary, self.html_url, job)


class _WorkflowRun(_Run):
    workflow_id: int
    check_suite_id: int | None = None


class _Job(_Run):
    run_id: int


class GitHubChecks:
    def __init__(self, api: Api, repo: str) -> None:
        self._api = api
        self._repo = repo

    def of(self, commit: str) -> list[Check]:
        # A refusal has no ETag and counts against the limit, so it is remembered for the hour.
        cache, key = self._api.transport.cache, self._api.transport.key(self._repo, "no check runs")
        hour = f"{datetime.now(UTC):%Y-%m-%d %H}"
        if cache.get(key) != hour:
            try:
                return self._from_check_runs(commit)
            except ForgeRefused as refusal:
                if refusal.status != 403:
                    raise
        checks = self._from_actions(commit)
        cache[key] = hour
        return checks

    def rerun(self, checks: Iterable[Check]) -> bool:
        jobs = [check.job for check in checks if check.job and check.state in ("failed", "cancelled")]
        runs = set()
        for job in jobs:
            with suppress(NotFound, ForgeRefused):
                runs.add(self._api.get(f"{self._repo}/actions/jobs/{job}", _Job).run_id)
        started = False
        for run in sorted(runs):
            with suppress(NotFound, ForgeRefused):  # It may still be running, or the token may only read.
                self._api.write("POST", f"{self._repo}/actions/runs/{run}/rerun-failed-jobs")
                started = True
        return started

    def _from_check_runs(self, commit: str) -> list[Check]:
        runs = self._api.all(f"{self._repo}/commits/{commit}/check-runs", _CheckRun, under="check_runs")
        names = [run.name for run in runs if run.is_job]
        # Two workflows may each have a job called "test", and one's pass must not hide the other's failure.
        workflows = self._workflows_by_suite(commit) if len(set(names)) < len(names) else {}
        latest = {}
        for run in sorted(runs, key=lambda run: run.id):
            workflow = workflows.get(run.check_suite.id) if run.check_suite else None
            latest[run.app.id if run.app else None, workflow, run.name] = run
        return [run.record(commit) for run in latest.values()]

    def _workflows_by_suite(self, commit: str) -> dict[int | None, int]:
        with suppress(ForgeRefused, NotFound):
            return {run.check_suite_id: run.workflow_id for run in self._workflow_runs(commit)}
        return {}

    def _workflow_runs(self, commit: str) -> list[_WorkflowRun]:
        query = {"head_sha": commit}
        return self._api.all(f"{self._repo}/actions/runs", _WorkflowRun, query, under="workflow_runs")

    def _from_actions(self, commit: str) -> list[Check]:
        latest = {run.workflow_id: run for run in sorted(self._workflow_runs(commit), key=lambda run: run.id)}
        checks = []
        for run in latest.values():
            jobs = self._api.all(f"{self._repo}/actions/runs/{run.id}/jobs", _Job, under="jobs")
            checks += [Check(job.id, job.name, commit, job.state, "", job.html_url, job.id) for job in jobs]
            # Its later jobs may not exist yet, and a workflow with a fault has none.
            if run.state != "passed" and all(job.state != run.state for job in jobs):
                checks.append(Check(run.id, run.name, commit, run.state, "", run.html_url))
        return checks
