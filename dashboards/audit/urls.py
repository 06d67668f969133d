from django.urls import path

from dashboards.audit import views

app_name = "audit"
urlpatterns = [
    path("", views.audit, name="list"),
    path("verify/", views.verify, name="verify"),
    path("export.<slug:suffix>", views.export, name="export"),
]
