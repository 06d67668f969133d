import os

import pytest

from supervision.processes.masking import Masker
from supervision.workspace.commands.command_log import CommandLog
from supervision.workspace.commands.run import run_command
from supervision.workspace.commands.start_failures import start_failure
from tests.support.processes import is_alive


@pytest.fixture
def run(tmp_path):
    def run(command, **options):
        usual = {"worktree": tmp_path, "env": os.environ, "lock": tmp_path / "lock", "timeout": 60}
        log = tmp_path / "logs/gate.log"
        return run_command(
            command, log=log, masker=Masker(["open-sesame"]), **usual | options
        ), log.read_text()

    return run


def test_both_streams_are_logged_in_order_and_masked(run):
    seen = []
    result, log = run("cat; echo one; echo open-sesame >&2; printf three; exit 4", on_output=seen.append)
    assert (result.exit_code, result.could_not_start) == (4, False)
    assert log == "".join(seen) == "one\n[masked]\nthree"


def test_a_secret_and_an_emoji_survive_a_long_pause_in_their_middle(run):
    _, log = run(r"printf '\377 \360\237'; sleep .1; printf '\230\200 op'; sleep 1.2; echo en-sesame")
    assert log == "\ufffd 😀 [masked]\n"


def test_a_timeout_ends_the_children_and_keeps_the_output(run):
    result, log = run("sleep 120 & echo $!; wait", timeout=0.5)
    assert (result.timed_out, result.stopped, result.passed) == (True, False, False)
    assert not is_alive(int(log))


def test_a_cancel_is_not_a_timeout(run):
    result, _ = run("sleep 120", should_stop=lambda: True)
    assert (result.timed_out, result.stopped) == (False, True)


def test_a_signal_is_reported_as_a_shell_would(run):
    assert run("kill -9 $$")[0].exit_code == 137


def test_a_missing_program_or_folder_could_not_start(run, tmp_path):
    assert "no-such-tool" in run("no-such-tool")[0].evidence
    assert run("true", worktree=tmp_path / "gone")[0].could_not_start


@pytest.mark.parametrize(
    ("output", "never_started"),
    [
        ("/usr/bin/python3: No module named pytest", True),
        ('npm error Missing script: "test"', True),
        ("make: *** No rule to make target 'test'.  Stop.", True),
        ("E   ModuleNotFoundError: No module named 'shop'", False),
        ("python3: No module named tool\n1 failed in 0.1s", False),
    ],
)
def test_a_launcher_that_gives_up_is_told_from_a_failing_test(output, never_started):
    assert bool(start_failure(1, output)) == never_started


def test_an_endless_log_keeps_its_start_and_end(tmp_path):
    log = CommandLog(tmp_path / "log", max_bytes=1000)
    for number in range(2000):
        log.write(f"line {number}\n")
    log.close()
    text = (tmp_path / "log").read_text()
    assert text.startswith("line 0\n") and text.endswith("line 1999\n")
    assert "left out here" in text and len(text) < 1100
