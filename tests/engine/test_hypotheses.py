import pytest

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.edits import edited_files
from supervision.engine.hypotheses import form_hypothesis, written_hypothesis
from tests.support.diffs import patch_between

CART = "def total(prices):\n    {}\n"
START = {"cart.py": CART.format("return 0")}


def tried(after, before=START, words="", deltas=None, **more):
    return form_hypothesis(edited_files(patch_between(before, after)), words, deltas or {}, **more)


def returning(line, **more):
    return tried({"cart.py": CART.format(line)}, **more)


def test_it_says_what_changed_and_what_that_led_to():
    delta = Delta(
        fixed=(Anchor(test="test_sum"),),
        still_failing=(Anchor(test="test_tax", message="assert 1 == 2"),),
        new=(Anchor(file="cart.py", line=2, test="test_empty", message="ValueError"),),
    )
    hypothesis = returning("return max(prices)", words="Took the largest.\n\nDone.", deltas={"unit": delta})
    assert hypothesis.invalidated_approach.split("\n") == [
        "Changed cart.py (total).",
        "- return 0",
        "+ return max(prices)",
        "Its last words: Took the largest. Done.",
    ]
    assert hypothesis.failure_reason == (
        "The gate unit failed: this broke test_empty (ValueError), and did not fix test_tax (assert 1 == 2). "
        "It did fix test_sum."
    )


def test_breaking_the_build_earns_no_credit_for_tests_that_did_not_run():
    delta = Delta(fixed=(Anchor(test="test_sum"),), new=(Anchor(file="cart.py", message="SyntaxError"),))
    assert "test_sum" not in returning("return (", deltas={"unit": delta}).failure_reason


def test_a_failure_without_anchors_still_has_a_reason():
    assert returning("pass", deltas={"unit": Delta()}).failure_reason == "The gate unit failed."
    assert returning("pass", restored=["a.py"]).failure_reason == "It changed protected files: a.py."


@pytest.mark.parametrize(
    "line", ["return f(a,'x')", 'return f( a, "x" )  # the fix', 'return f(a, "x")\n    # why\n']
)
def test_layout_and_remarks_do_not_make_a_new_approach(line):
    assert returning(line, words="Other words").fingerprint == returning('return f(a, "x")').fingerprint


def test_an_approach_is_known_again_from_another_tree_and_with_other_bookkeeping():
    before = {"cart.py": "import os\n\n\n" + CART.format("return -1")}
    after = {
        "cart.py": "import os\n\n\n" + CART.format("return 1"),
        "openspec/tasks.md": "x\n",
        "A.md": "y\n",
    }
    assert tried(after, before).fingerprint == returning("return 1").fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a < b", "return a <= b"),
        ('return "".join(a)', 'return " ".join(a)'),
        ("return a // 2", "return a // 3"),
        ('return "a # b"', 'return "a # c"'),
        ("a()\n    b()", "b()\n    a()"),
    ],
)
def test_a_small_difference_in_the_code_is_another_approach(one, other):
    assert returning(one).fingerprint != returning(other).fingerprint


@pytest.mark.parametrize(
    ("path", "code", "place"),
    [
        ("a.go", "func (c *Cart) Total() int {\n\treturn N\n}\n", " (Total)"),
        ("a.ts", "export const total = (a: number) => {\n  return N\n}\n", " (total)"),
        ("a.rs", "pub fn total() -> u8 {\n    N\n}\n", " (total)"),
        ("A.java", "class A {\n  int total(int a) {\n    if (a) {\n      return N;\n", " (total)"),
        ("a.py", "def total(\n    a,\n):\n    return N\n", " (total)"),
        ("a.py", "def total():\n    def inner(): ...\n    return N\n", " (total)"),
        ("a.py", "def total(): ...\n\nLIMIT = N\n", ""),
        ("a.py", "def tax(): ...\n@rows([\n    N,\n])\ndef total(): ...\n", " (total)"),
        ("a.rs", "fn tax() {}\n#[case(N)]\n#[test]\nfn total() {}\n", " (total)"),
    ],
)
def test_it_names_the_function_around_the_change(path, code, place):
    hypothesis = tried({path: code.replace("N", "2")}, {path: code.replace("N", "1")})
    assert hypothesis.invalidated_approach.startswith(f"Changed {path}{place}.\n")


def test_a_huge_attempt_gives_a_short_hypothesis():
    files = {f"m{number}.py": f"x = '{'y' * 5000}'\n" * 20 for number in range(30)}
    delta = Delta(new=tuple(Anchor(test=f"test_{number}", message="z" * 5000) for number in range(500)))
    hypothesis = tried(files, {}, "word " * 50_000, {"unit": delta})
    assert len(hypothesis.invalidated_approach + hypothesis.failure_reason) < 1200
    assert "26 more files" in hypothesis.invalidated_approach
    assert "498 more" in hypothesis.failure_reason


def test_ticking_a_task_is_no_approach():
    assert tried({**START, "openspec/tasks.md": "[x]\n"}).invalidated_approach == "Left the code as it was."


def test_a_persons_hypothesis_is_known_by_its_words():
    known = written_hypothesis("Raise the timeout", "Still hangs").fingerprint
    assert written_hypothesis(" raise  the TIMEOUT", "No use").fingerprint == known
    assert written_hypothesis("Lower the timeout", "Still hangs").fingerprint != known


def test_secrets_in_a_diff_are_not_passed_on_to_the_next_agent():
    files = {".env": "DB=hunter2\n", "a.py": 'password = "hunter2-hunter2"\nlog_in()\n'}
    assert tried(files, {}).invalidated_approach == "Added .env; added a.py.\n+ log_in()"


def test_the_tests_that_came_with_a_failed_fix_are_not_disowned_with_it():
    files = {
        "cart.py": CART.format("return 1"),
        "test_cart.py": "def test_total():\n    assert total([]) == 0\n",
    }
    assert "test" not in tried(files).invalidated_approach
