"""Stores a small home of this release and its backup, which every later one must open and restore.

    python -m tests.stored_homes.make

Run it when a release's migrations are final. Never edit or remake the files of an earlier release.
"""

import json
import re
import shutil
import socket
import sqlite3
import sys
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.forges.gitea import GiteaServer
from tests.support.money import WORK, claude, costing
from tests.support.needs import ROOT
from tests.support.repos import make_repo
from tests.support.shop import CHECK
from tests.support.zqk import Zqk, acting, add_change

# Paths are hashed into the audit chain and can't be scrubbed afterwards, so this one is the same anywhere.
FOLDER = Path("/tmp/zqk-stored-home")
SETTINGS = """
[[gates]]
name = "tests"
command = "sh check.sh"

[[goals]]
name = "coverage"
description = "Line coverage"
command = "echo 61"
target = 90
direction = "at-least"
start = 2026-01-01
deadline = 2036-01-01
"""
HYPOTHESIS = """actions.add_hypothesis(
    change=Change.objects.get(name="stuck"), actor="owner",
    invalidated_approach="Renaming the café's menu", failure_reason="The check reads app.txt")"""


def make_shop(folder):
    repo = make_repo(folder / "shop", {"app.txt": "broken\n", "check.sh": CHECK, "zqk.toml": SETTINGS})
    add_change(repo, "fix")
    add_change(repo, "stuck", agent="gemini-cli", **acting("wrong"))
    return repo


def live_a_little(zqk):
    """Returns the API token."""
    repo = make_shop(FOLDER)
    zqk.actor(apply="echo fixed > app.txt; tick; echo Fixed it.")
    zqk.actor(
        "wrong", apply=[f"echo {word} > app.txt; tick; echo I wrote {word}." for word in ("up", "down")]
    )
    assert (zqk.run(repo, "fix").code, zqk.run(repo, "stuck").code) == (0, 1)
    zqk.python(HYPOTHESIS)
    assert zqk("goals", "check", "--repo", repo, "--json").json["action"] == "created"
    spend_and_merge(zqk, repo)
    leave_a_question(zqk, repo)
    open_a_pull_request(zqk, repo)
    assert zqk("users", "add", "keeper", "--role", "admin").code == 0
    return zqk("users", "token", "keeper").out.strip()


def spend_and_merge(zqk, repo):
    claude(zqk, apply=f"{WORK}; {costing(0.25, tokens=1200)}", verify=costing(0.05, tokens=300))
    assert zqk.run(repo, add_change(repo, "paid", agent="claude-cli")).code == 0
    assert zqk("merge", 3).code == 0


def leave_a_question(zqk, repo):
    zqk.actor("curious", apply="echo draft > menu.txt; zqk ask 'Tea or coffee?'")
    assert zqk.run(repo, add_change(repo, "menu", agent="curious")).json["question"]
    assert zqk("say", 4, "Keep it short.").code == 0


def open_a_pull_request(zqk, repo):
    zqk.actor("helpful", apply="echo Welcome. > sign.txt; tick; echo Added a sign.")
    with closing(GiteaServer()) as server, closing(server.new_project(repo)) as forge:
        zqk.env[forge.TOKEN_ENV] = forge.tokens["bot"]
        (repo / "zqk.toml").write_text(SETTINGS + forge.table(agent="helpful"))
        assert (
            zqk("new", "--issue", forge.open_issue("Add a sign"), "--name", "sign", "--repo", repo).code == 0
        )
        assert zqk.run(repo, "sign").json["pull_request"]


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        # A search index is dumped twice: as its own tables, and as rows that can't be put back.
        statements = [each for each in database.iterdump() if not re.match(r'INSERT INTO "\w+_text" ', each)]
    text = "\n".join(statements) + "\n"
    text = text.replace(f"'{socket.gethostname().partition('.')[0]}-", "'host-")  # in workers' names
    for private in (ROOT, Path.home(), Path(sys.prefix)):
        assert f"{private}/" not in text, f"{private} is in the dump"
    return text


def load(text, zqk):
    (path := zqk.home / "zqk.sqlite3").unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(text)


def store_backup(text, zqk, release):
    """It is made from the dump, in a new home, so that it holds nothing of this machine either."""
    load(text, zqk)
    zqk.add_agent("own", command=["own-agent"], provider="local", protocol="text")
    saved = zqk("backup", Path(__file__).with_name(f"{release}.zip"))
    assert saved.code == 0, saved.err


def main():
    release = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    FOLDER.mkdir()
    try:
        with closing(Zqk(FOLDER, FOLDER / "path", LOGNAME="owner", TZ="UTC")) as zqk:
            facts = {"user": "keeper", "token": live_a_little(zqk), "audit_head": zqk.audit()[-1]["hash"]}
            text = dump(zqk.home / "zqk.sqlite3")
        with closing(Zqk(FOLDER / "again", FOLDER / "path", LOGNAME="owner", TZ="UTC")) as zqk:
            store_backup(text, zqk, release)
    finally:
        shutil.rmtree(FOLDER)
    Path(__file__).with_name(f"{release}.sql").write_text(text, encoding="utf-8")
    Path(__file__).with_name(f"{release}.json").write_text(json.dumps(facts, indent=2) + "\n")
    print(f"Stored the home of release {release}: {len(text):,} characters.")


if __name__ == "__main__":
    main()
