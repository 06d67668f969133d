from dataclasses import replace

from django.db import models
from django.db.models import Q
from django.utils import timezone

from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.transcript import Usage
from supervision.models.runs import Run
from supervision.models.spending import Metered


class Stage(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        PASSED = "passed"
        FAILED = "failed"
        SKIPPED = "skipped"

    run = models.ForeignKey(Run, models.CASCADE, related_name="stages")
    name = models.TextField()
    position = models.PositiveSmallIntegerField()
    state = models.TextField(choices=State, default=State.PENDING)
    moved_to = models.TextField(blank=True)  # the agent that replaces the harness's for this run
    granted_attempts = models.PositiveIntegerField(default=0)  # by a person, beyond the harness's
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_stage_per_name")]

    def __str__(self) -> str:
        return self.name


class AttemptOutcome(models.TextChoices):
    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    ASKED = "asked"  # Its turn ended in a question, so its work was not judged.


OPEN_OUTCOMES = (AttemptOutcome.PENDING, AttemptOutcome.RUNNING)


class Attempt(Metered):
    """One agent working once on one stage."""

    Outcome = AttemptOutcome

    class Purpose(models.TextChoices):
        WORK = "work"
        REVISE = "revise", "Revise the plan after its review"
        UPDATE = "update", "Update from the base"  # an agent starts only if there are conflicts
        CHECK = "check", "Gates only"  # no agent starts

    run = models.ForeignKey(Run, models.CASCADE, related_name="attempts")
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="attempts")
    number = models.PositiveIntegerField()
    counted = models.BooleanField(default=True)  # toward maxStageAttempts
    purpose = models.TextField(choices=Purpose, default=Purpose.WORK)
    agent = models.TextField()
    options = models.JSONField(default=dict)  # the rest of its harness entry
    delegate = models.TextField(blank=True)  # whose delegated tasks it does; blank for the stage's own

    reason = models.TextField(blank=True)  # why the stage is attempted again
    note = models.TextField(blank=True)  # from a person or the review, for the prompt
    keeps_note = models.BooleanField(default=False)  # the note is a reviewer's, so it outlasts a Retry
    conflicts = models.JSONField(default=list)
    resume_session = models.TextField(blank=True)
    compact_prompt = models.BooleanField(default=False)
    rolled_back_to = models.PositiveIntegerField(null=True)  # the attempt whose tree it starts from
    uses_agent = models.BooleanField(default=False)  # false where only ZQK's own checks run
    prompt = models.TextField(blank=True)

    outcome = models.TextField(choices=AttemptOutcome, default=AttemptOutcome.PENDING)
    agent_finished = models.BooleanField(default=False)  # only the judging of its work is left
    released = models.BooleanField(default=False)  # its worker was shut down, and did not die
    cause = models.TextField(blank=True)
    evidence = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    exit_code = models.IntegerField(null=True)
    session_id = models.TextField(blank=True)
    last_words = models.TextField(blank=True)
    assumptions = models.JSONField(default=list)
    denied = models.JSONField(default=list)
    sandbox = models.TextField(default="off")  # the tier that held it
    refused_hosts = models.JSONField(default=list)  # to its agent and its gates
    restored_files = models.JSONField(default=list)  # protected ones that it had edited
    left_out = models.JSONField(default=list)  # files that the worktree had, and the clean checkout lacked
    open_tasks = models.JSONField(default=list)  # and failed checks, for which verify sent the work back
    proof = models.JSONField(null=True)  # what proof found on its tree, if it got that far

    tree_before = models.TextField(blank=True)
    tree = models.TextField(blank=True)
    code_id = models.TextField(blank=True)  # the same for trees that differ only under openspec/
    diff = models.TextField(blank=True)

    waits_for_budget = models.BooleanField(default=False)  # It is in line under a daily ceiling.
    other_costs = models.JSONField(default=dict)
    active_seconds = models.FloatField(default=0)
    started_at = models.DateTimeField(null=True, db_index=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["stage", "number"], name="one_attempt_per_number"),
            models.UniqueConstraint(
                fields=["run"], condition=Q(outcome__in=OPEN_OUTCOMES), name="one_open_attempt_per_run"
            ),
        ]
        indexes = [models.Index(fields=["agent", "-started_at"], name="attempts_by_agent")]

    def __str__(self) -> str:
        return f"attempt {self.number} by {self.agent}"

    @classmethod
    def with_running_agent(cls) -> "models.QuerySet[Attempt]":
        working = cls.objects.filter(outcome=AttemptOutcome.RUNNING, uses_agent=True, agent_finished=False)
        return working.filter(run__state=Run.State.RUNNING)

    @classmethod
    def count_running(cls, agent: str) -> int:
        """How many of that agent's programs are running now."""
        return cls.with_running_agent().filter(agent=agent).count()

    @property
    def entry(self) -> AgentEntry:
        return AgentEntry(self.agent, **self.options)

    @property
    def writes(self) -> bool:
        """Says whether its agent is to write the plan or the code, and not only to judge it."""
        return self.stage.name in (StageName.PROPOSE, StageName.APPLY) or self.purpose == self.Purpose.REVISE

    @property
    def usage(self) -> Usage:
        return replace(super().usage, other_costs=self.other_costs)

    @property
    def holder(self) -> str:
        """This names the attempt in a ledger. A run has one open attempt at most."""
        return f"run {self.run_id}"


class Decision(models.Model):
    """What the supervisor did about a failure, and why."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="decisions")
    stage = models.ForeignKey(Stage, models.CASCADE, related_name="decisions")
    # None where an agent known to be down was skipped without being started.
    attempt = models.OneToOneField(Attempt, models.CASCADE, null=True, related_name="decision")
    action = models.TextField()
    cause = models.TextField()
    evidence = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    from_agent = models.TextField()
    to_agent = models.TextField(blank=True)
    reason = models.TextField()
    explanation = models.JSONField()  # as `zqk harness explain --json` prints it
    due_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.reason


class PermissionRequest(models.Model):
    """Something that an agent asked to do."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="permission_requests")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="permission_requests")
    title = models.TextField()
    detail = models.TextField(blank=True)
    granted = models.BooleanField(null=True)  # None until it is answered
    asked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title
