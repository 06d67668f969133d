from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from supervision.models import Delivery, NotificationTarget
from supervision.notifications import sender
from supervision.notifications.digest import create_digest_if_due, next_digest_at
from supervision.notifications.targets import add_target
from tests.support.rows import make_run, make_user
from tests.support.webhook import Webhook

pytestmark = pytest.mark.django_db

EVENING = datetime(2026, 3, 10, 22, tzinfo=UTC)


@pytest.fixture
def clock(settings):
    settings.TIME_ZONE = "UTC"
    with time_machine.travel(EVENING) as clock:
        yield clock


def send():
    for target_id in sender.due_targets():
        sender.send_due(target_id)


def test_a_digest_goes_once_at_its_hour_and_once_after_days_with_no_worker(clock):
    with Webhook() as webhook:
        add_target(name="hook", url=webhook.url, actor="owner", kinds=[], digest_hour=7)
        make_run("tax", state="paused", need="question", last_question="Which rate?")
        for hours, count in ((8, 0), (1.5, 1), (1, 1), (24 * 5, 2), (1, 2)):
            clock.shift(timedelta(hours=hours))
            send()
            assert webhook.titles == ["ZQK's report: 1 run needs you"] * count
        assert "tax (the agent has a question): Which rate?" in webhook.received[0]["message"]


def test_workers_that_read_the_same_due_time_make_one_digest_and_a_quiet_day_none(clock):
    add_target(name="hook", url="http://127.0.0.1:1/", actor="owner", kinds=[], digest_hour=0)
    clock.shift(timedelta(hours=3))
    create_digest_if_due(NotificationTarget.objects.get())
    assert Delivery.objects.count() == 0

    make_run(state="failed")
    clock.shift(timedelta(days=1))
    for target in [NotificationTarget.objects.get() for _ in range(3)]:
        create_digest_if_due(target)
    assert Delivery.objects.count() == 1


def test_the_hour_stays_when_the_clocks_change(settings):
    settings.TIME_ZONE = "Europe/Berlin"
    due = next_digest_at(7, datetime(2026, 3, 28, 6, tzinfo=UTC))
    assert due.astimezone(UTC) == datetime(2026, 3, 29, 5, tzinfo=UTC)


def test_the_form_takes_a_digest_alone_but_not_a_target_that_would_get_nothing(client):
    client.force_login(make_user("admin"))
    fields = {"name": "hook", "secret_url": "http://127.0.0.1:1/"}
    assert "an hour for the digest" in client.post("/notifications/targets/", fields).text
    added = client.post("/notifications/targets/", fields | {"digest_hour": "0"}, follow=True)
    assert "a digest at 00:00" in added.text
