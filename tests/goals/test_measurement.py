import pytest

from supervision.models import CorrectiveTask
from tests.support.goals import goal
from tests.support.repos import commit, git


def values(shop):
    return [line["value"] for line in shop.check_all()]


def test_it_measures_the_main_branch_not_the_checkout(shop):
    git(shop.repo, "switch", "-qc", "side")
    commit(shop.repo, {"n.txt": "1"})
    (shop.repo / "n.txt").write_text("2")
    assert values(shop) == [81]
    assert len(git(shop.repo, "worktree", "list").splitlines()) == 1


def test_each_command_gets_a_clean_tree_that_was_set_up_once(make_shop, tmp_path):
    spoils = goal("a", command="cat made; echo 1 > n.txt; touch litter")
    second = goal("b", command="test ! -e litter && test -e made && cat n.txt")
    log = tmp_path / "log"
    shop = make_shop(spoils, second, setup=f"echo 7 > made; echo up >> {log}", teardown=f"echo down >> {log}")
    assert values(shop) == [7, 81]
    assert log.read_text().split() == ["up", "down"]


def test_standard_error_and_long_output_do_not_hide_the_number(make_shop):
    assert values(make_shop(goal(command="seq 200000; echo 5; yes '' | head -70000; echo warn 9 >&2"))) == [5]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"command": "echo 0; echo broke >&2; exit 3"}, 'exited 3: "broke"'),
        ({"command": "echo 0; sleep 600", "timeout": "0.3s"}, "did not finish in 0.3s"),
        ({"command": "cat"}, "printed nothing"),
        ({"command": "echo 87,5"}, "ambiguous"),
    ],
)
def test_a_command_that_gives_no_number_is_an_error_never_a_zero_or_a_task(make_shop, keys, words):
    shop = make_shop(goal(**keys))
    shop.check()
    line = shop.check(5)
    assert [line[key] for key in ("action", "value", "gap", "task")] == ["error", None, None, None]
    assert words in shop.goal.reason
    assert shop.audited() == ["error"]
    assert not CorrectiveTask.objects.exists()


def test_one_goals_error_leaves_the_others_alone(make_shop):
    shop = make_shop(goal("a", command="exit 1"), goal("b"))
    assert [line["action"] for line in shop.check_all()] == ["error", "created"]


@pytest.mark.parametrize(
    ("tables", "words"), [({"setup": "exit 4"}, "`setup` exited 4"), ({"main_branch": "gone"}, "gone")]
)
def test_a_worktree_that_cannot_be_made_ready_is_each_goals_error(make_shop, tables, words):
    lines = make_shop(goal("a"), goal("b"), **tables).check_all()
    assert [(line["action"], words in line["reason"]) for line in lines] == [("error", True)] * 2


def test_a_key_in_a_commands_output_is_masked(make_shop):
    key = "sk-ant-api03-" + "a1B2" * 12
    shop = make_shop(goal(command=f"echo bad key {key}; exit 1"))
    reason = shop.check()["reason"]
    assert "bad key" in reason
    assert key not in reason
