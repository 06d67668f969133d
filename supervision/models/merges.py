"""The merge queues, and the runs that wait in them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from supervision.models.leased import Leased
from supervision.models.projects import Project
from supervision.models.runs import Run


class MergeQueue(Leased):
    """There is one queue for each repository and target branch. Whoever has its lease works it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="merge_queues")
    target = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "target"], name="one_queue_per_target")]

    def __str__(self) -> str:
        return f"merge queue of {self.target}"


class EntryState(models.TextChoices):
    QUEUED = "queued"
    TESTING = "testing"  # Its result on the target is being built, gated and committed.
    LANDING = "landing"  # Its commit is recorded, and the target may already have moved to it.
    WAITING = "waiting"  # The user's checkout is in the way.
    LANDED = "landed"
    TAKEN_OUT = "taken-out"


OPEN_STATES = (EntryState.QUEUED, EntryState.TESTING, EntryState.LANDING, EntryState.WAITING)


class MergeEntry(models.Model):
    """One request to land one commit of a run. It changes only while its run is locked."""

    State = EntryState

    class Problem(models.TextChoices):
        """Why an entry waits, or was taken out."""

        CHECKOUT = "checkout", "Your checkout is in the way"
        CONFLICT = "conflict", "It conflicts with the target"
        UNMARKED_CONFLICT = "unmarked-conflict", "A conflict needs you to pick a side"
        RED_GATES = "red-gates", "The gates fail on the merged result"
        RED_TARGET = "red-target", "The target fails its gates by itself"
        EARLIER_RUN = "earlier-run", "The run before it has not landed"
        ALREADY_LANDED = "already-landed", "Another run of the change has landed"
        TARGET_GONE = "target-gone", "The target is gone"
        HOOK = "hook", "A commit hook failed"
        SIGNING = "signing", "The commit could not be signed"
        NEW_COMMIT = "new-commit", "The branch has a new commit"
        WITHDRAWN = "withdrawn", "A person took it out"
        ERROR = "error", "Something else went wrong"

    queue = models.ForeignKey(MergeQueue, models.CASCADE, related_name="entries")
    run = models.ForeignKey(Run, models.CASCADE, related_name="merge_entries")
    queued_by = models.TextField()
    queued_at = models.DateTimeField(default=timezone.now)
    # The work that was asked for is what changed from `base` to `tip`.
    base = models.TextField()
    tip = models.TextField()
    title = models.TextField(blank=True)  # Without one, the commit has the change's title.
    anyway = models.BooleanField(default=False)

    state = models.TextField(choices=EntryState, default=EntryState.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)
    tested_against = models.TextField(blank=True)  # This is the target's commit that the result is built on.
    commit = models.TextField(blank=True)  # It is recorded before the target moves, to settle a crash.
    overridden_gates = models.JSONField(default=list)  # These were red, and `anyway` let it through.

    reason = models.TextField(blank=True)  # This says in words why it is in its state.
    problem = models.TextField(choices=Problem, blank=True)
    files = models.JSONField(default=list)  # These conflict, or are in the way.
    output = models.TextField(blank=True)  # This is what the gate, the hook or the signing program said.
    sent_back = models.BooleanField(default=False)  # The run went back to its agent.
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "merge entries"
        constraints = [
            models.UniqueConstraint(
                fields=["run"], condition=Q(state__in=OPEN_STATES), name="one_open_entry_per_run"
            )
        ]
        indexes = [models.Index(fields=["state", "queue"], name="entries_by_state")]

    def __str__(self) -> str:
        return f"merge of run {self.run_id}"

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES

    @property
    def needs_person(self) -> bool:
        """Says whether the work can't land until a person has done something about it."""
        if self.state == EntryState.WAITING:
            return True
        was_moved_on = self.sent_back or self.problem == self.Problem.WITHDRAWN
        return self.state == EntryState.TAKEN_OUT and not was_moved_on
