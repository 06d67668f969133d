import json
import shutil
from pathlib import Path

from django.utils import timezone

from supervision.models import AgentHealth, AuditEntry, Run, RunDiff
from tests.support.repos import make_repo
from tests.support.rows import (
    add_output,
    make_attempt,
    make_decision,
    make_gate_result,
    make_project,
    make_run,
)

PROMISED = json.loads(Path(__file__).with_name("promised.json").read_text())


def test_no_promised_route_or_field_has_gone(api):
    """Add to promised.json freely. Taking from it breaks someone's script."""
    document = api.get("/openapi.json")
    routes = {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}
    assert set(PROMISED["routes"]) <= routes
    for name, fields in PROMISED["fields"].items():
        assert set(fields.split()) <= set(document["components"]["schemas"][name]["properties"]), name


def test_a_project_is_added_moved_and_removed(api, tmp_path):
    assert "not a git repository" in api("POST", "/projects", {"path": str(tmp_path)}).json()["message"]
    repo = make_repo(tmp_path / "shop", {"app.txt": ""})
    url = f"/projects/{api('POST', '/projects', {'path': str(repo)}).json()['id']}"

    shutil.move(repo, tmp_path / "store")
    assert api("GET", f"{url}/changes").status_code == 422
    other = make_repo(tmp_path / "other", {"other.txt": ""})
    assert "is a different repository" in api("PATCH", url, {"path": str(other)}).json()["message"]
    assert api("PATCH", url, {"path": str(tmp_path / "store")}).json()["path"].endswith("store")
    assert api("DELETE", url).status_code == 204
    assert api.get("/projects")["items"] == []


def test_a_change_is_written_read_and_started_once(operator, project):
    url = f"/projects/{project.pk}/changes"
    body = {"title": "Add a cart", "description": "- [ ] 1.1 Sum it", "preset": "overnight"}
    assert operator("POST", url, body).status_code == 201
    assert [task["text"] for task in operator.get(f"{url}/add-a-cart")["tasks"]] == ["1.1 Sum it"]
    assert [each["name"] for each in operator.get(f"{url}?cursor=add-a-cart")["items"]] == ["fix"]
    assert operator("GET", f"{url}/..").status_code == 404

    start = {"project_id": project.pk, "change": "add-a-cart", "priority": "high"}
    run = operator("POST", "/runs", start).json()
    assert (run["state"], run["branch"], run["priority"]) == ("queued", "zqk/add-a-cart", "high")
    assert operator("POST", "/runs", start).json()["code"] == "already-live"
    follower = operator("POST", "/runs", start | {"change": "fix", "after_run_id": run["id"]}).json()
    assert (follower["state"], follower["after_run_id"]) == ("waiting", run["id"])


def test_a_run_says_what_can_be_done_and_the_rest_is_refused(operator):
    make_run(state="completed")
    run = make_run(state="paused", need="checkpoint")
    (listed,) = operator.get("/runs?needs_person=true")["items"]
    assert listed["actions"] == ["approve", "reject", "cancel", "discard", "say"]

    assert "You can: approve" in operator("POST", f"/runs/{run.pk}/merge").json()["message"]
    rejected = operator("POST", f"/runs/{run.pk}/reject", {"note": "Too wide"}).json()
    assert (rejected["state"], rejected["need"]) == ("cancelled", None)
    assert rejected["reason"].endswith("Too wide")
    assert AuditEntry.objects.last().actor == operator.get("/me")["name"]


def test_only_the_request_that_was_read_is_answered(operator):
    run = make_run(state="running", need="permission")
    run.permission_requests.create(attempt=make_attempt(run), title="rm -r build")
    asked, url = operator.get(f"/runs/{run.pk}")["permission_request"], f"/runs/{run.pk}/answer-permission"

    assert operator("POST", url, {"request_id": asked["id"] + 1, "granted": True}).status_code == 422
    assert operator("POST", url, {"request_id": asked["id"], "granted": False}).json()["need"] is None
    assert run.permission_requests.get().granted is False


def test_comments_go_to_the_agent_and_tasks_are_ticked(operator, repo):
    paused = {"state": "paused", "need": "human-tasks", "human_tasks": ["Look", "Sign"], "tree": "1" * 40}
    run = make_run(project=make_project(path=str(repo)), **paused)
    url = f"/runs/{run.pk}"
    assert operator("POST", f"{url}/tick-task", {"task": "Look"}).json()["human_tasks"] == ["Sign"]
    for remark in ("Keep", "Drop"):
        last = operator("POST", f"{url}/comments", {"file": "a.py", "line": 3, "remark": remark}).json()
    assert operator("DELETE", f"{url}/comments/{last['id']}").status_code == 204

    assert operator("POST", f"{url}/send-comments").json()["state"] == Run.State.QUEUED
    (comment,) = operator.get(f"{url}/comments")["items"]
    assert (comment["remark"], comment["sent_with_attempt_id"]) == ("Keep", run.attempts.get().pk)


