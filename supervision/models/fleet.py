"""The agents and workers that all runs share."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone


class AgentHealth(models.Model):
    """What the latest runs learned of an agent, so that the others needn't find out by failing."""

    agent = models.TextField(primary_key=True)
    cause = models.TextField(blank=True)  # of its last failure
    evidence = models.TextField(blank=True)
    fix = models.TextField(blank=True)
    failed_at = models.DateTimeField(null=True)
    back_at = models.DateTimeField(null=True)
    succeeded_at = models.DateTimeField(null=True)
    probe = models.JSONField(null=True)  # installed, version and billing, as last checked
    probed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.agent

    @property
    def is_down(self) -> bool:
        return self.back_at is not None and self.back_at > timezone.now()


class Worker(models.Model):
    """A worker process, for as long as it reports in."""

    name = models.TextField(primary_key=True)
    host = models.TextField()
    hostname = models.TextField()
    pid = models.IntegerField()
    slots = models.PositiveIntegerField()
    only_runs = models.JSONField(default=list)  # set where `zqk run` started it for its own runs
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def reads_broker(self) -> bool:
        return not self.only_runs

    @property
    def is_reporting(self) -> bool:
        return timezone.now() - self.seen_at < timedelta(seconds=settings.ZQK_LEASE_SECONDS)
