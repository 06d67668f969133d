"""What goes back to an agent in its next prompt."""

from django.db import models
from django.utils import timezone

from supervision.models.attempts import Attempt
from supervision.models.projects import Change
from supervision.models.runs import Run


class Hypothesis(models.Model):
    """An approach that was tried on a change, and the reason it failed."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="hypotheses")
    fingerprint = models.TextField()
    invalidated_approach = models.TextField()
    failure_reason = models.TextField()
    author = models.TextField()  # the agent that tried it, or the person who wrote it
    attempt = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="hypotheses")
    struck = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "hypotheses"
        constraints = [models.UniqueConstraint(fields=["change", "fingerprint"], name="one_per_approach")]

    def __str__(self) -> str:
        return self.invalidated_approach


class Comment(models.Model):
    """A person's remark on a line of a run's diff."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="comments")
    author = models.TextField()
    file = models.TextField()
    line = models.PositiveIntegerField()
    on_removed_line = models.BooleanField(default=False)  # then `line` counts in the old file
    code = models.TextField(blank=True)
    remark = models.TextField()
    sent_with = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="comments")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
