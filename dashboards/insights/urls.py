from django.urls import path

from dashboards.insights import views

urlpatterns = [path("", views.insights, name="insights")]
