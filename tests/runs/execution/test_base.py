"""A base that is red, or whose tests can't be collected, and which approaches its failures rule out."""

import pytest

from supervision.models import Hypothesis
from tests.support import cart
from tests.support.cart import ANOTHER_BUG, FIX, TEST_TOTAL, make_cart, replacing
from tests.support.repos import write_files
from tests.support.zqk import add_change

VERSIONED = {"cart.py": f"import _version\n{cart.CART}", ".gitignore": "__pycache__/\n_version.py\n"}
FIX_TAX = replacing("cart.py", "// 4", "// 5")


@pytest.mark.slow
def test_an_ignored_file_that_the_tests_need_stops_the_run_before_any_agent(loop, tmp_path):
    repo = make_cart(tmp_path, VERSIONED | {"_version.py": ""})
    actor = loop.actor(apply=FIX)
    add_change(repo, maxStageAttempts=3)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"], actor.prompts()) == (3, "set-up", [])
    assert 'copy = ["_version.py"]' in ran.json["reason"]

    (repo / "zqk.toml").write_text(f'copy = ["_version.py"]\n{cart.GATE}')
    assert loop.act("retry_run").json["proof"]["tests"] == [TEST_TOTAL]


@pytest.mark.slow
def test_a_base_that_lacked_a_dependency_does_not_poison_later_runs(loop, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    files = {
        "cart.py": f"import leftpad\n{cart.CART.replace(' + 1', '')}",
        "requirements.txt": "leftpad==1\n",
    }
    repo = make_cart(tmp_path, files)
    loop.actor(apply="echo '# The cart.' >> cart.py; tick")
    add_change(repo, "first")
    add_change(repo, "second")

    ran = loop.run(repo, "first")
    assert ran.json["need"] == "set-up" and "the dependency leftpad" in ran.json["reason"]

    write_files(tmp_path / "site", {"leftpad.py": ""})
    ran = loop.run(repo, "second")
    assert (ran.code, ran.json["proof"]["level"]) == (0, "nothing-broke")


@pytest.mark.slow
def test_a_person_can_start_it_anyway(loop, tmp_path):
    repo = make_cart(tmp_path, VERSIONED | {"_version.py": ""})
    loop.actor(apply=replacing("cart.py", "import _version\n", "") + FIX)
    add_change(repo)
    loop.run(repo)

    assert loop.act("approve").code == 0


@pytest.mark.slow
def test_a_test_that_was_written_first_is_no_fault_of_the_set_up(loop, tmp_path):
    repo = make_cart(tmp_path, {"test_cart.py": cart.TESTS.replace("from cart", "from basket")})
    loop.actor(apply=FIX + "cp cart.py basket.py")
    add_change(repo)

    assert loop.run(repo).code == 0


@pytest.mark.slow
def test_a_fix_beside_another_bug_is_progress_to_keep_and_pauses_for_a_person(loop, tmp_path):
    repo = make_cart(tmp_path, ANOTHER_BUG)
    actor = loop.actor(apply=[FIX, "echo '# Tax is another change.' >> cart.py"])
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"], ran.json["proof"]) == (3, "red-base", None)
    assert "predates this run" in actor.prompts()[1] and "Invalidated" not in actor.prompts()[1]
    assert Hypothesis.objects.count() == 0

    ran = loop.act("approve")
    assert (ran.code, ran.json["verified"], ran.json["proof"]["tests"]) == (0, False, [TEST_TOTAL])


@pytest.mark.parametrize(
    "step",
    ["echo Notes > notes.txt", replacing("test_cart.py", "def test_total", "def old_total"), cart.BEND],
    ids=["nothing", "a red test removed", "a red test rewritten"],
)
@pytest.mark.slow
def test_work_that_fixed_none_of_a_red_base_fails(loop, tmp_path, step):
    repo = make_cart(tmp_path, ANOTHER_BUG)
    loop.actor(apply=step)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"], Hypothesis.objects.count()) == (1, None, 0)


@pytest.mark.slow
def test_adding_a_correct_failing_test_is_no_invalidated_approach_but_a_wrong_fix_is(loop, tmp_path):
    repo = make_cart(tmp_path, {"test_cart.py": cart.TESTS.replace("def test_total", "def later_total")})
    wrong = replacing("cart.py", "+ 1", "+ 2")
    actor = loop.actor(apply=[replacing("test_cart.py", "later_", "test_"), wrong, "true"])
    add_change(repo, maxStageAttempts=3)

    loop.run(repo)

    assert "Invalidated" not in actor.prompts()[1]
    assert "Invalidated approach: Changed cart.py (total)" in actor.prompts()[2]


@pytest.mark.slow
def test_named_tests_must_turn_green_and_excuse_the_other_red_ones(loop, tmp_path):
    repo = make_cart(tmp_path, ANOTHER_BUG)
    unname = "sed 's/test_total/test_tax/' $CHANGE/tasks.md > t; mv t $CHANGE/tasks.md; "
    actor = loop.actor(apply=[unname + FIX_TAX, replacing("cart.py", "// 5", "// 4") + FIX])
    options = ("--name", "fix", "--agent", "actor", "--preset", "overnight")
    assert loop("new", "Fix the total", "--test", TEST_TOTAL, *options, cwd=repo).code == 0

    ran = loop.run(repo)

    assert ran.json["attempts"][0]["evidence"] == f"The named test {TEST_TOTAL} fails."
    assert "4 != 3" in actor.prompts()[1]
    assert (ran.code, ran.json["verified"], ran.json["proof"]["tests"]) == (0, True, [TEST_TOTAL])
    assert loop.act("merge_run").json["merge"]["state"] == "landed"
