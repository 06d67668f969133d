import io
import logging
from datetime import timedelta
from threading import Thread, Timer

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from supervision.models import AuditEntry, Delivery, Goal
from supervision.notifications import sender, transport
from supervision.notifications.address import remember_address
from supervision.notifications.notices import TOPICS, latest_notices
from supervision.notifications.services import service_of
from supervision.notifications.targets import add_target, send_test
from supervision.notifications.transport import as_plain_text
from supervision.runs import actions, states
from supervision.runs.audit import record
from supervision.runs.locking import locked
from tests.support.racing import race
from tests.support.rows import make_project, make_run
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


def move_on(run, change, *arguments, **options):
    """Takes the run from running to another state, as its worker would."""
    with locked(run.pk) as held:
        held.state = "running"
        change(held, *arguments, **options)


def send():
    for target_id in sender.due_targets():
        sender.send_due(target_id)


def let_time_pass():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def test_each_kind_of_news_is_sent_once_in_order_and_nothing_else_is(webhook):
    remember_address("http://127.0.0.1:8000/")
    happen(change="before-the-target")
    aim_at(webhook)
    project = make_project(path="/srv/shop")
    make_run("fix", pk=7, project=project, state="failed")
    Goal.objects.create(project=project, name="coverage", definition={}, is_escalated=True)
    for kind in ("run-started", *TOPICS):
        happen(kind, project=project)
        send()

    send()

    assert webhook.titles == [
        "shop: fix needs you",
        "shop: fix completed",
        "shop: fix failed",
        "shop: fix hit a budget and failed",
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


@pytest.mark.parametrize(
    ("address", "asked_for"),
    [
        ("json://{}/hook?token=aB%2Bc&method=POST&+X-Key=1&-extra=2", "/hook?token=aB%2Bc&extra=2"),
        ("json://{}?Token=1", "/?Token=1"),
        ("http://{}/a%2Fb/?format=json&sig=a+b%3D&sig=2&flag", "/a%2Fb/?format=json&sig=a+b%3D&sig=2&flag"),
        ("HTTP://me:secret@{}/hook#part", "/hook"),
    ],
)
def test_a_webhook_is_called_at_the_address_that_was_given(webhook, address, asked_for):
    add_target(name="hook", url=address.format(f"127.0.0.1:{webhook.server_port}"), actor="owner")
    happen()
    send()
    assert (webhook.paths, webhook.titles) == ([asked_for], ["shop: fix failed"])


def test_a_web_address_is_a_webhook_unless_it_is_a_known_services():
    assert service_of("https://example.com/hook?token=1") == "JSON"
    assert service_of("https://hooks.slack.com/services/T0000/B0000/abcdef") == "Slack"


@pytest.mark.slow
def test_a_receiver_that_takes_longer_than_apprises_own_limit_is_waited_for(webhook):
    webhook.answering.clear()
    Timer(4.5, webhook.answering.set).start()
    aim_at(webhook)
    happen()
    send()
    assert (len(webhook.received), Delivery.objects.get().state) == (1, "sent")


def test_a_message_that_was_left_unanswered_is_sent_again_but_not_soon(webhook, monkeypatch):
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 0.5)
    webhook.answering.clear()
    aim_at(webhook)
    happen()

    send()
    delivery = Delivery.objects.get()
    assert (len(webhook.received), delivery.state) == (1, "unanswered")
    sender.stop_backing_off(delivery.target_id)
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(minutes=9)

    webhook.answering.set()
    for _ in range(2):
        let_time_pass()
        send()
    assert (len(webhook.received), Delivery.objects.get().state) == (2, "sent")


@pytest.mark.parametrize(
    ("topics", "messages"),
    [(["run-failed"], 1), (["run-needs-person"], 1), (list(TOPICS), 1), (["run-completed"], 0)],
)
def test_a_run_that_stops_at_a_budget_has_failed_and_needs_a_person(webhook, topics, messages):
    aim_at(webhook, kinds=topics)
    move_on(make_run(), states.fail, "It is over its budget.", at_ceiling=True)
    send()
    assert len(webhook.received) == messages


def test_after_an_outage_only_the_calls_that_still_stand_arrive(webhook):
    webhook.statuses = [503] * 4
    target = aim_at(webhook)
    approved, asked_again, waiting = (make_run(name) for name in ("approved", "again", "waiting"))
    for run in (approved, asked_again, waiting):
        move_on(run, states.pause, "checkpoint", "Approve to start apply.")
    happen()
    send()
    for run in (approved, asked_again):
        actions.approve(run_id=run.pk, actor="owner")
    move_on(asked_again, states.pause, "checkpoint", "Approve to start verify.")
    Delivery.objects.update(due_at=timezone.now() + timedelta(hours=1))
    webhook.received.clear()

    with time_machine.travel(timezone.now() + timedelta(minutes=9)):
        send_test(target=target, actor="owner")
        send()

    subjects = [title.partition(": ")[2] for title in webhook.titles]
    assert subjects == ["a test", "waiting needs you", "fix failed", "again needs you"]
    assert webhook.received[2]["message"].startswith("Delayed since ")
    assert webhook.received[3]["message"].endswith("Approve to start verify.")


def test_an_escalation_that_was_resumed_is_not_sent(webhook):
    aim_at(webhook)
    project = make_project()
    Goal.objects.create(project=project, name="coverage", definition={}, is_escalated=False)
    happen("goal-escalated", project=project)
    send()
    assert (webhook.received, Delivery.objects.get().state) == ([], "outdated")


def test_taking_a_run_over_calls_no_one(webhook):
    aim_at(webhook)
    move_on(make_run(ordered_by="owner"), states.hand_over)
    send()
    assert AuditEntry.objects.filter(kind="run-needs-person").exists()
    assert webhook.received == latest_notices(5) == []


def test_waits_grow_until_it_is_given_up_and_the_address_is_never_told(webhook, monkeypatch):
    printed = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(printed)])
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
    assert "Gave up" in printed.getvalue()
    assert SECRET not in str([printed.getvalue(), *AuditEntry.objects.values(), *Delivery.objects.values()])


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


@pytest.mark.django_db(transaction=True)
def test_a_command_that_exits_records_that_it_got_no_answer(webhook, monkeypatch):
    monkeypatch.setattr(sender, "EXIT_SECONDS", 2.0)
    webhook.answering.clear()
    aim_at(webhook)
    happen()
    sender.send_before_exit()
    assert wait_for(lambda: Delivery.objects.filter(state="unanswered").exists(), seconds=10)
    assert len(webhook.received) == 1
