"""Running totals keep the cost of Insights from growing with history. All can be derived again."""

from django.db import models

from supervision.models import Project, Run


class DayTally(models.Model):
    """A day's tally sums those of a project's runs that started on that day."""

    day = models.DateField()
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    counts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "project"], name="one_tally_per_day")]

    def __str__(self) -> str:
        return f"tally of {self.day}"


class RunTally(models.Model):
    """A run's tally is what it last added to its day, kept to be taken out when the run changes."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    day = models.DateField()
    counts = models.JSONField(default=dict)
    rescued = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["day", "run"], condition=models.Q(rescued=True), name="rescued_runs")]

    def __str__(self) -> str:
        return f"tally of run {self.pk}"


class TallyCursor(models.Model):
    """This one row says how far along the audit trail the tallies have got."""

    seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"tallied to entry {self.seq}"
