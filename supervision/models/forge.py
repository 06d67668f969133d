"""Issues taken from a forge, their pull requests, and the polling that follows both."""

from django.db import models
from django.utils import timezone

from supervision.models.leased import Leased
from supervision.models.projects import Project


class ForgeWatch(Leased):
    """When a project's forge is next read. Whoever has the lease reads it, and everyone else reads rows."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="forge_watch")
    settings = models.TextField(blank=True)  # [forge] as last seen, so that a change is acted on at once
    due_at = models.DateTimeField(default=timezone.now)
    problem = models.TextField(blank=True)  # what the last poll could not read or do

    def __str__(self) -> str:
        return f"forge of project {self.project_id}"


class Issue(models.Model):
    """An issue that was labelled, or taken by hand."""

    class State(models.TextChoices):
        WRITTEN = "written"  # It was taken by hand, and a person starts its run.
        WAITING = "waiting"  # Its text is frozen, and its run can't start yet.
        STARTED = "started"
        REFUSED = "refused"
        STOPPED = "stopped"  # It was closed, or lost its label.

    project = models.ForeignKey(Project, models.CASCADE, related_name="issues")
    forge = models.TextField()  # This is the forge's address.
    repository = models.TextField()
    remote_id = models.BigIntegerField()  # Unlike the number, it outlasts a new name for the repository.
    number = models.BigIntegerField()
    url = models.TextField()

    state = models.TextField(choices=State)
    reason = models.TextField(blank=True)  # why it is in that state, in words
    is_settled = models.BooleanField(default=False)  # Nothing is left to follow, until a new label.

    label = models.TextField(blank=True)  # It is blank where the issue was taken by hand.
    labelling = models.TextField(blank=True)  # the id of the last labelling that was dealt with
    labelled_by = models.TextField(blank=True)
    # The forge's time of its last update, and how many polls have looked at the labelling since.
    updated = models.TextField(blank=True)
    looks = models.PositiveSmallIntegerField(default=0)

    # These are frozen when a writer labels it.
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    left_out = models.JSONField(default=list)  # a sentence on each comment that no agent gets
    change = models.TextField(blank=True)

    comment_id = models.BigIntegerField(null=True)  # of the status comment
    comment_text = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["forge", "remote_id"], name="one_row_per_issue")]

    def __str__(self) -> str:
        return f"issue {self.number}"

    @property
    def words(self) -> str:
        return f"{self.title}\n\n{self.text}".strip()


class PullRequest(models.Model):
    """An issue's run on the forge, from its first try at pushing. It changes while its run is locked."""

    class State(models.TextChoices):
        UNOPENED = "unopened"
        OPEN = "open"
        MERGED = "merged"
        CLOSED = "closed"

    run = models.OneToOneField("supervision.Run", models.CASCADE, related_name="pull")
    state = models.TextField(choices=State, default=State.UNOPENED)
    number = models.BigIntegerField(null=True)

    head = models.TextField(blank=True)  # the forge's last commit that the run has pushed or adopted
    head_since = models.DateTimeField(null=True)
    head_is_by_hand = models.BooleanField(default=False)
    proved_head = models.TextField(blank=True)  # the last that was given the proof's status
    woken_for = models.TextField(blank=True)  # a person's commit that the run was queued to adopt

    rounds = models.PositiveIntegerField(default=0)
    is_out_of_rounds = models.BooleanField(default=False)  # Something is left to fix, and no round for it.
    answered_rounds = models.PositiveIntegerField(default=0)  # those whose work has reached the forge
    # By its key, each comment or failure that went to an agent: a hash of its text, and the round.
    handled = models.JSONField(default=dict)
    gathered = models.TextField(blank=True)  # a hash of all that waits for the next round
    quiet_since = models.DateTimeField(null=True)
    rerun_checks = models.JSONField(default=list)  # the names of those on the head that were run again
    known_checks = models.JSONField(default=list)  # the names that any of its heads has reported
    left_out = models.JSONField(default=list)  # a sentence on each comment or review that counts for nothing
    merge_asked = models.BooleanField(default=False)  # The forge was asked to merge this head.

    def __str__(self) -> str:
        return f"pull request {self.number}"

    @property
    def has_ended(self) -> bool:
        return self.state in (self.State.MERGED, self.State.CLOSED)
