import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supervision.engine.anchors.findings import find

GO_FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:25: got 0, want 9\nFAIL\nFAIL\tshop/cart\t0.1s\n"
LINES = [line for log in sorted(Path(__file__).parent.glob("logs/*")) for line in log.read_text().split("\n")]


def failed(*pieces, command="make test", exit_code=1):
    return find(pieces, command=command, exit_code=exit_code)


def pytest_log(node):
    return f"=== short test summary info ===\nFAILED {node} - no\n=== 1 failed in 0.1s ===\n"


@pytest.mark.slow
def test_a_failure_in_the_middle_of_a_huge_log_survives_noise_that_looks_like_another_format():
    noise = "not ok 1 - expected # TODO\n" * 60_000
    found = failed(noise, GO_FAILURE, noise)
    assert found.anchors[0].place == "cart_test.go:25"
    assert not found.complete


def test_where_the_output_is_cut_into_pieces_changes_nothing():
    log = GO_FAILURE.replace("\n", "\x1b[0m\r\n")
    assert failed(*log) == failed(GO_FAILURE)


@pytest.mark.parametrize("ending", ["Segmentation fault", "Error: no database"])
def test_a_warning_is_not_blamed_for_a_later_error(ending):
    warning = "a.c:7:9: warning: unused variable\n"
    assert failed(warning).anchors[0].place == "a.c:7"
    assert [(anchor.file, anchor.message) for anchor in failed(warning, ending).anchors] == [(None, ending)]


def test_a_silent_failure_still_has_an_anchor():
    assert failed("", exit_code=3).anchors[0].message == "exit status 3, with no output"


@pytest.mark.parametrize(
    ("command", "exit_code", "complete"),
    [("go test ./...", 1, True), ("go test ./... && go vet", 1, False), ("go test ./...", 137, False)],
)
def test_findings_are_complete_only_if_every_check_ran(command, exit_code, complete):
    assert failed(GO_FAILURE, command=command, exit_code=exit_code).complete is complete


def test_a_run_of_no_tests_is_counted_as_none():
    assert failed("ok  \tshop/cart\t0.1s [no tests to run]\n", exit_code=0).tests_ran == 0


def test_a_name_from_the_log_is_one_quoted_word():
    node = "test_a.py::test_x[$(touch a); 'b' `c`]"
    assert shlex.split(failed(pytest_log(node), command="pytest -k x tests").narrow) == ["pytest", node]


@pytest.mark.parametrize("node", ["--basetemp=a.py::test_x", "@options.py::test_x"])
def test_a_name_that_would_be_read_as_an_option_gives_no_command(node):
    assert failed(pytest_log(node), command="pytest").narrow is None


def test_the_narrowed_command_keeps_the_folder_and_settings_of_the_gate():
    found = failed(GO_FAILURE, command="cd api && CGO_ENABLED=0 go test -tags db ./... 2>&1 | tee log")
    assert found.narrow == "cd api && CGO_ENABLED=0 go test -tags db shop/cart -run '^TestTotal$'"


@settings(max_examples=150)
@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=40))
@pytest.mark.slow
def test_any_mix_of_lines_gives_anchors_that_are_safe_to_show(lines):
    anchors = failed("\n".join(lines)).anchors
    assert anchors
    assert not any("\x1b" in anchor.message or "\n" in anchor.message for anchor in anchors)
