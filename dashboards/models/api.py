from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class IdempotentRequest(models.Model):
    """A POST that came with an Idempotency-Key, and its answer once there is one."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    fingerprint = models.TextField()  # of its address and body
    status = models.SmallIntegerField(null=True)
    answer = models.BinaryField(default=b"")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_per_key")]

    def __str__(self) -> str:
        return self.key
