from django.db import models
from django.utils import timezone

from supervision.models.attempts import Attempt
from supervision.models.runs import Run


class Event(models.Model):
    """A piece of a run's log. They are numbered from 1 with no gaps, so a reader resumes from a cursor."""

    class Kind(models.TextChoices):
        """The supervisor's own kinds. An agent's output has those of `engine.transcript.EntryKind`."""

        PROGRESS = "progress"
        WARNING = "warning"
        STAGE_STARTED = "stageStarted"
        STAGE_COMPLETED = "stageCompleted"
        NEEDS_PERSON = "needsPerson"
        COMPLETED = "completed"
        FAILED = "failed"
        CANCELLED = "cancelled"
        AUDIT = "audit"
        COMMAND_OUTPUT = "command-output"  # of a gate or of setup

    # The unique constraint below is the index for reading by run.
    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False)
    seq = models.BigIntegerField()
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="events", db_index=False)
    kind = models.TextField()
    text = models.TextField()  # output comes many lines to a row
    data = models.JSONField(null=True)
    is_output = models.BooleanField(default=False)  # another program's words, which retention may remove
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "seq"], name="one_event_per_number")]
        indexes = [
            models.Index(fields=["attempt", "seq"], name="events_by_attempt"),
            models.Index(fields=["run", "seq"], condition=models.Q(is_output=False), name="story_of_a_run"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.seq}"
