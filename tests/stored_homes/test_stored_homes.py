"""Every release opens the homes of all the releases before it, with nothing lost."""

import json
import re
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import httpx
import pytest

from tests.stored_homes.make import load, make_shop
from tests.support.zqk import add_change

FOLDER = Path(__file__).parent
RELEASES = sorted(path.stem for path in FOLDER.glob("*.sql"))
# Workers are processes that have gone, and baselines were a cache of gates' results.
TRANSIENT = {"supervision_worker", "supervision_baseline"}
# A migration has since carried these columns over into others.
MIGRATED = {"0.1.0": {("supervision_run", "verified")}}
# These are what a release could store and those before it could not.
SHOWN = {"0.2.0": {"/runs/3/": "$0.30", "/runs/4/": "Tea or coffee?", "/runs/5/": "/pulls/2"}}


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def stored(zqk, release):
    """The release's facts, with its database in place."""
    load((FOLDER / f"{release}.sql").read_text(encoding="utf-8"), zqk)
    return json.loads((FOLDER / f"{release}.json").read_text())


def cells(zqk):
    """Every stored value of the supervisor's and of people's, by its table, row and column."""
    with closing(sqlite3.connect(zqk.home / "zqk.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        tables = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name GLOB 'supervision_*'"
        return {
            (table, row[0], column): row[column]
            for table in {"auth_user", *(name for (name,) in database.execute(tables))} - TRANSIENT
            for row in database.execute(f"SELECT rowid, * FROM {table}")
            for column in row.keys()  # noqa: SIM118 (a row iterates over its values)
        }


def altered(before, after):
    """The columns in which a stored value is no longer what it was."""
    return {(table, column) for (table, _, column), _ in before.items() - after.items()}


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
def test_it_opens_whole(zqk, stored, release):
    before = cells(zqk)

    verified = zqk("audit", "verify", "--expect", stored["audit_head"])

    assert verified.code == 0, verified.err
    assert len(before) > 1000 and altered(before, cells(zqk)) == MIGRATED.get(release, set())


@pytest.mark.slow
def test_its_backup_restores_whole(zqk, stored, release, migrated_database):
    before = cells(zqk)
    zqk.start_from(migrated_database)

    restored = zqk("restore", FOLDER / f"{release}.zip")
    verified = zqk("audit", "verify", "--expect", stored["audit_head"])

    assert (restored.code, verified.code) == (0, 0), restored.err + verified.err
    # The restore is itself an entry in the audit trail.
    head = {("supervision_audithead", "seq"), ("supervision_audithead", "hash")}
    assert altered(before, cells(zqk)) == MIGRATED.get(release, set()) | head
    assert "own-agent" in (zqk.home / "agents.toml").read_text()


@pytest.mark.slow
def test_its_pages_and_its_token_work(zqk, stored, release, tmp_path):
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

    ended = {run["id"]: (run["state"], run["verified"]) for run in runs.raise_for_status().json()["items"]}
    assert (ended[1], ended[2]) == (("completed", True), ("failed", False))
    assert "Fixed it." in pages["/runs/1/"]
    assert "gemini-cli is not installed" in pages["/runs/2/"]
    assert "it says down" in pages["/runs/2/gates/"]
    for path, words in SHOWN.get(release, {}).items():
        assert words in pages[path]


@pytest.mark.scale_out
@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.parametrize(
    "release", [*(pytest.param(each, marks=pytest.mark.exhaustive) for each in RELEASES[:-1]), RELEASES[-1]]
)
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
