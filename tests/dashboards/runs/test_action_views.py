import pytest

from supervision.models import AuditEntry, Comment, PermissionRequest
from supervision.runs.actions import Act
from tests.support.rows import make_attempt, make_run, make_user

HTMX = {"HX-Request": "true"}


def act(client, run, name, headers=None, **fields):
    response = client.post(f"/runs/{run.pk}/actions/{name}/", fields, headers=headers)
    run.refresh_from_db()
    return response


@pytest.mark.parametrize("path", [*(f"actions/{each}/" for each in Act), "comments/", "comments/1/delete/"])
def test_a_viewer_is_refused_every_action_and_no_get_acts(client, path):
    run = make_run(state="paused", need="checkpoint", tree="t")
    assert client.get(f"/runs/{run.pk}/{path}").status_code == 405
    client.force_login(make_user("viewer"))
    response = client.post(f"/runs/{run.pk}/{path}")
    assert response.status_code == 403 and "operator role" in response.text
    assert not AuditEntry.objects.exists()


def test_a_viewer_is_shown_no_action(client):
    run = make_run(state="paused", need="human-tasks", human_tasks=["Sign it"], tree="t")
    client.force_login(make_user("viewer"))
    assert "/actions/" not in client.get(f"/runs/{run.pk}/").text + client.get("/").text


@pytest.mark.parametrize("name", Act)
def test_every_action_reaches_its_rule(client, name):
    run = make_run(state="completed", disposition="merged")
    response = act(client, run, name, request_id=1, granted="true", task="Sign it", text="Yes")
    assert response.status_code == 422 and "write a new change" in response.text


def test_only_actions_can_be_named(client):
    assert act(client, make_run(), "remove_project").status_code == 404


def test_approving_is_audited_and_a_second_click_is_refused(client):
    run = make_run(state="paused", need="checkpoint")
    assert "acted" in act(client, run, "approve", HTMX).headers["HX-Trigger"]
    again = act(client, run, "approve", HTMX)
    assert (run.state, again.status_code, again.headers["HX-Retarget"]) == ("queued", 422, "#toasts")
    assert AuditEntry.objects.get(kind="run-approved").actor == "operator"


def test_without_script_an_action_leads_back_but_never_to_another_site(client):
    run = make_run(state="paused", need="checkpoint")
    response = act(client, run, "reject", {"Referer": "https://elsewhere.invalid/"}, note="Wrong plan")
    assert response.url == f"/runs/{run.pk}/" and "Wrong plan" in run.reason


@pytest.mark.parametrize(("answer", "granted"), [("true", True), ("false", False), ("", None)])
def test_a_permission_is_answered_only_by_yes_or_no(client, answer, granted):
    run = make_run(state="running", need="permission")
    request = PermissionRequest.objects.create(run=run, attempt=make_attempt(run), title="Run ls")
    act(client, run, "answer_permission", request_id=request.pk, granted=answer)
    assert PermissionRequest.objects.get().granted is granted


def test_a_human_only_task_is_ticked(client):
    run = make_run(state="paused", need="human-tasks", human_tasks=["1.1 Sign <it>", "1.2 Post it"])
    act(client, run, "tick_task", task="1.1 Sign <it>")
    assert run.human_tasks == ["1.2 Post it"]


def test_a_refused_comment_is_shown_back_to_be_copied(client):
    response = client.post(
        f"/runs/{make_run().pk}/comments/", {"file": "a", "line": "x", "remark": "A long thought"}
    )
    assert response.status_code == 422 and "A long thought" in response.text
    assert not Comment.objects.exists()


def test_a_click_from_a_stale_page_does_not_approve_a_later_checkpoint(client):
    run = make_run(state="paused", need="checkpoint", tree="t", token=7)
    assert 'name="seen" value="7"' in client.get(f"/runs/{run.pk}/").text

    assert "moved on" in act(client, run, "approve", seen=5).text
    assert run.state == "paused"
    act(client, run, "approve", seen=7)
    assert run.state == "queued"
