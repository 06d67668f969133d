"""Every release opens the homes of all the releases before it, with nothing lost."""

import json
import re
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import httpx
import pytest

from tests.stored_homes.make import make_shop
from tests.support.zqk import add_change

FOLDER = Path(__file__).parent
KEPT = (
    *("project", "run", "attempt", "decision", "gateresult", "event", "hypothesis"),
    *("goal", "measurement", "correctivetask", "auditentry"),
)


@pytest.fixture(params=sorted(path.stem for path in FOLDER.glob("*.sql")))
def release(request):
    return request.param


@pytest.fixture
def stored(zqk, release):
    """The release's facts, with its database in place."""
    (path := zqk.home / "zqk.sqlite3").unlink()
    with closing(sqlite3.connect(path)) as database:
        database.executescript((FOLDER / f"{release}.sql").read_text(encoding="utf-8"))
    return json.loads((FOLDER / f"{release}.json").read_text())


def counts(zqk):
    with closing(sqlite3.connect(zqk.home / "zqk.sqlite3")) as database:
        return {
            name: database.execute(f"SELECT count(*) FROM supervision_{name}").fetchone()[0] for name in KEPT
        }


def follow_links(browser):
    """The text of each page that links lead to. Of addresses that differ only in their query, one."""
    pages, waiting = {}, ["/"]
    while waiting:
        address = waiting.pop()
        if (path := address.partition("?")[0]) not in pages and not path.startswith(("/static/", "/admin/")):
            pages[path] = browser.get(address).raise_for_status().text
            waiting += map(unescape, re.findall(r'href="(/[^"#]*)', pages[path]))
    return pages


@pytest.mark.slow
def test_it_opens_whole(zqk, stored):
    before = counts(zqk)

    verified = zqk("audit", "verify", "--expect", stored["audit_head"])

    assert verified.code == 0, verified.err
    assert all(before.values()) and counts(zqk) == before


@pytest.mark.slow
def test_its_pages_and_its_token_work(zqk, stored, tmp_path):
    repo = make_shop(tmp_path)
    add_change(repo, "goal-coverage-1")  # the goal wrote it into the repository, which is not stored
    zqk.python(f"Project.objects.update(path={str(repo)!r})")
    session = zqk.python(
        "from django.contrib.auth.models import User; from django.test import Client; client = Client()\n"
        f"client.force_login(User.objects.get(username={stored['user']!r}))\n"
        "print(client.session.session_key)"
    )
    with (
        zqk.serving("--no-worker") as served,
        httpx.Client(base_url=served.url, follow_redirects=True, trust_env=False, timeout=60) as browser,
    ):
        runs = browser.get("/api/v1/runs", headers={"Authorization": f"Bearer {stored['token']}"})
        browser.cookies["zqk_session"] = session
        pages = follow_links(browser)

    assert {run["state"] for run in runs.raise_for_status().json()["items"]} == {"completed", "failed"}
    assert "Fixed it." in pages["/runs/1/"]
    assert "gemini-cli is not installed" in pages["/runs/2/"]
    assert "it says down" in pages["/runs/2/gates/"]


@pytest.mark.scale_out
@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.slow
def test_it_moves_to_postgresql_and_back_unchanged(zqk, stored, postgresql):
    elsewhere = {"ZQK_DATABASE_URL": postgresql.new_database()}
    everything = (
        "from django.core.management import call_command\n"
        "call_command('dumpdata', exclude=['supervision.AuditEntry', 'supervision.AuditHead'])"
    )
    before = json.loads(zqk.python(everything))

    for ran in (
        zqk("backup", "there.zip"),
        zqk("restore", "there.zip", env=elsewhere),
        zqk("users", "list", env=elsewhere),
        zqk("backup", "back.zip", env=elsewhere),
        zqk("restore", "back.zip"),
        zqk("audit", "verify", "--expect", stored["audit_head"]),
    ):
        assert ran.code == 0, ran.err

    # The empty database could not say that the sign-in link was still unused, so it stays behind.
    kept = [row for row in before if row["model"] != "dashboards.signinlink"]
    assert json.loads(zqk.python(everything)) == kept
