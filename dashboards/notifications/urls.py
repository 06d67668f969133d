from django.urls import path

from dashboards.notifications import views

app_name = "notifications"
urlpatterns = [
    path("", views.notifications, name="page"),
    path("since/", views.notices_since, name="since"),
    path("targets/", views.add_target, name="add-target"),
    path("targets/<int:target_id>/test/", views.send_test, name="send-test"),
    path("targets/<int:target_id>/remove/", views.remove_target, name="remove-target"),
]
