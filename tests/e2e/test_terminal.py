"""The commands on runs and people as real processes, and notifications from real workers."""

import os
import pty
import signal

import httpx
import pytest

from tests.support.racing import race
from tests.support.repos import git, make_repo, write_files
from tests.support.shop import FIX, GATE
from tests.support.webhook import Webhook
from tests.support.zqk import add_change, wait_for

embedded = pytest.mark.parametrize("set_up", ["embedded"])


def notify(zqk, webhook):
    zqk.python(
        "from supervision.notifications.targets import add_target\n"
        f"add_target(name='hook', url='{webhook.url}', actor='owner')"
    )


@embedded
@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_failed_run_is_read_and_retried_with_no_server_and_each_end_is_notified(zqk, repo):
    actor = zqk.actor(apply=[r"printf '\033]0;title\007wrong\n'; echo wrong > app.txt; tick", FIX])
    add_change(repo)
    with Webhook() as webhook:
        notify(zqk, webhook)
        assert zqk.run(repo).code == 1
        assert webhook.titles == ["shop: fix failed"]

        assert zqk("status").out.splitlines()[1].split()[:4] == ["1", "shop", "fix", "failed"]
        assert "zqk retry 1" in zqk("status", "fix").out
        log = zqk("logs", "fix", cwd=repo).out
        assert "    wrong\n" in log
        assert "\x1b" not in log

        retried = zqk("retry", "1", "--note", "Write fixed.", "--follow")
        assert retried.code == 0, retried
        assert webhook.titles[1:] == ["shop: fix completed"]
    assert "Write fixed." in actor.prompts()[1]
    assert zqk("status", "1", "--json").json["actions"][0] == "merge"


@embedded
@pytest.mark.slow
def test_the_terminal_alone_goes_from_init_to_a_merged_change(zqk, tmp_path):
    test = "def test_app():\n    assert open('app.txt').read() == 'fixed\\n'\n"
    files = {"app.txt": "broken\n", "pytest.ini": "", "tests/test_app.py": test}
    repo = make_repo(tmp_path / "theirs", files)
    zqk.actor(apply=FIX)

    for command in ("init", "new Fix --agent actor", "run fix", "diff fix", "merge fix"):
        ran = zqk(*command.split(), cwd=repo)
        assert ran.code == 0 and "No gate" not in ran.err, ran

    assert (repo / "app.txt").read_text() == "fixed\n"
    assert git(repo, "branch", "--list", "zqk/*") == ""


@embedded
@pytest.mark.slow
@pytest.mark.parametrize(
    "is_stopped", [pytest.param(False, marks=pytest.mark.exhaustive), True], ids=["to-its-end", "sigterm"]
)
def test_the_result_comes_while_a_slow_teardown_goes_on(zqk, repo, tmp_path, is_stopped):
    go, done = tmp_path / "go", tmp_path / "done"
    # It fails at once in the clean checkout, and that must not change the outcome either.
    teardown = "case $ZQK_RUN_ID in clean_*) exit 5;; esac; "
    teardown += f"touch {go}.asked; until [ -e {go} ]; do sleep 0.1; done; touch {done}; exit 4"
    write_files(repo, {"zqk.toml": f'teardown = "{teardown}"\n{GATE}'})
    zqk.actor(apply=FIX)
    started = zqk.start("run", add_change(repo), "--json", cwd=repo)

    if is_stopped:
        wait_for(go.with_suffix(".asked").exists)
        ran = started.stop()
    else:
        started.says("Waiting for teardown")
        assert '"completed"' in started.out.read_text()
        go.touch()
        ran = started.finish()
        assert done.exists() and "teardown exited 4" in ran.err

    assert (ran.code, ran.json["outcome"]) == (0, "completed")


@embedded
@pytest.mark.slow
@pytest.mark.exhaustive
def test_discard_asks_at_a_terminal(zqk, repo):
    zqk.actor(apply=FIX)
    zqk.run(repo, add_change(repo))
    keyboard, terminal = pty.openpty()
    with open(keyboard), open(terminal):
        for answer, code, branches in [(b"\n", 1, "zqk/fix"), (b"y\n", 0, "")]:
            os.write(keyboard, answer)
            assert zqk("discard", "fix", stdin=terminal).code == code
            assert git(repo, "branch", "--list", "zqk/*").strip() == branches


@embedded
@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_checkpoint_is_approved_and_the_next_rejected(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo, autonomyLevel="assisted")
    assert zqk.run(repo).code == 3

    assert zqk("approve", "fix", "--follow").code == 3
    assert zqk("approve", "fix", "--deny", "--note", "Not today").out.endswith("Not today\n")
    again = zqk("approve", "fix")
    assert (again.code, "Can't approve run 1" in again.err) == (2, True)


