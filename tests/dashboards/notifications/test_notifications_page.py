import pytest

from supervision.models import AuditEntry, NotificationTarget
from supervision.notifications import sender
from supervision.runs import actions
from tests.support.rows import make_run, make_user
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
