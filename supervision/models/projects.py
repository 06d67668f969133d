from pathlib import Path

from django.db import models


class Project(models.Model):
    """A git repository registered with ZQK."""

    name = models.TextField()
    path = models.TextField(unique=True)
    # This tells the repository from another once it has moved. It is blank in rows from 0.1.0.
    first_commit = models.TextField(blank=True)
    # The demo brings agents of its own, so that it can never start one of the user's.
    demo_agents_file = models.TextField(blank=True)
    # The recipe of each gate in today's zqk.toml, as ZQK last read it. `Run.verified` is held against them.
    gate_recipes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def root(self) -> Path:
        return Path(self.path)

    @property
    def is_demo(self) -> bool:
        return bool(self.demo_agents_file)


class Change(models.Model):
    """Ties a change's runs together. Its files in the repository are the truth."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    name = models.TextField()
    title = models.TextField(blank=True)
    landed_plan = models.TextField(blank=True)  # This is a hash of the plan whose work last landed.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_change_per_name")]

    def __str__(self) -> str:
        return self.name
