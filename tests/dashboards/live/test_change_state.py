import pytest

from dashboards.live.change_state import read_snapshot
from supervision.models import MergeEntry, Run
from tests.support.rows import make_entry, make_run

pytestmark = pytest.mark.django_db


def news_after(change, run):
    before = read_snapshot([run.pk]).by_topic(run.pk)
    change()
    after = read_snapshot([run.pk]).by_topic(run.pk)
    return {topic for topic in after if after[topic] != before[topic]}


def test_an_entry_ahead_is_news_to_the_board_and_to_queued_runs_alone():
    ahead = MergeEntry.objects.filter(pk=make_entry().pk)
    assert news_after(lambda: ahead.update(state="testing"), make_entry().run) == {"board", "run"}
    assert news_after(lambda: ahead.update(state="landed"), make_run()) == {"board"}


def test_a_wait_for_the_gates_is_news():
    run = make_run(state="running")
    assert news_after(lambda: Run.objects.update(waits_for_gates=True), run) == {"board", "run"}
