from django.urls import path

from dashboards.workers import views

urlpatterns = [path("", views.workers, name="workers")]
