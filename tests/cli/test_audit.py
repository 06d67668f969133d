import csv
import sqlite3
from contextlib import closing

import pytest

WRITE = """
from supervision.runs.audit import record
record("=cmd", "noted", "\\x1b[31m@red")
print(record("supervisor", "decision", "Moved.", data={"supervisorDecision": {"action": "move"}}).hash)
"""


def test_export_writes_json_lines_and_csv(zqk):
    zqk.python(WRITE)
    last = zqk.audit()[-1]
    assert (last["outcome"], last["agent"]) == ("message", "supervisor")
    assert last["supervisorDecision"] == {"action": "move"}
    first, _ = csv.DictReader(zqk("audit", "export", "--format", "csv").out.splitlines())
    assert (first["agent"], first["reason"]) == ("'=cmd", "'@red")


def test_verify_exits_1_once_the_trail_is_altered(zqk):
    head = zqk.python(WRITE)
    whole = zqk("audit", "verify", "--expect", head.upper())
    assert (whole.code, whole.out.split()[-1]) == (0, head)
    with closing(sqlite3.connect(zqk.home / "zqk.sqlite3")) as database, database:
        database.execute("UPDATE supervision_auditentry SET actor = 'owner' WHERE seq = 1")
    altered = zqk("audit", "verify")
    assert altered.code == 1
    assert "entry 1 is not as it was written" in altered.err


@pytest.mark.parametrize(("given", "code", "said"), [("", 2, "64 hex digits"), ("a" * 64, 1, "no entry has")])
def test_an_expected_hash_is_never_passed_over(zqk, given, code, said):
    ran = zqk("audit", "verify", "--expect", given)
    assert ran.code == code
    assert said in ran.err
