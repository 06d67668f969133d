from django.urls import path

from dashboards.changes import hypotheses, queue_views, views
from dashboards.configuration.views import change_harness

app_name = "changes"
urlpatterns = [
    path("new-change/", views.new, name="new"),
    path("queue/", queue_views.queue, name="queue"),
    path("changes/<str:name>/", views.detail, name="detail"),
    path("changes/<str:name>/harness/", change_harness, name="harness"),
    path("changes/<str:name>/hypotheses/", hypotheses.listing, name="hypotheses"),
    path("hypotheses/<int:hypothesis_id>/edit/", hypotheses.edit, name="edit-hypothesis"),
    path("hypotheses/<int:hypothesis_id>/strike/", hypotheses.strike, {"struck": True}, name="strike"),
    path("hypotheses/<int:hypothesis_id>/restore/", hypotheses.strike, {"struck": False}, name="restore"),
]
