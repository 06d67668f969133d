from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from supervision.models import Worker
from supervision.runs.presence import present
from tests.support.rows import make_run

pytestmark = pytest.mark.usefixtures("as_viewer")


def make_worker(name="far", **fields):
    return Worker.objects.create(name=name, **{"host": name, "hostname": name, "pid": 1, "slots": 2} | fields)


def fleet(client):
    return client.get("/workers/").context["fleet"]


def test_with_no_worker_it_says_how_to_start_one(client):
    assert "No worker is running" in client.get("/workers/").text


def test_each_worker_has_its_state_and_its_runs(client):
    long_ago = timezone.now() - timedelta(hours=1)
    make_worker("idle")
    make_worker("full", slots=1)
    make_worker("silent", seen_at=long_ago)
    make_worker("killed", host=settings.ZQK_HOST_ID)
    run = make_run(state="running", worker="full")
    with present(make_worker("paused", host=settings.ZQK_HOST_ID, seen_at=long_ago)):
        found = fleet(client)
    assert {member.worker.name: (member.state, member.runs) for member in found.members} == {
        "idle": ("idle", []),
        "full": ("full", [run]),
        "silent": ("lost", []),
        "killed": ("lost", []),
        "paused": ("not reporting", []),
    }
    assert found.slots == 3


def test_a_run_whose_worker_is_gone_is_named(client):
    make_run("<b>fix", state="running", worker="gone")
    page = client.get("/workers/").text
    assert "1 run lost its worker" in page
    assert "&lt;b&gt;fix" in page


@pytest.mark.parametrize(
    ("worker", "run", "why"),
    [
        ({}, {}, "about to take it"),
        ({}, {"reason": "Waiting for a worker that can see /srv."}, "can see /srv"),
        ({"slots": 1}, {}, "Every slot is in use"),
        ({"only_runs": [0]}, {}, "No worker can take it"),
        ({}, {"host": "other"}, "the machine that holds its worktree"),
        ({}, {"settings": {"max_concurrent_runs": 1}}, "1 run at a time"),
    ],
)
def test_the_queue_says_why_each_run_waits(client, worker, run, why):
    make_worker(**worker)
    make_run(state="running", worker="far")
    make_run(state="queued", due_at=timezone.now(), **run)
    [(_, said)] = fleet(client).queue
    assert why in said


def test_runs_that_wait_for_a_time_or_another_run_come_after_those_that_are_due(client):
    make_worker()
    make_run(state="waiting", reason="Waiting for cart (run 9) to pass.", priority=3)
    make_run(state="waiting", reason="Out of quota.", due_at=timezone.now() + timedelta(hours=1), priority=3)
    make_run(state="queued", due_at=timezone.now())
    found = fleet(client)
    assert [why.split()[0] for _, why in found.queue] == ["A", "Out", "Waiting"]
    assert found.queue_length == 3


def test_a_worker_that_does_not_report_is_about_to_take_nothing(client):
    make_run(state="queued", due_at=timezone.now())
    with present(make_worker(host=settings.ZQK_HOST_ID, seen_at=timezone.now() - timedelta(hours=1))):
        page, board = client.get("/workers/").text, client.get("/").text
    assert "No worker that could take it is reporting" in page and "about to take it" not in page
    assert "No worker is reporting" in page and "No worker is reporting" in board


def test_no_servers_address_is_shown(client, settings):
    settings.ZQK_REDIS_URL = "redis://:fake-password@127.0.0.1:1/0"
    page = client.get("/workers/").text
    assert "Redis" in page
    assert "fake-password" not in page
