"""Goals, their history, the tasks raised for them, and what was learned."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from supervision.engine import settings
from supervision.engine.goals.priority import gap_of
from supervision.engine.records import from_plain
from supervision.models.projects import Project
from supervision.models.runs import Run
from supervision.models.spending import RESERVED, Metered


class Goal(models.Model):
    """Where a goal stands. zqk.toml is the truth of what it is; `definition` is a copy, for pages."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="goals")
    name = models.TextField()
    definition = models.JSONField()
    is_declared = models.BooleanField(default=True)  # one that leaves zqk.toml keeps its history
    due_at = models.DateTimeField(default=timezone.now)

    value = models.FloatField(null=True)  # the last that could be read
    first_value = models.FloatField(null=True)  # the first that wasn't 0
    first_checked_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)
    merges_seen = models.PositiveIntegerField(default=0)  # the project's merged runs, when last looked at

    # The validator's last word.
    action = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    audited = models.TextField(blank=True)  # the occasion that the audit trail last heard of

    cooling_since = models.DateTimeField(null=True)
    is_escalated = models.BooleanField(default=False)
    forgiven_up_to = models.BigIntegerField(default=0)  # tasks up to this one count toward no escalation

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_goal_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def spec(self) -> settings.Goal:
        return from_plain(settings.Goal, self.definition)

    @property
    def gap(self) -> float | None:
        return None if self.value is None else gap_of(self.spec, self.value, self.first_value)

    @property
    def open_task(self) -> "CorrectiveTask | None":
        return self.tasks.filter(state__in=OPEN_TASK_STATES).first()


class Measurement(models.Model):
    """A value or an error, never both."""

    goal = models.ForeignKey(Goal, models.CASCADE, related_name="measurements")
    at = models.DateTimeField()
    value = models.FloatField(null=True)
    error = models.TextField(blank=True)
    commit = models.TextField(blank=True)
    sent_by = models.TextField(blank=True)  # who gave it, for a goal with no command
    is_change = models.BooleanField()  # it differs from the one before: a chart needs no others

    class Meta:
        indexes = [models.Index(fields=["goal", "at"], condition=Q(is_change=True), name="goal_changes")]

    def __str__(self) -> str:
        return self.error or str(self.value)


class TaskState(models.TextChoices):
    DRAFTING = "drafting"  # claimed, and its change is not written yet
    OPEN = "open"  # until its work is merged or discarded, whatever becomes of its runs meanwhile
    MERGED = "merged"
    DONE = "done"  # on a person's word
    DISCARDED = "discarded"
    WITHDRAWN = "withdrawn"


OPEN_TASK_STATES = (TaskState.DRAFTING, TaskState.OPEN)


class CorrectiveTask(models.Model):
    """One change that was raised to close a goal's gap."""

    State = TaskState

    goal = models.ForeignKey(Goal, models.CASCADE, related_name="tasks")
    state = models.TextField(choices=TaskState, default=TaskState.DRAFTING)
    change = models.TextField(blank=True)
    raised_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    value_before = models.FloatField()
    value_after = models.FloatField(null=True)
    priority = models.SmallIntegerField(choices=Run.Priority)
    rule_priority = models.SmallIntegerField(choices=Run.Priority)  # the highest that the rule has given

    # The validator that is drafting it. Every write of the draft checks the token.
    claim_token = models.TextField(blank=True)
    claim_host = models.TextField(blank=True)
    claimed_until = models.DateTimeField(null=True)

    name = models.TextField(blank=True)
    description = models.TextField(blank=True)
    root_cause = models.TextField(blank=True)
    proposal = models.TextField(blank=True)
    role = models.TextField(blank=True)
    person = models.TextField(blank=True)  # set where the role is not an agent's
    model = models.TextField(blank=True)  # that wrote it; blank where the rule did
    why_no_model = models.TextField(blank=True)
    files_digest = models.TextField(blank=True)  # of its folder as written, to tell that no one has edited it
    start_problem = models.TextField(blank=True)  # why auto_start could not start it

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["goal"], condition=Q(state__in=OPEN_TASK_STATES), name="one_open_task_per_goal"
            )
        ]

    def __str__(self) -> str:
        return self.change

    @property
    def written_by(self) -> str:
        """Empty while it is still being worded."""
        return "model" if self.model else "rule" if self.name else ""

    @property
    def runs(self) -> models.QuerySet[Run]:
        return Run.objects.filter(project_id=self.goal.project_id, change__name=self.change).order_by("pk")


class Lesson(models.Model):
    """A person's note, or what a corrective task did to the number. Hypotheses are lessons as they are."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="lessons")
    goal = models.ForeignKey(Goal, models.SET_NULL, null=True, related_name="lessons")
    task = models.OneToOneField(CorrectiveTask, models.CASCADE, null=True, related_name="lesson")
    text = models.TextField()
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.text


class AnalysisUsage(Metered):
    """What one question to the analysis model used. It counts toward the project's daily budget."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analysis_usage")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    agent = models.TextField(blank=True)  # It is the model's name where an endpoint was asked.
    has_finished = models.BooleanField(default=False)
    held_until = models.DateTimeField(null=True)  # The reservation lapses then, unless it is renewed.

    class Meta:
        indexes = [
            models.Index(fields=["held_until"], condition=Q(cost_report=RESERVED), name="open_analyses")
        ]

    def __str__(self) -> str:
        return f"analysis at {self.at}"

    @property
    def holder(self) -> str:
        return f"analysis {self.pk} of the goals"
