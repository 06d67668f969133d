from django.urls import path

from dashboards.report import views

app_name = "report"
urlpatterns = [
    path("", views.report, name="page"),
    path("merge-proven/", views.merge_all_proven, name="merge-proven"),
]
