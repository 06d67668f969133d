from typing import Any

from django.db import models

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.records import from_plain
from supervision.models.attempts import Attempt
from supervision.models.projects import Project


def as_anchors(stored: list[dict[str, Any]]) -> tuple[Anchor, ...]:
    return from_plain(tuple[Anchor, ...], stored)


class GateResult(models.Model):
    """One run of a gate's command: in a run's worktree, or on some code in the clean checkout."""

    class Kind(models.TextChoices):
        NARROWED = "narrowed", "Only what failed last time"
        FULL = "full", "The full gate"
        RERUN = "rerun", "New failures, run again"

    # There is no attempt for the gates of a base, or of the merge queue.
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="gate_results")
    name = models.TextField()
    kind = models.TextField(choices=Kind)
    command = models.TextField()
    exit_code = models.IntegerField(null=True)
    timed_out = models.BooleanField(default=False)
    seconds = models.FloatField()
    passed = models.BooleanField()
    decisive = models.BooleanField(default=False)  # the gate's last word on this attempt
    tests_ran = models.IntegerField(null=True)
    narrow = models.TextField(blank=True)
    complete = models.BooleanField(default=True)  # false where more may be wrong than the anchors show

    # Only a result from the clean checkout has these. It belongs to that code, in whichever run it turns up.
    project = models.ForeignKey(
        Project, models.CASCADE, null=True, related_name="gate_results", db_index=False
    )
    code_id = models.TextField(blank=True)
    plans_id = models.TextField(blank=True)  # blank where the gate didn't read openspec/
    recipe = models.TextField(blank=True)
    record = models.JSONField(null=True)  # which tests ran, and how each ended

    # Each of these is a list of anchors, as `zqk anchor --json` prints them.
    anchors = models.JSONField(default=list)  # the failures that count, root fault first
    excused = models.JSONField(default=list)  # they failed on the base too, and the gate allows that
    flaky = models.JSONField(default=list)
    # Each of these holds such lists under fixed, still_failing and new.
    delta = models.JSONField(default=dict)  # against the last attempt, or the base for the first
    base_delta = models.JSONField(default=dict)

    refusal = models.TextField(blank=True)  # what the sandbox refused, and the fix, where it failed for that
    refused_hosts = models.JSONField(default=list)
    log_tail = models.TextField(blank=True)
    compressed_log = models.BinaryField(default=b"")

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["project", "code_id"], name="gate_results_by_code")]

    def __str__(self) -> str:
        return f"{self.name} ({self.kind})"

    @property
    def changes(self) -> Delta:
        return from_plain(Delta, self.delta)

    @property
    def is_clean(self) -> bool:
        return bool(self.recipe)

    @property
    def failures(self) -> tuple[Anchor, ...]:
        """These are all that failed, whether excused or not."""
        return as_anchors([*self.anchors, *self.excused])
