import shlex
from datetime import timedelta

import pytest
from django.utils import timezone

from supervision.models import Comment, Project, Run, RunDiff
from supervision.report import load
from supervision.report.load import load_proven_runs, load_report
from tests.support.pages import words_of
from tests.support.rows import make_attempt, make_decision, make_entry, make_project, make_run, make_user
from zqk_site.cli.report_text import report_lines

pytestmark = pytest.mark.django_db

PATCH = """diff --git a/app.py b/app.py
@@ -1,1 +1,2 @@
-old
+new
+newer
diff --git a/openspec/changes/fix/tasks.md b/openspec/changes/fix/tasks.md
@@ -1,1 +1,1 @@
-- [ ] Do it
+- [x] Do it
"""


def ago(**length):
    return timezone.now() - timedelta(**length)


def report(**length):
    return load_report(ago(**length or {"hours": 12}))


def proved_run(level="proven", concerns=(), **fields):
    proof = {"level": level, "tests": ["test_total"], "reasons": [], "unmet": [], "notes": []}
    proof["concerns"] = [
        {"kind": "stray-file", "text": text, "file": None, "line": None} for text in concerns
    ]
    passed = {"tree": "t", "passed_tree": "t", "passed_recipes": None, "proved_work": f"{'0' * 40}..t"}
    return make_run(**{"state": "completed", "proof": proof} | passed | fields)


@pytest.mark.parametrize(
    ("fields", "section", "command", "stays"),
    [
        ({"state": "paused", "need": "question"}, "questions", "zqk answer {} 'Your answer' --follow", True),
        ({"state": "paused", "need": "checkpoint"}, "questions", "zqk approve {} --follow", True),
        ({"state": "paused", "need": "suspect"}, "suspect", "zqk retry {} --follow", True),
        ({"state": "paused", "need": "no-change"}, "failures", "zqk retry {} --follow", True),
        ({"state": "failed"}, "failures", "zqk retry {} --follow", True),
        ({"state": "completed"}, "review", "zqk merge {}", True),
        ({"state": "waiting"}, "in-progress", None, True),
        ({"state": "completed", "disposition": "merged"}, "landed", None, False),
        ({"state": "failed", "disposition": "discarded"}, "closed", None, False),
        ({"state": "cancelled"}, "closed", None, False),
    ],
)
def test_a_run_has_one_section_and_only_a_settled_one_ages_out(fields, section, command, stays):
    run = make_run(**fields, state_since=ago(days=30))
    (entry,) = report(days=31).entries
    assert (entry.section.key, entry.next_command) == (section, command and command.format(run.pk))
    assert len(report().entries) == stays


@pytest.mark.parametrize(
    ("entry", "section", "command"),
    [
        ({"state": "queued"}, "in-progress", None),
        ({"state": "waiting", "problem": "checkout"}, "failures", "zqk merge {}"),
        ({"problem": "red-gates"}, "failures", "zqk update {} --follow"),
        ({"problem": "target-gone"}, "failures", "zqk merge {} --into BRANCH"),
        ({"problem": "already-landed"}, "failures", "zqk discard {}"),
        (
            {"problem": "unmarked-conflict", "files": ["my logo.png"]},
            "failures",
            "zqk update {} --keep run './my logo.png' --follow",
        ),
        ({"problem": "conflict", "tip": "since reworked"}, "review", "zqk merge {}"),
        ({"problem": "withdrawn"}, "review", "zqk merge {}"),
    ],
)
def test_the_merge_queues_last_word_gives_the_next_step(entry, section, command):
    run = make_entry(**{"state": "taken-out"} | entry).run
    Run.objects.update(state_since=ago(days=30))
    (shown,) = report().entries
    assert (shown.section.key, shown.next_command) == (section, command and command.format(run.pk))


def test_the_page_the_api_and_the_terminal_give_the_same_runs_in_the_same_order(client):
    client.force_login(make_user("viewer"))
    landed = proved_run(disposition="merged", title="Landed one")
    ready = proved_run(concerns=["<i>notes.txt</i> is stray."], assumptions=["Cents."], title="Ready one")
    failed = make_run(state="failed", title="Failed one")
    suspect = proved_run("suspect", state="paused", need="suspect", title="Suspect one")
    asking = make_run(state="paused", need="question", last_question="Which tax?", title="Asking one")
    RunDiff.objects.create(run=ready, patch=PATCH)
    make_attempt(ready, cost_usd=1.5)
    make_attempt(landed, cost_usd=40, started_at=ago(days=2), ended_at=ago(days=2))
    runs = [asking, suspect, failed, ready, landed]

    shown = client.get("/api/v1/report").json()
    page = client.get("/report/").text
    text = "\n".join(report_lines(report()))

    assert [run["id"] for run in shown["runs"]] == [run.pk for run in runs]
    assert sorted(runs, key=lambda run: page.index(f'id="run-{run.pk}"')) == runs
    assert sorted(runs, key=lambda run: text.index(run.change.title)) == runs
    assert (shown["totals"]["needs_person"], shown["totals"]["cost_usd"]) == (3, 1.5)
    assert shown["runs"][3]["diff"] == {"files": 1, "added": 2, "removed": 1, "is_cut": False}
    for words in (
        "3 runs need you",
        "$1.50 spent",
        "Which tax?",
        "is stray.",
        "Cents.",
        f"zqk merge {ready.pk}",
    ):
        assert words in page and words in text
    assert "<i>" not in page and "/actions/" not in page


