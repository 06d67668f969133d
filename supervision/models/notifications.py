from django.db import models
from django.db.models import Q
from django.utils import timezone

from supervision.models.projects import Project


class NotificationTarget(models.Model):
    """Somewhere that Apprise sends to."""

    name = models.TextField(unique=True)
    service = models.TextField()  # such as "Slack": all that is ever shown of its address
    url = models.TextField()  # a secret
    kinds = models.JSONField()  # of audit entry
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")  # None for all
    cursor = models.BigIntegerField()  # the last audit entry that was considered for it
    digest_hour = models.PositiveSmallIntegerField(null=True)  # It is on the server's clock.
    digest_due_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class DeliveryState(models.TextChoices):
    PENDING = "pending"
    SENDING = "sending"
    SENT = "sent"
    UNANSWERED = "unanswered"  # The service may or may not have taken it.
    FAILED = "failed"
    OUTDATED = "outdated"  # What it asked for was done before it could be sent.


class Delivery(models.Model):
    """One audit entry on its way to one target."""

    State = DeliveryState

    target = models.ForeignKey(NotificationTarget, models.CASCADE, related_name="deliveries")
    entry_seq = models.BigIntegerField()
    state = models.TextField(choices=DeliveryState, default=DeliveryState.PENDING)
    tries = models.PositiveSmallIntegerField(default=0)
    # The next try or, while sending, when the sender is taken for dead. None once it is over.
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    tried_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["target", "entry_seq"], name="one_delivery_per_entry"),
            # So a target that hangs holds one thread, however much waits for it.
            models.UniqueConstraint(
                fields=["target"], condition=Q(state=DeliveryState.SENDING), name="one_sender_per_target"
            ),
        ]

    def __str__(self) -> str:
        return f"delivery of entry {self.entry_seq}"
