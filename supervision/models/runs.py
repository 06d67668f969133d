import secrets
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from supervision.models.forge import Issue
from supervision.models.projects import Change, Project


class RunState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # for a time, or for another run
    PAUSED = "paused"  # for a person
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"


LIVE_STATES = (RunState.QUEUED, RunState.RUNNING, RunState.WAITING, RunState.PAUSED)


def new_uid() -> str:
    return secrets.token_hex(12)


class Run(models.Model):
    """One pass of a change through its stages, in a worktree and on a branch of its own."""

    State = RunState

    class Need(models.TextChoices):
        """What a person is asked for. Only a permission is asked while the run is still running."""

        CHECKPOINT = "checkpoint", "Approve the next stage"
        PERMISSION = "permission", "Answer the agent's request"
        QUESTION = "question", "The agent has a question"
        HUMAN_TASKS = "human-tasks", "Do the human-only tasks"
        NO_CHANGE = "no-change", "The agent changed no code"
        TAKEN_OVER = "taken-over", "Taken over by a person"
        HELD = "held", "The run before it did not pass"
        CONFLICT = "conflict", "Pick a side in a conflict"
        LARGE_FILES = "large-files", "The work holds large files"
        SUSPECT = "suspect", "The gates pass, but not with the original tests"
        SET_UP = "set-up", "The tests can't run on a clean checkout"
        RED_BASE = "red-base", "What still fails was failing before this run"
        CI_FILES = "ci-files", "The work changes what CI runs"

    class Order(models.TextChoices):
        """What a person has told the run's worker to do."""

        CANCEL = "cancel"
        TAKE_OVER = "take-over"

    class Disposition(models.TextChoices):
        MERGED = "merged"
        DISCARDED = "discarded"

    class Priority(models.IntegerChoices):
        LOW = 0
        MEDIUM = 1
        HIGH = 2
        CRITICAL = 3

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    change = models.ForeignKey(Change, models.CASCADE, related_name="runs")
    idempotency_key = models.TextField(null=True, unique=True)  # noqa: DJ001 (only NULL may repeat)
    started_by = models.TextField()
    priority = models.SmallIntegerField(choices=Priority, default=Priority.MEDIUM)
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")

    state = models.TextField(choices=RunState, default=RunState.QUEUED)
    state_since = models.DateTimeField(default=timezone.now)
    reason = models.TextField(blank=True)  # why it is in that state, in words
    need = models.TextField(choices=Need, blank=True)
    order = models.TextField(choices=Order, blank=True)
    ordered_by = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True)
    disposition = models.TextField(choices=Disposition, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    # Read from the user's checkout, so that an agent can't widen its own authority.
    harness = models.JSONField()
    settings = models.JSONField()

    # The lease. Each claim raises the token, and every write by a worker checks it.
    worker = models.TextField(blank=True)
    token = models.BigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    host = models.TextField(blank=True)

    # This keys the run's hidden refs. It is blank until those of a run stored by 0.1.0 have been found.
    uid = models.TextField(default=new_uid, blank=True)
    base_commit = models.TextField()  # The run's own work is what has changed since this commit.
    base_branch = models.TextField(blank=True)  # where a merge goes
    branch = models.TextField(blank=True)
    tip = models.TextField(blank=True)  # the branch's commit, as ZQK last saw it
    hand_commits = models.JSONField(default=list)  # those that people put on the branch
    worktree = models.TextField(blank=True)  # blank until it is ready, and once it is removed
    start_tree = models.TextField(blank=True)  # the base, with the change's files copied in
    tree = models.TextField(blank=True)  # the work so far
    restore_to = models.TextField(blank=True)  # a tree to put back before anything else is done
    needs_tidying = models.BooleanField(default=False)
    conflicts = models.JSONField(default=dict)  # those of an update that is not committed yet
    kept_sides = models.JSONField(default=dict)  # by path, "run" or "target", for the worker to apply
    large_files = models.JSONField(default=dict)  # by path, whether a person has accepted it
    # By path, the CI files that a push last waited on and those that a person accepted, with their contents.
    held_ci_files = models.JSONField(default=dict)
    accepted_ci_files = models.JSONField(default=dict)
    waits_for_gates = models.BooleanField(default=False)  # another run has the project's gate lock

    human_tasks = models.JSONField(default=list)  # the open ones, by their text
    ticked_tasks = models.JSONField(default=list)  # by a person, for the worker to write down
    awaited = models.JSONField(default=dict)  # await-change steps: when each began, or None once it is over
    warnings = models.JSONField(default=list)
    assumptions = models.JSONField(default=list)  # what its agents said that they assumed
    urgent_message = models.BigIntegerField(default=0)  # the id of the latest message that can't wait
    # The last tree of the run that passed in the clean checkout, and the recipes of the gates that it passed.
    passed_tree = models.TextField(blank=True)
    passed_recipes = models.JSONField(null=True, default=list)  # None where 0.1.0 verified it
    proof = models.JSONField(null=True)  # the latest, which `current_proof` gives only while it holds
    proof_key = models.TextField(blank=True)  # names all that the proof depends on
    proved_work = models.TextField(blank=True)  # the `work` that it was last found to hold for
    proof_acceptance = models.JSONField(default=dict)  # of suspect work: `by` whom, its `key` and `reasons`
    review = models.TextField(blank=True)  # the verifier's latest verdict
    review_findings = models.TextField(blank=True)
    reviewed_tree = models.TextField(blank=True)
    waived = models.JSONField(default=list)  # the needs `set-up` and `red-base`, once a person has approved
    rescued = models.BooleanField(default=False)  # the supervisor repeated or moved a stage
    pull_request = models.TextField(blank=True)
    # An issue's run starts from the forge's default branch, and lands only through its pull request.
    issue = models.ForeignKey(Issue, models.SET_NULL, null=True, related_name="runs")

    # Copies of the latest facts, so that a list of runs is one query.
    stage = models.TextField(blank=True)
    agent = models.TextField(blank=True)
    attempt_number = models.PositiveIntegerField(default=0)
    cost_usd = models.FloatField(null=True)
    tokens = models.BigIntegerField(null=True)
    notional_usd = models.FloatField(default=0)  # A subscription covers this part of the cost.
    cost_is_estimate = models.BooleanField(default=False)
    tokens_are_estimate = models.BooleanField(default=False)
    has_unknown_cost = models.BooleanField(default=False)
    merge_state = models.TextField(blank=True)  # This is the state of its latest entry in a merge queue.
    issue_url = models.TextField(blank=True)
    forge_status = models.TextField(
        blank=True
    )  # This says how its pull request stands, or what it waits for.
    last_question = models.TextField(blank=True)
    last_line = models.TextField(blank=True)
    last_event_at = models.DateTimeField(default=timezone.now)
    last_seq = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["change"], condition=Q(state__in=LIVE_STATES), name="one_live_run_per_change"
            )
        ]
        indexes = [
            models.Index(fields=["state", "-state_since"], name="runs_by_state"),
            models.Index(fields=["project", "state", "-state_since"], name="runs_by_project"),
            models.Index(fields=["disposition", "state", "-state_since"], name="runs_by_disposition"),
            models.Index(fields=["host"], condition=Q(needs_tidying=True), name="runs_to_tidy"),
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE_STATES

    @property
    def open_question(self) -> str | None:
        return self.last_question if self.need == self.Need.QUESTION else None

    @property
    def unmarked_conflicts(self) -> list[str]:
        """These are the files for which a person has yet to pick a side."""
        return sorted(set(self.conflicts.get("unmarked", {}).values()))

    @property
    def verified(self) -> bool:
        """Says whether the run's work, as it is now, has passed today's gates in the clean checkout."""
        if not self.passed_tree or self.passed_tree != self.tree:
            return False
        if self.passed_recipes is None or self.disposition:
            return True
        todays = self.project.gate_recipes
        return bool(todays) and set(todays) <= set(self.passed_recipes)

    @property
    def work(self) -> str:
        """This names the run's work as it is now. A commit, an edit or an update changes it."""
        return f"{self.base_commit}..{self.tree}"

    @property
    def current_proof(self) -> dict[str, Any] | None:
        return self.proof if self.proved_work == self.work else None

    @property
    def proof_accepted_by(self) -> str:
        if self.current_proof and self.proof_acceptance.get("key") == self.proof_key:
            return self.proof_acceptance["by"]
        return ""

    @property
    def is_reviewed(self) -> bool:
        """Says whether `review` and its findings are of the work as it is now."""
        return bool(self.tree) and self.reviewed_tree == self.tree

    @property
    def current_review(self) -> str | None:
        return self.review if self.review and self.is_reviewed else None

    @property
    def current_findings(self) -> str | None:
        return self.review_findings if self.review_findings and self.is_reviewed else None

    @property
    def status(self) -> str:
        """The state as people read it."""
        if self.need:
            return "needs you"
        if self.state == RunState.RUNNING and self.waits_for_gates:
            return "waiting for the gates"
        if self.state == RunState.COMPLETED and not self.verified and not self.disposition:
            return "completed, unverified"
        return self.disposition or self.state


class RunDiff(models.Model):
    """The run's own work, kept so that pages need no git. Once it completes, this is what would land."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="diff")
    base = models.TextField(blank=True)
    tree = models.TextField(blank=True)
    patch = models.TextField()

    def __str__(self) -> str:
        return f"diff of run {self.pk}"
