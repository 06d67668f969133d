import pytest
from django.urls import reverse

from supervision.models import AuditEntry, NotificationTarget
from supervision.notifications import sender
from supervision.notifications.targets import add_target
from supervision.runs import actions
from tests.support.pages import words_of
from tests.support.rows import make_project, make_run, make_user
from tests.support.webhook import SECRET, Webhook

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def admin(client):
    client.force_login(make_user("admin", "owner"))


def add(client, url, name="builds"):
    return client.post("/notifications/targets/", {"name": name, "secret_url": url, "kinds": "run-cancelled"})


def test_a_target_is_added_tested_and_removed_and_its_address_is_never_shown(client):
    with Webhook(404, 200, 500) as webhook:
        add(client, webhook.url)
        url = f"/notifications/targets/{NotificationTarget.objects.get().pk}"
        shown = [add(client, webhook.url).text, client.post(f"{url}/test/").text]
        assert client.post(f"{url}/test/").status_code == 302
        actions.cancel(run_id=make_run().pk, actor="owner")
        sender.send_due(*sender.due_targets())
        shown.append(client.get("/notifications/").text)
    client.post(f"{url}/remove/")

    for page, words in zip(shown, ["already", "answered 404", "answered 500"], strict=True):
        assert words in page
    assert SECRET not in str([*shown, *AuditEntry.objects.values()])
    assert AuditEntry.objects.last().kind == "notification-target-removed"
    assert not NotificationTarget.objects.exists()


@pytest.mark.parametrize("url", [SECRET, f"nothing://{SECRET}", "json://", f"json://[{SECRET}"])
def test_an_address_that_apprise_cannot_use_is_refused_without_being_repeated(client, url):
    response = add(client, url)
    assert (response.status_code, NotificationTarget.objects.count()) == (422, 0)
    assert SECRET not in response.text


def test_a_browser_hears_once_of_what_others_did_since_its_cursor(client):
    actions.cancel(run_id=make_run("earlier").pk, actor="another")
    first = client.get("/notifications/since/").json()
    for name, actor in (("mine", "owner"), ("theirs", "another")):
        actions.cancel(run_id=make_run(name).pk, actor=actor)

    second = client.get(f"/notifications/since/?after={first['cursor']}").json()

    assert (
        first["notices"]
        == client.get(f"/notifications/since/?after={second['cursor']}").json()["notices"]
        == []
    )
    assert [notice["title"].partition(": ")[2] for notice in second["notices"]] == ["theirs was cancelled"]


def test_the_page_says_how_a_test_fared(client):
    with Webhook(200, 404) as webhook:
        add(client, webhook.url.replace("json:", "http:"))
        url = f"/notifications/targets/{NotificationTarget.objects.get().pk}/test/"
        assert "Nothing sent yet" in words_of(client.get("/notifications/"))
        for shown in ("a run is cancelled sent ", "not sent The service answered 404."):
            client.post(url)
            assert shown in words_of(client.get("/notifications/"))
    assert sender.due_targets() == []


def test_removing_a_project_names_its_targets_before_and_after_and_audits_them(client):
    project = make_project()
    for name, served in (("its own", project), ("for all", None)):
        add_target(name=name, url="json://127.0.0.1/hook", project=served, actor="owner")

    before = words_of(client.get(reverse("projects:location", args=[project.pk])))
    after = words_of(client.post(reverse("projects:remove", args=[project.pk]), follow=True))

    assert "This also removes its 1 notification target: its own." in before
    assert "Its notification targets went with it: its own." in after
    assert AuditEntry.objects.get(kind="notification-target-removed").data["name"] == "its own"
    assert NotificationTarget.objects.get().name == "for all"