def test_a_failure_is_explained_by_attempts_decisions_and_the_diff(api):
    run = make_run(state="failed")
    attempt = make_attempt(run, outcome="failed", cause="gate-failed", prompt="Fix it")
    make_gate_result(attempt, anchors=[{"file": "a.py", "line": 3, "message": "no", "suite": "x"}])
    make_decision(
        attempt, explanation={"offer": "codex-cli", "passed_over": [{"agent": "x", "rule": "cost"}]}
    )
    assert api.get(f"/runs/{run.pk}/diff") == {"patch": ""}
    RunDiff.objects.create(run=run, patch="+fixed")

    (listed,) = api.get(f"/runs/{run.pk}/attempts")["items"]
    assert listed["gate_results"][0]["anchors"][0]["file"] == "a.py"
    assert api.get(f"/runs/{run.pk}/attempts/{attempt.pk}")["prompt"] == "Fix it"
    (decision,) = api.get(f"/decisions?run_id={run.pk}")["items"]
    assert (decision["offered_agent"], decision["passed_over"][0]["rule"]) == ("codex-cli", "cost")
    assert api.get(f"/runs/{run.pk}/diff") == {"patch": "+fixed"}


def test_the_log_is_followed_by_its_cursor(api):
    run = make_run()
    add_output(run, "one", "two")
    cursor = api.get(f"/runs/{run.pk}/events")["next_cursor"]
    url = f"/runs/{run.pk}/events?cursor={cursor}"
    assert api.get(url) == {"items": [], "next_cursor": cursor, "has_more": False}

    add_output(run, "three")
    assert [event["text"] for event in api.get(url)["items"]] == ["three"]
    assert api.get(f"{url}&output=false")["items"] == []


def test_a_harness_is_saved_only_if_it_is_valid_and_as_it_was_read(operator, project):
    url = f"/projects/{project.pk}/changes/fix/harness"
    read = operator.get(url)

    def save(**keys):
        return operator("PUT", url, {"harness": read["harness"] | keys, "fingerprint": read["fingerprint"]})

    assert save(maxStageAttempts="many").json()["problems"][0]["field"] == "maxStageAttempts"
    assert save(maxStageAttempts=4).json()["in_force"]["maxStageAttempts"] == 4
    assert save(maxStageAttempts=5).json()["code"] == "edited-meanwhile"
    (entry,) = operator.get(f"/audit?kind=harness-saved&project_id={project.pk}")["items"]
    assert json.loads(entry["data"]["after"])["maxStageAttempts"] == 4


def test_the_global_harness_is_made_where_there_was_none(api, project):
    url = f"/projects/{project.pk}/harness"
    api("PUT", url, {"harness": {"maxStageAttempts": 2}, "fingerprint": api.get(url)["fingerprint"]})
    assert api.get(f"/projects/{project.pk}/changes/fix/harness")["in_force"]["maxStageAttempts"] == 2


def test_a_broken_settings_file_can_be_read_and_mended(api, project):
    (project.root / "zqk.toml").write_text("setup = \n")
    url = f"/projects/{project.pk}/settings"
    read = api.get(url)
    assert "zqk.toml" in read["problem"]

    assert api("PUT", url, {"text": "stup = 'x'", "fingerprint": read["fingerprint"]}).status_code == 422
    saved = api("PUT", url, {"text": "setup = 'make' # why\n", "fingerprint": read["fingerprint"]}).json()
    assert (saved["text"], saved["problem"]) == ((project.root / "zqk.toml").read_text(), None)
    assert api("PUT", url, {"text": "", "fingerprint": read["fingerprint"]}).status_code == 409
    assert api.get("/audit/verification")["problem"] is None


def test_agents_come_with_what_runs_learned_of_them(api):
    AgentHealth.objects.create(agent="codex-cli", cause="not-signed-in", failed_at=timezone.now())
    agents = {agent["id"]: agent for agent in api.get("/agents")["items"]}
    assert agents["codex-cli"]["last_failure"]["cause"] == "not-signed-in"
    assert agents["claude-cli"]["last_failure"] is None
