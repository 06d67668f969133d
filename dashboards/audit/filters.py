"""The audit trail's filters are read from the query string, and offer the values that entries have."""

from dataclasses import dataclass

from django.db import connection
from django.db.models import QuerySet
from django.http import QueryDict

from dashboards.numbers import whole_number
from supervision.engine.text import printable
from supervision.models import AuditEntry, Project
from supervision.runs.audit_trail import search

_MAX_CHOICES = 500


@dataclass(frozen=True)
class AuditFilters:
    project_path: str
    change: str
    actor: str
    kind: str
    run_id: int | None
    words: str

    @classmethod
    def from_query(cls, query: QueryDict) -> "AuditFilters":
        """A project is given by its path, which outlives it, or by its id."""
        project, change, actor, kind, words = (
            printable(query.get(name, "")) for name in ("project", "change", "actor", "kind", "q")
        )
        if project_id := whole_number(project):
            project = Project.objects.filter(pk=project_id).values_list("path", flat=True).first() or project
        return cls(project, change.strip(), actor, kind, whole_number(query.get("run")), words.strip())

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def entries(self) -> QuerySet[AuditEntry]:
        exact = {field: value for field, value in vars(self).items() if value and field != "words"}
        return search(AuditEntry.objects.filter(**exact), self.words)


def distinct_values(field: str, *, after: str = "", limit: int = _MAX_CHOICES) -> list[str]:
    """Lists a column's values by hopping along its index, where DISTINCT would read every entry."""
    table, column = map(connection.ops.quote_name, (AuditEntry._meta.db_table, field))
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH RECURSIVE found(value) AS (
                SELECT MIN({column}) FROM {table} WHERE {column} > %s
                UNION ALL
                SELECT (SELECT MIN({column}) FROM {table} WHERE {column} > value)
                FROM found WHERE value IS NOT NULL
            )
            SELECT value FROM found WHERE value IS NOT NULL LIMIT %s
            """,
            [after, limit],
        )
        return [str(value) for (value,) in cursor.fetchall()]
