import json

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db import connection

from dashboards.audit import listing
from supervision.models import AuditEntry
from supervision.runs.audit import record
from tests.support.rows import make_attempt, make_decision, make_project, make_run

pytestmark = pytest.mark.usefixtures("as_viewer")


@pytest.fixture
def shop():
    shop, site = make_project(path="/srv/my shop"), make_project("site")
    record("owner", "run-started", "First.", project=shop, change="fix", run_id=1)
    record("supervisor", "decision", "Second.", project=shop, change="add", run_id=2)
    record("owner", "run-started", "Third.", project=site, change="fix", run_id=3)
    return shop


def shown(client, **query):
    page = client.get("/audit/", query).context["page"]
    return [row.entry.seq for row in page.rows], page


@async_to_sync
async def downloaded(response):
    return b"".join([piece async for piece in response.streaming_content]).decode()


@pytest.mark.parametrize(
    ("query", "entries"),
    [
        ({}, [3, 2, 1]),
        ({"project": "/srv/my shop"}, [2, 1]),
        ({"change": " fix "}, [3, 1]),
        ({"actor": "supervisor"}, [2]),
        ({"kind": "run-started", "project": "/srv/my shop"}, [1]),
        ({"run": "3"}, [3]),
        ({"q": "IRS"}, [1]),
        ({"q": "own fi", "project": "/srv/my shop"}, [1]),
        ({"q": "%\x00"}, []),
        ({"project": "999"}, []),
        ({"change": "' OR 1=1 --\x00"}, []),
        ({"before": "9" * 30, "after": "x", "run": "-1"}, [3, 2, 1]),
    ],
)
def test_the_address_holds_the_filters(client, shop, query, entries):
    assert shown(client, **query)[0] == entries


def test_a_project_is_found_by_id_and_still_offered_once_removed(client, shop):
    assert shown(client, project=shop.pk)[0] == [2, 1]
    shop.delete()
    context = client.get("/audit/").context
    assert "/srv/my shop" in context["projects"]
    assert (context["actors"], context["kinds"]) == (["owner", "supervisor"], ["decision", "run-started"])


def test_the_start_of_a_changes_name_offers_the_rest(client, shop):
    assert client.get("/audit/?change=a").context["completions"] == ["add"]


def test_pages_hold_still_while_entries_are_added(client, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    for _ in range(5):
        record("owner", "noted", "Noted.")
    _, first = shown(client)
    record("owner", "noted", "Noted.")
    middle, second = shown(client, before=first.older)
    oldest, third = shown(client, before=second.older)
    assert (first.newer, middle, oldest, third.older) == (None, [3, 2], [1], None)
    assert shown(client, after=third.newer)[0] == [3, 2]
    assert shown(client, after=5)[0] == [6, 5]


def test_an_export_follows_the_filters(client, shop):
    lines = downloaded(client.get("/audit/export.jsonl?change=fix")).splitlines()
    assert [json.loads(line)["reason"] for line in lines] == ["First.", "Third."]
    response = client.get("/audit/export.csv?actor=supervisor")
    assert response["Content-Disposition"] == 'attachment; filename="zqk-audit.csv"'
    assert len(downloaded(response).splitlines()) == 2
    assert client.get("/audit/export.xls").status_code == 404


@pytest.mark.parametrize("change", ["reason = 'Other.'", "data_json = '{'", "at = 'no time'"])
def test_an_altered_entry_is_marked(client, shop, change):
    assert "The trail is intact" in client.get("/audit/verify/").text
    connection.cursor().execute(f"UPDATE supervision_auditentry SET {change} WHERE seq = 2")
    assert "Entry 2 on this page does not match its hash" in client.get("/audit/").text
    assert "entry 2 is not as it was written" in client.get("/audit/verify/").text


def test_markup_and_escape_codes_stay_text(client):
    text = '"><i>\x1b[31m'
    record(text, text, text, project=make_project(path=text), change=text, data={text: text})
    page = client.get("/audit/").text
    assert "&lt;i&gt;" in page
    assert "<i>" not in page
    assert "\x1b" not in page


def test_django_admin_lists_and_filters_the_trail_but_changes_nothing(client, shop):
    client.force_login(User.objects.create_superuser("boss"))
    entries = "/admin/supervision/auditentry/"
    assert [each.seq for each in client.get(entries + "?actor=owner&q=fix").context["cl"].result_list] == [
        3,
        1,
    ]
    assert "Second." in client.get(entries + "2/change/").text
    for path in ("add/", "2/change/", "2/delete/"):
        assert client.post(entries + path, {"post": "yes"}).status_code == 403
    assert client.post(f"/admin/supervision/project/{shop.pk}/delete/", {"post": "yes"}).status_code == 403
    assert client.get("/admin/auth/user/").status_code == 404
    assert AuditEntry.objects.count() == 3


def test_django_admin_is_linked_for_admins_and_finds_parts_of_reasons(client, shop):
    assert 'href="/admin/"' not in client.get("/audit/").text
    client.force_login(User.objects.create_superuser("boss"))
    assert 'href="/admin/"' in client.get("/projects/").text
    make_decision(make_attempt(make_run("fix-cart")), reason="The quota ran out.")

    def found(model, words):
        return client.get(f"/admin/supervision/{model}/", {"q": words}).context["cl"].result_count

    assert [found("auditentry", "thir"), found("run", "cart"), found("decision", "quota")] == [1, 1, 1]
    assert [found(model, "absent") for model in ("project", "run", "attempt", "decision")] == [0] * 4
    assert 'field-reason">The quota ran out.' in client.get("/admin/supervision/decision/").text
