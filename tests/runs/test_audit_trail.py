import csv
import hashlib
import json

import pytest
from django.db import connection, transaction

from supervision.models import AuditEntry, AuditHead
from supervision.models.audit import AppendOnly
from supervision.runs import audit_trail
from supervision.runs.audit import record, record_action
from supervision.runs.audit_trail import as_csv, as_jsonl, in_order, verify
from tests.support.rows import make_project, make_run

pytestmark = pytest.mark.django_db


@pytest.fixture
def trail():
    return [record("owner", "noted", f"Note {n}.", data={"n": n / 10}) for n in range(1, 6)]


def tamper(*statements):
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement.replace("TRAIL", AuditEntry._meta.db_table))


def exported(write):
    return list(write(in_order(AuditEntry.objects.all())))


def test_an_untouched_trail_is_whole_across_pages(trail, monkeypatch):
    monkeypatch.setattr(audit_trail, "_PAGE", 2)
    assert verify() == audit_trail.Verification(5, trail[-1].hash)


@pytest.mark.parametrize(
    "change",
    [
        "actor = 'other'",
        "kind = 'other'",
        "reason = 'Other.'",
        "project_path = '/other'",
        "change = 'other'",
        "run_id = 7",
        "stage = 'git'",
        "at = '2020-01-01 00:00:00'",
        "at = 'no time'",
        "data_json = '{}'",
        "data_json = '{not JSON'",
        "data_json = '[1]'",
        "reason = x'00ff'",
        "previous_hash = ''",
        "hash = 'f00d'",
    ],
)
def test_an_altered_entry_is_named_and_can_still_be_exported(trail, change):
    tamper(f"UPDATE TRAIL SET {change} WHERE seq = 3")
    assert verify().problem == "entry 3 is not as it was written"
    assert (len(exported(as_jsonl)), len(exported(as_csv))) == (5, 6)


@pytest.mark.parametrize(
    ("statements", "problem"),
    [
        (["DELETE FROM TRAIL WHERE seq = 1"], "entry 1 is missing"),
        (["DELETE FROM TRAIL WHERE seq = 3"], "entry 3 is missing"),
        (["DELETE FROM TRAIL WHERE seq > 3"], "the entries after 3 are missing"),
        (["DELETE FROM TRAIL"], "the entries after 0 are missing"),
        (["DELETE FROM supervision_audithead"], "entry 5 lies past the chain's recorded end"),
        (["UPDATE TRAIL SET seq = 0 WHERE seq = 5"], "entry 0 is not as it was written"),
        (
            [f"UPDATE TRAIL SET seq = {new} WHERE seq = {old}" for old, new in ((2, 9), (3, 2), (9, 3))],
            "entry 2 is not as it was written",
        ),
    ],
)
def test_removed_reordered_and_truncated_entries_show(trail, statements, problem):
    tamper(*statements)
    assert verify().problem == problem


@pytest.mark.parametrize(
    ("seq", "problem"),
    [
        (3, "entry 4 does not follow from the one before it"),
        (5, "entry 5 is not the one that the chain ended in"),
    ],
)
def test_giving_an_altered_entry_a_fitting_hash_does_not_hide_it(trail, seq, problem):
    entry = trail[seq - 1]
    entry.reason = "Other."
    tamper(f"UPDATE TRAIL SET reason = 'Other.', hash = '{entry.compute_hash()}' WHERE seq = {seq}")
    assert verify().problem == problem


def test_only_a_hash_kept_elsewhere_shows_a_chain_cut_with_its_head(trail):
    tamper("DELETE FROM TRAIL WHERE seq > 3")
    AuditHead.objects.update(seq=3, hash=trail[2].hash)
    assert not verify().problem
    assert not verify(trail[1].hash).problem
    assert verify(trail[4].hash).problem == f"no entry has the hash {trail[4].hash}"


def test_the_models_refuse_to_change_an_entry(trail):
    entries = AuditEntry.objects.all()
    for change in (trail[0].save, trail[0].delete, entries.delete, lambda: entries.update(actor="other")):
        with pytest.raises(AppendOnly):
            change()


def test_an_entry_is_undone_with_its_transaction_and_leaves_no_gap(trail):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        record("owner", "noted", "Undone.").seq / 0
    assert record("owner", "noted", "Kept.").seq == verify().entries == 6


def test_entries_outlive_their_project():
    run = make_run("fix")
    record_action(run, "owner", "run-approved", "Approved.")
    run.project.delete()
    assert (verify().entries, AuditEntry.objects.get().change) == (1, "fix")


def test_an_export_holds_all_that_its_hashes_cover():
    run = make_run("café")
    record_action(run, "owner", "run-retried", "Again — please.", {"agent": "codex-cli", "cost": 0.1})
    [line] = map(json.loads, exported(as_jsonl))
    named = [line[name] for name in ("previousHash", "seq", "timestamp", "agent", "kind", "cwd", "change")]
    fields = [*named, int(line["runId"]), line["stage"], line["reason"], json.dumps(line["data"])]
    assert hashlib.sha256(json.dumps(fields).encode()).hexdigest() == line["hash"]
    assert (line["agent"], line["data"]["agent"]) == ("owner", "codex-cli")


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "\x1b[0m=1"])
def test_a_formula_stays_text_in_csv(formula):
    record(formula, "noted", formula, change=formula, stage=formula, project=make_project(path=formula))
    [row] = csv.DictReader(exported(as_csv))
    assert {row[name][0] for name in ("agent", "reason", "change", "stage", "cwd")} == {"'"}


@pytest.mark.parametrize("write", [as_csv, as_jsonl])
def test_no_escape_code_reaches_an_export(write):
    text = "a\x1b]0;title\x07b\x1b[31mc\x9b\u202e"
    record(text, "noted", text, change=text, project=make_project(path=text), data={"said": text})
    assert not set("".join(exported(write))) & set("\x1b\x07\x9b\u202e")


def test_commas_quotes_and_line_ends_stay_in_their_cell():
    record("owner", "noted", 'One, "two"\nthree')
    assert [row["reason"] for row in csv.DictReader(exported(as_csv))] == ['One, "two"\nthree']
