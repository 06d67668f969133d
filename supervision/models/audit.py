import hashlib
import json
from datetime import UTC
from typing import Any, NoReturn

from django.db import models


class AppendOnly(Exception):
    def __init__(self) -> None:
        super().__init__("The audit trail is append-only: an entry can't be changed or deleted.")


class AppendOnlyQuerySet(models.QuerySet["AuditEntry"]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    def delete(self) -> NoReturn:
        raise AppendOnly


class AuditEntry(models.Model):
    """Who did what, when and why. It holds names, not foreign keys, so that it outlives its subjects."""

    seq = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField()
    actor = models.TextField()
    kind = models.TextField()
    project_path = models.TextField(blank=True)
    change = models.TextField(blank=True)
    run_id = models.BigIntegerField(null=True)
    stage = models.TextField(blank=True)
    reason = models.TextField()
    # JSON kept as the text that was hashed: PostgreSQL's own type would rewrite its numbers.
    data_json = models.TextField(default="{}")
    previous_hash = models.TextField(blank=True)
    hash = models.TextField()

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=[field, "seq"], name=f"audit_by_{field}")
            for field in ("project_path", "change", "run_id", "actor", "kind")
        ]

    def __str__(self) -> str:
        return f"entry {self.seq}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnly
        kwargs["force_insert"] = True
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    @property
    def data(self) -> dict[str, Any]:
        return json.loads(self.data_json)

    def compute_hash(self) -> str:
        """Stored trails are checked against this, so its fields and their order can never change."""
        fields = [
            self.previous_hash,
            self.seq,
            self.at.astimezone(UTC).isoformat(timespec="microseconds"),
            self.actor,
            self.kind,
            self.project_path,
            self.change,
            self.run_id,
            self.stage,
            self.reason,
            self.data_json,
        ]
        return hashlib.sha256(json.dumps(fields).encode()).hexdigest()


class AuditHead(models.Model):
    """The one row that says where the chain ends. Writers lock it, and it shows a tail that was cut off."""

    seq = models.BigIntegerField(default=0)
    hash = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"head at {self.seq}"
