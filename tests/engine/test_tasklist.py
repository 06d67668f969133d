import pytest

from supervision.engine.tasklist import (
    Check,
    check_for_test,
    describe_open,
    named_tests,
    parse_tasks,
    set_box,
)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "  - [X] 2.3.1 Add it",
            {"done": True, "number": "2.3.1", "human_only": False, "delegated_to": None},
        ),
        ("\x1b[32m- [ ] Copied `check(lint)`\x1b[0m", {"check": Check("lint")}),
        ("12) [ X ] Numbered", {"done": True, "text": "Numbered"}),
        ("- [~] Begun", {"done": False}),
        ("- [a] A letter", {"done": False}),
        ("- [ ] 2nd try", {"done": False, "number": ""}),
        ("* [ ] 1. Starred by a formatter", {"number": "1"}),
        ("-\u00a0[\u00a0]\u00a01.1 Pasted from a web page", {"done": False, "number": "1.1"}),
        ("- [ ] **Note** and **HUMAN-ONLY: look** at it", {"human_only": True}),
        ("- [ ] **Delegated to `codex-cli`** Port it", {"delegated_to": "codex-cli"}),
        ("- [ ] **Port** it, **Delegated to codex-cli**", {"delegated_to": None}),
        ("- [ ] Keep it `check(path-unchanged, src/a b)`  ", {"check": Check("path-unchanged", "src/a b")}),
        ("- [ ] Fix it check(tests-pass, test_a)", {"check": Check("tests-pass", "test_a")}),
        ("- [ ] Call check(x)", {"check": None}),
        ("- [ ] Call `check(x)` first", {"check": None}),
    ],
)
def test_a_task_line(line, expected):
    [task] = parse_tasks(line)
    assert {name: getattr(task, name) for name in expected} == expected


@pytest.mark.parametrize(
    "line", ["- [x](https://example.com)", "- [1][note]", "- [WIP] a", "- plain", "[ ] no bullet"]
)
def test_a_line_that_is_no_task(line):
    assert parse_tasks(line) == []


def test_ticking_changes_one_character():
    assert set_box("# T\r\n- [ ] a [ ]\r\n- [ ] b", 2, True) == "# T\r\n- [x] a [ ]\r\n- [ ] b"


@pytest.mark.parametrize("box", ["[]", "[~]", "[ - ]"])
def test_any_open_box_can_be_ticked(box):
    assert set_box(f"1. {box} a", 1, True) == "1. [x] a"


def test_five_open_tasks_are_named():
    words = describe_open(parse_tasks("".join(f"- [ ] t{n}\n" for n in range(7))))
    assert words == '7 tasks still open: "t0"; "t1"; "t2"; "t3"; "t4"; and 2 more'


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("a.py::test_a, a.py::T::test_b[1, 2]", ["a.py::test_a", "a.py::T::test_b[1, 2]"]),
        ("a.py::test_a b.py::test_b TestC/empty", ["a.py::test_a", "b.py::test_b", "TestC/empty"]),
        ("cart.test.js::cart > adds up", ["cart.test.js::cart > adds up"]),
        ("\"adds, then rounds\" 'is empty',", ["adds, then rounds", "is empty"]),
        ("", []),
    ],
)
def test_the_tests_that_a_task_names_are_read_and_written_back(written, ids):
    assert named_tests(parse_tasks(f"- [ ] 1 Fix it `check(tests-pass, {written})`")) == ids
    for test in [*ids, f'"{written}" (too)']:
        assert named_tests(parse_tasks(f"- [ ] {check_for_test(test)}")) == [test]
