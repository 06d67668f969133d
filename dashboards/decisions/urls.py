from django.urls import path

from dashboards.decisions import views

urlpatterns = [path("<int:decision_id>/", views.decision_page, name="decision")]
