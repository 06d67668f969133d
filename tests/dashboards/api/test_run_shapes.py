from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.rows import make_attempt, make_entry, make_gate_result, make_run


def test_a_run_has_its_hand_commits_and_the_files_that_need_a_side(api):
    by_hand = [{"commit": "c" * 40, "author": "Test <test@example.com>", "subject": "Fix a typo"}]
    conflicts = {"unmarked": {f"logo~{'a' * 40}": "logo"}}
    run = make_run(state="paused", need="conflict", hand_commits=by_hand, conflicts=conflicts)
    shown = api.get(f"/runs/{run.pk}")
    assert (shown["hand_commits"], shown["unmarked_conflicts"]) == (by_hand, ["logo"])


def test_an_attempt_says_which_gates_ran_clean_and_what_the_commit_lacked(api):
    attempt = make_attempt(make_run(), left_out=["lib/money.py"])
    make_gate_result(attempt)
    make_gate_result(attempt, recipe="a recipe")
    [shown] = api.get(f"/runs/{attempt.run_id}/attempts")["items"]
    assert [result["clean"] for result in shown["gate_results"]] == [False, True]
    assert shown["left_out"] == ["lib/money.py"]


def test_the_list_gives_each_place_in_a_fixed_number_of_queries(api):
    def queries_with_more_entries(count):
        for _ in range(count):
            make_entry()
        api.get("/runs")  # A token's first use is written down.
        with CaptureQueriesContext(connection) as queries:
            places = [run["merge"]["place"] for run in api.get("/runs")["items"]]
        assert places == list(range(len(places), 0, -1))
        return len(queries)

    assert queries_with_more_entries(1) == queries_with_more_entries(5)
