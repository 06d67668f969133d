from datetime import timedelta

import pytest
from django.utils import timezone

from supervision.models import MergeEntry, MergeQueue
from supervision.processes.stopping import never
from supervision.runs.leases import LeaseLost
from supervision.runs.merge_queue.lease import QueueLease, claim
from tests.support.racing import race
from tests.support.rows import make_run


@pytest.fixture
def entry(loop):
    run = make_run(state="completed")
    queue = MergeQueue.objects.create(project=run.project, target="main")
    return MergeEntry.objects.create(queue=queue, run=run)


def is_claimed(queue_id):
    with claim(queue_id) as lease:
        return lease is not None


def test_a_queue_has_one_holder_at_a_time(entry, settings):
    settings.ZQK_LEASE_SECONDS = 3600
    with claim(entry.queue_id):
        assert not any(race(lambda _: is_claimed(entry.queue_id)))
    assert is_claimed(entry.queue_id)


def test_a_holder_on_another_host_keeps_the_queue_until_its_lease_runs_out(loop, entry):
    MergeQueue.objects.update(
        host="elsewhere", holder="theirs", token=1, lease_until=timezone.now() + timedelta(hours=1)
    )
    silent = QueueLease(entry.queue_id, 1, never)
    assert not is_claimed(entry.queue_id)
    with silent.fenced(entry):
        pass

    loop.advance(timedelta(hours=1))

    assert is_claimed(entry.queue_id)
    with pytest.raises(LeaseLost), silent.fenced(entry):
        pass


def test_a_queue_whose_holder_on_this_host_has_died_is_free_at_once(entry, settings):
    MergeQueue.objects.update(
        host=settings.ZQK_HOST_ID, holder="dead", lease_until=timezone.now() + timedelta(hours=1)
    )
    assert is_claimed(entry.queue_id)
