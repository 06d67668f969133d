import pytest

from supervision.models import MergeEntry, MergeQueue
from supervision.runs.leases import LeaseLost
from supervision.runs.merge_queue.lease import claim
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


def test_a_queue_has_one_holder_at_a_time(entry):
    with claim(entry.queue_id):
        assert not any(race(lambda _: is_claimed(entry.queue_id)))
    assert is_claimed(entry.queue_id)


def test_a_holder_on_another_host_keeps_the_queue_until_its_lease_runs_out(loop, entry, settings):
    with claim(entry.queue_id) as silent:
        MergeQueue.objects.update(host="elsewhere", holder="theirs")
        assert not is_claimed(entry.queue_id)

        loop.advance(settings.ZQK_LEASE_SECONDS + 1)

        assert is_claimed(entry.queue_id)
        with pytest.raises(LeaseLost), silent.fenced(entry):
            pass
