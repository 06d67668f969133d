import csv

import pytest
from django.db import connection

from supervision.runs.audit import record


def write_entries():
    """Returns the last one's hash."""
    record("=cmd", "noted", "\x1b[31m@red")
    return record("supervisor", "decision", "Moved.", data={"supervisorDecision": {"action": "move"}}).hash


def test_export_writes_json_lines_and_csv(loop):
    write_entries()
    last = loop.audit()[-1]
    assert (last["outcome"], last["agent"]) == ("message", "supervisor")
    assert last["supervisorDecision"] == {"action": "move"}
    first, _ = csv.DictReader(loop("audit", "export", "--format", "csv").out.splitlines())
    assert (first["agent"], first["reason"]) == ("'=cmd", "'@red")


def test_verify_exits_1_once_the_trail_is_altered(loop):
    head = write_entries()
    whole = loop("audit", "verify", "--expect", head.upper())
    assert (whole.code, whole.out.split()[-1]) == (0, head)
    with connection.cursor() as database:
        database.execute("UPDATE supervision_auditentry SET actor = 'owner' WHERE seq = 1")
    altered = loop("audit", "verify")
    assert altered.code == 1
    assert "entry 1 is not as it was written" in altered.err


@pytest.mark.parametrize(("given", "code", "said"), [("", 2, "64 hex digits"), ("a" * 64, 1, "no entry has")])
def test_an_expected_hash_is_never_passed_over(loop, given, code, said):
    ran = loop("audit", "verify", "--expect", given)
    assert ran.code == code
    assert said in ran.err
