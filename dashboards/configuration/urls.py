from django.urls import path

from dashboards.configuration import views

app_name = "configuration"
urlpatterns = [
    path("settings/", views.project_settings, name="project"),
    path("harness/", views.global_harness, name="harness"),
]