def test_a_wait_for_quota_lasts_until_the_next_attempt_and_is_cut_to_the_period(client):
    client.force_login(make_user("viewer"))
    now = timezone.now()
    hours = [now - timedelta(hours=count) for count in range(8)]
    run = make_run(state="completed")
    limited = make_attempt(
        run, outcome="failed", cause="quota-exhausted", started_at=hours[7], ended_at=hours[6]
    )
    make_decision(limited, action="repeat", created_at=hours[6], due_at=hours[1])
    make_attempt(run, started_at=hours[3], ended_at=hours[2])

    (entry,) = report().entries
    assert [(span.kind, span.seconds / 3600) for span in entry.spans] == [
        ("failed", 1),
        ("quota", 3),
        ("work", 1),
    ]
    make_decision(
        make_attempt(make_run(), cause="rate-limited", started_at=None), created_at=hours[5], due_at=hours[3]
    )
    assert load_report(hours[4]).quota_seconds == 3600
    assert "3h waited for quota" in words_of(client.get("/report/"))
    assert 'class="wait" x="20.00%" width="60.00%"' in client.get("/report/").text


def test_only_work_that_calls_for_no_second_look_counts_as_proven():
    plain = proved_run()
    follower = proved_run(after=plain)
    doubtful = proved_run(concerns=["A test expects something else."])
    proved_run(after=doubtful)
    proved_run(after=proved_run(after=doubtful, disposition="discarded"))
    proved_run(after=proved_run(after=doubtful, disposition="discarded", state_since=ago(days=30)))
    proved_run(after=make_run(state="cancelled", state_since=ago(days=30)))
    proved_run("nothing-broke")
    proved_run(passed_tree="an older one")
    proved_run(review="changes-needed", reviewed_tree="t")
    Comment.objects.create(run=proved_run(), file="app.py", line=1, remark="Why?")
    proved_run().messages.create(author="owner", text="Use cents.")
    make_entry(proved_run(), state="taken-out", problem="red-gates")
    assert shlex.split(report().merge_command) == ["zqk", "merge", str(plain.pk), str(follower.pk)]
    assert load_proven_runs(None) == [plain, follower]


def test_a_long_report_has_pages_and_its_totals_count_them_all(client, loop, monkeypatch):
    monkeypatch.setattr(load, "PAGE_RUNS", 2)
    client.force_login(make_user("viewer"))
    landed = proved_run(disposition="merged")
    limited = make_attempt(landed, cause="rate-limited", started_at=None)
    make_decision(limited, created_at=ago(hours=3), due_at=ago(hours=2))
    doubtful = proved_run("nothing-broke")
    follower = proved_run(after=doubtful)
    plain = proved_run()
    failed = make_run(state="failed", state_since=ago(days=30))

    pages = [client.get(f"/api/v1/report?page={number}").json() for number in (1, 2, 3)]

    assert [[run["id"] for run in page["runs"]] for page in pages] == [
        [failed.pk, doubtful.pk],
        [follower.pk, plain.pk],
        [landed.pk],
    ]
    assert [(page["page"], page["pages"], page["proven"]) for page in pages] == [
        (1, 3, []),
        (2, 3, [plain.pk]),
        (3, 3, []),
    ]
    for totals in (page["totals"] for page in pages):
        assert (totals["runs"], totals["needs_person"], totals["sections"]["review"]) == (5, 1, 3)
        assert round(totals["quota_wait_seconds"]) == 3600
    first = client.get("/report/")
    assert 'href="?page=3#landed"' in first.text and "To review 1 of 3" in words_of(first)
    assert loop("report", "--page", 2).out.endswith("runs 3 to 4 of 5. For more, add --page 3.\n")
    assert (loop("report", "--page", 0).code, client.get("/api/v1/report?page=0").status_code) == (2, 422)


def test_a_project_and_a_period_are_chosen_in_the_address(client):
    client.force_login(make_user("viewer"))
    make_run(project=make_project("shop"), state="failed")
    old = make_run(project=make_project("billing"), state="cancelled", state_since=ago(days=2))

    def listed(query):
        return [run["id"] for run in client.get(f"/api/v1/report?{query}").json()["runs"]]

    assert listed(f"project_id={old.project_id}") == []
    assert listed(f"project_id={old.project_id}&since={'9' * 30}d") == [old.pk]
    assert client.get(f"/api/v1/report?project_id={Project.objects.last().pk + 9}").status_code == 404
    for path in ("/report/", "/api/v1/report"):
        refused = client.get(f"{path}?since=12")
        assert refused.status_code == 422 and "Write it as 12h" in refused.text
