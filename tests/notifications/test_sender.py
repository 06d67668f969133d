from threading import Thread

import pytest
from django.db import connection
from django.utils import timezone

from supervision.models import AuditEntry, Delivery
from supervision.notifications import sender
from supervision.notifications.address import remember_address
from supervision.notifications.notices import TOPICS
from supervision.notifications.targets import add_target
from supervision.notifications.transport import as_plain_text
from supervision.runs.audit import record
from tests.support.racing import race
from tests.support.rows import make_project
from tests.support.webhook import SECRET, Webhook
from tests.support.zqk import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


def aim_at(webhook, name="hook", query="", **fields):
    return add_target(name=name, url=webhook.url + query, actor="owner", **fields)


def happen(kind="run-failed", reason="It stopped.", change="fix", project=None):
    project = project or make_project(path=f"/srv/{AuditEntry.objects.count()}/shop")
    record("supervisor", kind, reason, project=project, change=change, run_id=7, data={"goal": "coverage"})


def send():
    for target_id in sender.due_targets():
        sender.send_due(target_id)


def let_time_pass():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def test_each_kind_of_news_is_sent_once_in_order_and_nothing_else_is(webhook):
    remember_address("http://127.0.0.1:8000/")
    happen(change="before-the-target")
    aim_at(webhook)
    for kind in ("run-started", *TOPICS):
        happen(kind)

    send()
    send()

    assert webhook.titles == [
        "shop: fix needs you",
        "shop: fix completed",
        "shop: fix failed",
        "shop: fix hit a budget",
        "shop: fix was cancelled",
        "shop: goal coverage was escalated",
    ]
    assert webhook.received[2]["message"] == "It stopped.\nhttp://127.0.0.1:8000/runs/7/"


def test_a_target_hears_only_of_its_kinds_and_its_project(webhook):
    project = make_project(path="/srv/mine")
    aim_at(webhook, kinds=["run-failed"], project=project)
    happen()
    happen("run-completed", project=project)
    happen(project=project)
    send()
    assert webhook.titles == ["mine: fix failed"]


def test_a_failure_is_tried_again_after_a_wait(webhook):
    webhook.statuses = [503]
    aim_at(webhook)
    happen()

    send()
    send()
    assert (len(webhook.received), Delivery.objects.get().problem) == (1, "The service answered 503.")

    let_time_pass()
    send()
    assert (len(webhook.received), Delivery.objects.get().state) == (2, "sent")


def test_waits_grow_until_it_is_given_up_and_the_address_is_never_told(webhook, caplog):
    webhook.statuses = [500] * 20
    aim_at(webhook)
    happen()
    waits = []
    while let_time_pass() or sender.due_targets():
        send()
        row = Delivery.objects.get()
        waits.append(row.due_at and (row.due_at - row.tried_at).total_seconds())

    assert (len(waits), waits.pop(), row.state) == (9, None, "failed")
    assert waits == sorted(waits)
    assert "Gave up" in caplog.text
    assert SECRET not in str([caplog.text, *AuditEntry.objects.values(), *Delivery.objects.values()])


def test_what_a_dead_worker_was_sending_is_taken_over_once_its_lease_is_up(webhook):
    aim_at(webhook)
    happen(change="first")
    happen(change="second")
    sender._claim_delivery(*sender.due_targets())

    send()
    assert webhook.titles == []
    let_time_pass()
    send()
    assert webhook.titles == ["shop: first failed", "shop: second failed"]


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_send_one_for_each_event_and_target(webhook):
    aim_at(webhook, "one")
    aim_at(webhook, "two")
    for number in range(8):
        happen(change=f"c{number}")

    race(lambda _: send())
    send()

    assert sorted(webhook.titles) == sorted([f"shop: c{number} failed" for number in range(8)] * 2)


@pytest.mark.django_db(transaction=True)
def test_a_target_that_hangs_holds_one_sender_and_no_other_target(webhook):
    with Webhook() as hanging:
        hanging.answering.clear()
        stuck, _ = aim_at(hanging, "stuck"), aim_at(webhook)
        happen()
        happen()
        sender.due_targets()
        thread = Thread(target=lambda: (sender.send_due(stuck.pk), connection.close()))
        thread.start()
        wait_for(lambda: hanging.received)

        sender.send_due(stuck.pk)
        sender.send_before_exit()

        assert (len(hanging.received), len(webhook.received)) == (1, 2)
        hanging.answering.set()
        thread.join()


@pytest.mark.parametrize("markup", ["text", "markdown", "html"])
def test_others_words_stay_text(webhook, markup):
    aim_at(webhook, query=f"?format={markup}")
    words = "@channel <!here> <@U1> <b>x</b> [a](b) \x1b[31m"
    happen(reason=words, change=words)
    send()

    (message,) = webhook.received
    for live in ("@channel", "<!here>", "<@U1>", "<b>", "](", "\x1b"):
        assert live not in message["title"] + message["message"]
    assert "channel" in message["message"]


def test_ordinary_words_are_left_as_they_are():
    words = "a < b in list[int], says git@host"
    assert as_plain_text(words) == words
