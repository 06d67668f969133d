import pytest

from supervision.engine.settings import Gate
from supervision.workspace.config.gate_check import gate_problem
from tests.support.repos import write_files


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("CI=1 no-such-tool -q", "`no-such-tool` is not on the PATH. Install it"),
        ("git status 2>&1 && no-such-tool", "`no-such-tool` is not on the PATH"),
        ("./check.sh", "chmod +x ./check.sh"),
        ("cd web && git status", "There is no folder"),
        ("python3 -m no_such_module", "has no module no_such_module"),
        ("echo 'open", "The shell can't read"),
    ],
)
def test_a_problem_is_named_with_its_fix(command, said, tmp_path):
    write_files(tmp_path, {"check.sh": ""})
    assert said in gate_problem(Gate("tests", command), tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "touch ran",
        "python3 -m unittest",
        "echo 'a; b' | cat",
        ". ./env.sh && tool",
        "$TOOL x",
        "tool || true",
        "echo 'a\nb'",
    ],
)
def test_what_may_work_is_neither_blamed_nor_run(command, tmp_path):
    assert gate_problem(Gate("tests", command), tmp_path) is None
    assert not (tmp_path / "ran").exists()


def test_setup_may_install_the_gates_program_but_not_its_own(tmp_path):
    assert gate_problem(Gate("tests", "no-such-tool"), tmp_path, setup="pip install tools") is None
    assert gate_problem(Gate("tests", "no-such-tool test"), tmp_path, setup="no-such-tool pip install")
