from django.urls import path

from dashboards.agents import views

app_name = "agents"
urlpatterns = [
    path("", views.agents, name="list"),
    path("<str:agent>/probe/", views.probe, name="probe"),
    path("<str:agent>/check/", views.check_again, name="check"),
]
