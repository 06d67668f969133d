from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from dashboards.access import Role, requires
from dashboards.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    # Django admin's own form would be a second way to sign in, and one with no throttle.
    path("admin/login/", requires(Role.ADMIN)(RedirectView.as_view(url="/"))),
    path("admin/", admin.site.urls),
    path("", include("dashboards.people.urls")),
    path("api/v1/", include("dashboards.api.urls")),
    path("", include("dashboards.board.urls")),
    path("runs/", include("dashboards.runs.urls")),
]
