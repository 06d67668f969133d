from django.contrib import admin
from django.urls import include, path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from dashboards.access import Role, requires
from dashboards.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    # Django admin's own forms would check passwords with no throttle.
    path("admin/login/", requires(Role.ADMIN)(RedirectView.as_view(url="/"))),
    path("admin/password_change/", require_safe(RedirectView.as_view(url="/account/"))),
    path("admin/", admin.site.urls),
    path("", include("dashboards.people.urls")),
    path("api/v1/", include("dashboards.api.urls")),
    path("notifications/", include("dashboards.notifications.urls")),
    path("", include("dashboards.board.urls")),
    path("report/", include("dashboards.report.urls")),
    path("runs/", include("dashboards.runs.urls")),
    path("projects/", include("dashboards.projects.urls")),
    path("projects/<int:project_id>/", include("dashboards.changes.urls")),
    path("projects/<int:project_id>/", include("dashboards.configuration.urls")),
    path("goals/", include("dashboards.goals.urls")),
    path("insights/", include("dashboards.insights.urls")),
    path("audit/", include("dashboards.audit.urls")),
    path("agents/", include("dashboards.agents.urls")),
    path("workers/", include("dashboards.workers.urls")),
    path("decisions/", include("dashboards.decisions.urls")),
]
