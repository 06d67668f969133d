from django.urls import path

from dashboards.projects import views

app_name = "projects"
urlpatterns = [
    path("", views.project_list, name="list"),
    path("add/", views.add, name="add"),
    path("<int:project_id>/", views.detail, name="detail"),
    path("<int:project_id>/exemplars/", views.exemplars, name="exemplars"),
    path("<int:project_id>/location/", views.location, name="location"),
    path("<int:project_id>/remove/", views.remove, name="remove"),
]
