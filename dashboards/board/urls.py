from django.urls import path

from dashboards.board import views

urlpatterns = [
    path("", views.board, name="board"),
    path("demo/", views.run_the_demo, name="demo"),
]
