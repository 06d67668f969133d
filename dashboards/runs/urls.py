from django.urls import path

from dashboards.runs import action_views, views

app_name = "runs"
urlpatterns = [
    path("<int:run_id>/", views.log_tab, name="log"),
    path("<int:run_id>/events/", views.earlier_events, name="events"),
    path("<int:run_id>/log.txt", views.log_download, name="log-download"),
    path("<int:run_id>/prompt/", views.prompt_tab, name="prompt"),
    path("<int:run_id>/gates/", views.gates_tab, name="gates"),
    path("<int:run_id>/gates/<int:gate_id>/", views.gate_log_tab, name="gate-log"),
    path("<int:run_id>/gates/<int:gate_id>/log.txt", views.gate_log_download, name="gate-log-download"),
    path("<int:run_id>/files/", views.files_tab, name="files"),
    path("<int:run_id>/usage/", views.usage_tab, name="usage"),
    path("<int:run_id>/actions/<str:name>/", action_views.act, name="act"),
    path("<int:run_id>/comments/", action_views.add_comment, name="add-comment"),
    path(
        "<int:run_id>/comments/<int:comment_id>/delete/", action_views.delete_comment, name="delete-comment"
    ),
]
