from django.urls import path

from dashboards.changes import hypothesis_views, list_views, queue_views, views
from dashboards.configuration.views import change_harness

app_name = "changes"
urlpatterns = [
    path("new-change/", views.new_change, name="new"),
    path("new-list/", list_views.new_list, name="new-list"),
    path("queue/", queue_views.queue, name="queue"),
    path("changes/<str:name>/", views.change_detail, name="detail"),
    path("changes/<str:name>/harness/", change_harness, name="harness"),
    path("changes/<str:name>/hypotheses/", hypothesis_views.hypothesis_list, name="hypotheses"),
    path("hypotheses/<int:hypothesis_id>/edit/", hypothesis_views.edit_hypothesis, name="edit-hypothesis"),
    path(
        "hypotheses/<int:hypothesis_id>/strike/",
        hypothesis_views.strike_hypothesis,
        {"struck": True},
        name="strike",
    ),
    path(
        "hypotheses/<int:hypothesis_id>/restore/",
        hypothesis_views.strike_hypothesis,
        {"struck": False},
        name="restore",
    ),
]
