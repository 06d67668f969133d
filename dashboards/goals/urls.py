from django.urls import path

from dashboards.goals import edit_views, lesson_views, views

app_name = "goals"
urlpatterns = [
    path("", views.goal_list, name="list"),
    path("new/", edit_views.new_goal, name="new"),
    path("<int:goal_id>/", views.goal_page, name="goal"),
    path("<int:goal_id>/edit/", edit_views.edit_goal, name="edit"),
    path("<int:goal_id>/remove/", edit_views.remove_goal, name="remove"),
    path("<int:goal_id>/check/", views.check, name="check"),
    path("<int:goal_id>/resume/", views.resume, name="resume"),
    path("<int:goal_id>/values/", views.send_value, name="value"),
    path("tasks/<int:task_id>/start/", views.start_task, name="start-task"),
    path("tasks/<int:task_id>/done/", views.finish_task, name="finish-task"),
    path("tasks/<int:task_id>/discard/", views.discard_task, name="discard-task"),
    path("lessons/", lesson_views.lesson_list, name="lessons"),
    path("lessons/<int:lesson_id>/", lesson_views.edit_lesson, name="lesson"),
    path("lessons/<int:lesson_id>/delete/", lesson_views.delete_lesson, name="delete-lesson"),
    path("lessons/hypotheses/<int:hypothesis_id>/", lesson_views.edit_hypothesis, name="hypothesis"),
]