@embedded
@pytest.mark.slow
@pytest.mark.exhaustive
def test_an_agents_request_is_read_and_denied(zqk, repo):
    zqk.actor()
    zqk("run", add_change(repo), "--repo", repo, "--detach")
    zqk.python(
        "Run.objects.update(state='running', need='permission'); stage = Stage.objects.first()\n"
        "attempt = Attempt.objects.create(run_id=1, stage=stage, number=1, agent='actor')\n"
        "PermissionRequest.objects.create(run_id=1, attempt=attempt, title='Run', detail='rm -r build')"
    )

    assert "rm -r build" in zqk("status", "1").out
    assert zqk("approve", "1", "--request", "2").code == 2
    assert "denied" in zqk("approve", "1", "--request", "1", "--deny").out


@pytest.mark.slow
@pytest.mark.exhaustive
def test_following_a_log_only_reads_and_ends_with_the_run_which_two_workers_notify_once(zqk, repo):
    zqk.actor(apply="echo Working.; sleep 120")
    add_change(repo)
    with Webhook() as webhook:
        notify(zqk, webhook)
        for _ in range(2):
            zqk.start("worker")
        zqk("run", "fix", "--repo", repo, "--detach")
        leaving, staying = zqk.start("logs", "1", "-f"), zqk.start("logs", "1", "-f", "--json")
        leaving.says("Working")
        assert leaving.stop(signal.SIGINT).code == 130

        assert zqk("cancel", "fix").out == "Run 1 of fix is cancelled.\n"

        events = staying.finish().lines
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        assert "cancelled" in [event["kind"] for event in events]
        wait_for(lambda: zqk.python("print(Delivery.objects.filter(state='sent').count())") == "1")
        assert webhook.titles == ["shop: fix was cancelled"]


@embedded
@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_name_that_two_projects_share_is_never_guessed_at(zqk, repo, tmp_path):
    zqk.actor()
    other = make_repo(tmp_path / "other", {"app.txt": ""})
    for each in (repo, other):
        zqk("run", add_change(each), "--repo", each, "--detach")

    unsure, unknown = zqk("cancel", "fix"), zqk("cancel", "1", "9" * 30)
    assert (unsure.code, unknown.code) == (2, 2)
    assert "--repo" in unsure.err
    assert zqk("cancel", "fix", cwd=other).out == "Run 2 of fix is cancelled.\n"
    status = zqk("status", "--json")
    assert {run["id"]: run["state"] for run in status.lines} == {1: "queued", 2: "cancelled"}
    assert "No worker" in status.err


@pytest.mark.slow
@pytest.mark.exhaustive
def test_people_made_at_the_terminal_can_use_the_server(zqk, repo, tmp_path):
    zqk.actor(apply=FIX)
    add_change(repo)
    (tmp_path / "password").write_bytes(b"correct horse battery\r\n")
    with zqk.serving("--repo", repo) as served, httpx.Client(base_url=served.url, trust_env=False) as client:
        assert client.get(zqk("users", "link").out.strip()).status_code == 302
        assert zqk("users", "add", "nightly", "--role", "operator").out.startswith(f"{served.url}/sign-in/")
        with (tmp_path / "password").open() as password:
            assert zqk("users", "password", "nightly", stdin=password).code == 0
        form = {"name": "nightly", "password": "correct horse battery"}
        csrf = {"X-CSRFToken": client.cookies["zqk_csrf"]}
        assert client.post("/sign-in/", data=form, headers=csrf).status_code == 302

        client.headers["Authorization"] = f"Bearer {zqk('users', 'token', 'nightly').out.strip()}"
        start = {"json": {"project_id": 1, "change": "fix"}, "headers": {"Idempotency-Key": "tonight"}}
        answers = race(lambda _: client.post("/api/v1/runs", timeout=60, **start))
        assert {(each.status_code, each.json()["id"]) for each in answers} == {(201, 1)}
        assert zqk("logs", "1", "--follow").code == 0
        assert client.post("/api/v1/runs/1/merge", timeout=60).json()["disposition"] == "merged"

        assert zqk("users", "list").out.splitlines()[-1].split() == [
            "1",
            "nightly",
            "operator",
            "never",
            "terminal",
        ]
        zqk("users", "revoke", "1")
        assert client.get("/api/v1/me").status_code == 401
    assert (repo / "app.txt").read_text() == "fixed\n"
    assert "last admin" in zqk("users", "remove", "admin").err
