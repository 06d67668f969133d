"""Running totals for Insights, so that its cost doesn't grow with history. All can be derived again."""

from django.db import models

from supervision.models import Project, Run


class DayTally(models.Model):
    """The sum of the tallies of a project's runs that started on one day."""

    day = models.DateField()
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    counts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "project"], name="one_tally_per_day")]

    def __str__(self) -> str:
        return f"tally of {self.day}"


class RunTally(models.Model):
    """What a run last added to its day, kept so that it can be taken out again when the run changes."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    day = models.DateField()
    counts = models.JSONField(default=dict)
    rescued = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["day", "run"], condition=models.Q(rescued=True), name="rescued_runs")]

    def __str__(self) -> str:
        return f"tally of run {self.pk}"


class TallyCursor(models.Model):
    """The one row that says how far along the audit trail the tallies have got."""

    seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"tallied to entry {self.seq}"
