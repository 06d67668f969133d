from django.urls import path

from dashboards.projects import views

app_name = "projects"
urlpatterns = [
    path("", views.project_list, name="list"),
    path("add/", views.add_project, name="add"),
    path("<int:project_id>/", views.project_detail, name="detail"),
    path("<int:project_id>/exemplars/", views.exemplars, name="exemplars"),
    path("<int:project_id>/forge/test/", views.test_forge, name="test-forge"),
    path("<int:project_id>/location/", views.move_project, name="location"),
    path("<int:project_id>/remove/", views.remove_project, name="remove"),
]
