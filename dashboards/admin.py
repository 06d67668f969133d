"""Django admin is read-only: a change made here would bypass the rules and the audit trail."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from dashboards.audit.filters import distinct_values
from supervision.models import Attempt, AuditEntry, Decision, Project, Run
from supervision.runs.audit_trail import is_intact

admin.site.site_header = admin.site.site_title = "ZQK records"
admin.site.index_title = "Read-only"
admin.site.unregister([User, Group])  # the People page audits changes, and keeps the last admin


class ReadOnly(admin.ModelAdmin):
    actions = None
    list_per_page = 50
    ordering = ["-pk"]
    sortable_by = ()  # any other order would read every row
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def _audit_filter(field: str, label: str) -> type[admin.SimpleListFilter]:
    """Django's own filter would read every entry to list its choices."""

    class ByValue(admin.SimpleListFilter):
        title = label
        parameter_name = field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, value) for value in distinct_values(field)]

        def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
            return queryset.filter(**{field: self.value()}) if self.value() else queryset

    return ByValue


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnly):
    list_display = ["seq", "at", "actor", "kind", "change", "run_id", "reason", "fits_its_hash"]
    list_filter = [
        _audit_filter("project_path", "project"),
        _audit_filter("actor", "actor"),
        _audit_filter("kind", "kind"),
    ]
    search_fields = ["reason", "actor", "kind", "change"]

    @admin.display(boolean=True)
    def fits_its_hash(self, entry: AuditEntry) -> bool:
        return is_intact(entry)


@admin.register(Project)
class ProjectAdmin(ReadOnly):
    list_display = ["name", "path", "created_at"]
    search_fields = ["name", "path"]


@admin.register(Run)
class RunAdmin(ReadOnly):
    list_display = ["id", "change", "project", "state", "stage", "agent", "started_by", "created_at"]
    list_filter = ["state", "project"]
    search_fields = ["change__name", "change__title", "agent", "started_by", "reason"]


@admin.register(Attempt)
class AttemptAdmin(ReadOnly):
    list_display = ["id", "run_id", "stage", "number", "agent", "outcome", "cause", "started_at"]
    search_fields = ["run__change__name", "agent", "outcome", "cause"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attempt]:
        return super().get_queryset(request).defer("prompt", "diff")


@admin.register(Decision)
class DecisionAdmin(ReadOnly):
    list_display = ["id", "run_id", "action", "cause", "from_agent", "to_agent", "reason", "created_at"]
    search_fields = ["run__change__name", "reason", "action", "cause", "from_agent", "to_agent"]
