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
    """One running of a gate's command on an attempt's tree."""

    class Kind(models.TextChoices):
        NARROWED = "narrowed", "Only what failed last time"
        FULL = "full", "The full gate"
        RERUN = "rerun", "New failures, run again"

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="gate_results")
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

    # Each of these is a list of anchors, as `zqk anchor --json` prints them.
    anchors = models.JSONField(default=list)  # the failures that count, root fault first
    excused = models.JSONField(default=list)  # they failed on the base too, and the gate allows that
    flaky = models.JSONField(default=list)
    # Each of these holds such lists under fixed, still_failing and new.
    delta = models.JSONField(default=dict)  # against the last attempt, or the base for the first
    base_delta = models.JSONField(default=dict)

    log_tail = models.TextField(blank=True)
    compressed_log = models.BinaryField(default=b"")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.name} ({self.kind})"

    @property
    def changes(self) -> Delta:
        return from_plain(Delta, self.delta)


class Baseline(models.Model):
    """How a gate fares on a commit before any change: run once, and shared by every run from there."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="baselines")
    commit = models.TextField()
    recipe = models.TextField()  # a hash of the gate's command and of how the worktree is set up
    passed = models.BooleanField()
    anchors = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "commit", "recipe"], name="one_baseline")]

    def __str__(self) -> str:
        return f"baseline of {self.commit[:10]}"
