"""What every page shares: sign-in, roles, the content security policy and the health check."""

import re

import pytest
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpResponseRedirect
from django.test import Client

from dashboards.access import Role, role_of
from dashboards.refusals import RefusalMiddleware
from tests.support.rows import make_run, make_user

pytestmark = pytest.mark.django_db


def test_health_needs_no_sign_in_and_fails_while_a_migration_is_missing(client):
    assert client.get("/healthz").status_code == 200
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()
    assert client.get("/healthz").status_code == 503


def test_a_role_is_the_highest_group_and_a_disabled_account_has_none():
    user = make_user("viewer")
    user.groups.add(*make_user("operator").groups.all())
    assert role_of(user) is Role.OPERATOR
    assert role_of(User.objects.create_superuser("root")) is Role.ADMIN
    assert role_of(User.objects.create_user("newcomer")) is Role.VIEWER
    user.is_active = False
    assert role_of(user) is role_of(AnonymousUser()) is None


@pytest.mark.parametrize("path", ["/", "/runs/1/", "/runs/1/log.txt", "/runs/1/events/", "/admin/login/"])
def test_a_stranger_is_sent_to_sign_in(client, path):
    assert client.get(path).url.startswith("/sign-in/")


def test_an_expired_session_reloads_the_page_rather_than_swapping_in_the_sign_in_form(client):
    assert client.get("/", headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"


def test_a_post_without_its_csrf_token_changes_nothing_and_shows_what_was_typed():
    client, run = Client(enforce_csrf_checks=True), make_run()
    client.force_login(make_user())
    response = client.post(f"/runs/{run.pk}/actions/cancel/", {"note": "my words", "password": "hunter2"})
    run.refresh_from_db()
    assert (response.status_code, run.state) == (403, "queued")
    assert "my words" in response.text and "hunter2" not in response.text


def test_a_redirect_that_answers_htmx_keeps_its_cookies(rf):
    redirect = HttpResponseRedirect("/projects/")
    redirect.set_cookie("messages", "Saved.")
    answer = RefusalMiddleware(lambda request: redirect)(rf.post("/", headers={"HX-Request": "true"}))
    assert (answer.headers["HX-Redirect"], answer.cookies["messages"].value) == ("/projects/", "Saved.")


def test_a_background_refresh_leaves_a_message_for_the_next_page(client):
    client.force_login(make_user())
    client.post(f"/runs/{make_run().pk}/actions/cancel/")
    assert "Its work is kept" not in client.get("/", headers={"HX-Request": "true"}).text
    assert "Its work is kept" in client.get("/").text


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("table", ["django_session", "supervision_run"])
def test_a_page_says_when_the_database_is_away(client, table):
    def failing(execute, sql, *rest):
        if table in sql:
            raise OperationalError("the server closed the connection")
        return execute(sql, *rest)

    client.force_login(make_user())
    with connection.execute_wrapper(failing):
        response = client.get("/")
    assert response.status_code == 503 and "can't reach its database" in response.text


def test_every_answer_forbids_inline_script(client):
    client.force_login(make_user())
    for path in ("/", "/nowhere/", "/healthz"):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy and "unsafe" not in policy


def test_no_template_has_inline_script_or_style():
    inline = re.compile(r"<style|\sstyle=\"[^\"]*:|<script(?![^>]*\bsrc=)|\son[a-z]+=\"|\shx-on")
    templates = list((settings.ASSETS / "templates").rglob("*.html"))
    assert templates and [path.name for path in templates if inline.search(path.read_text())] == []
