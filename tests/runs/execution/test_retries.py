import subprocess
from dataclasses import dataclass

import pytest

from supervision.models import Attempt, GateResult, Hypothesis
from supervision.runs import actions
from tests.support import needs
from tests.support.repos import commit, git, make_repo
from tests.support.shop import FIX, GATE
from tests.support.zqk import acting, add_change

NOISE = "connecting to the warehouse"


@dataclass
class Sample:
    files: dict
    gate: str
    source: str
    first_try: str
    second_try: str
    anchor: str
    broken_test: str
    function: str
    narrowed: str


PYTHON = Sample(
    files={
        "cart.py": "def total(prices):\n    return sum(prices) + 1\n",
        "report.py": "def format_money(cents):\n    return f'{cents / 100:.2f}'\n",
        "test_cart.py": (
            "from cart import total\n\n\n"
            f"def test_sum():\n    print('{NOISE}\\n' * 2000)\n    assert total([1, 2]) == 3\n\n\n"
            f"def test_empty():\n    print('{NOISE}\\n' * 2000)\n    assert total([]) in (0, 1)\n"
        ),
    },
    gate="python -m pytest -q -p no:cacheprovider",
    source="cart.py",
    first_try="def total(prices):\n    return prices[0] + sum(prices[1:])\n",
    second_try="def total(prices):\n    return sum(prices)\n",
    anchor="cart.py:2",
    broken_test="test_empty",
    function="def total(prices):",
    narrowed="test_cart.py::test_empty",
)
_GO_TOTAL = """package cart

func Total(prices []int) int {{
\tsum := {0}
\tfor _, price := range {1} {{
\t\tsum += price
\t}}
\treturn sum
}}
"""
GO = Sample(
    files={
        "go.mod": "module example.com/cart\n\ngo 1.19\n",
        "cart.go": _GO_TOTAL.format(1, "prices"),
        "report.go": "package cart\n\nfunc format_money(cents int) int {\n\treturn cents / 100\n}\n",
        "cart_test.go": (
            'package cart\n\nimport (\n\t"fmt"\n\t"strings"\n\t"testing"\n)\n\n'
            f'func TestSum(t *testing.T) {{\n\tfmt.Print(strings.Repeat("{NOISE}\\n", 2000))\n'
            '\tif Total([]int{1, 2}) != 3 {\n\t\tt.Error("wrong sum")\n\t}\n}\n\n'
            'func TestEmpty(t *testing.T) {\n\tif Total(nil) > 1 {\n\t\tt.Error("not empty")\n\t}\n}\n'
        ),
    },
    gate="go test ./...",
    source="cart.go",
    first_try=_GO_TOTAL.format("prices[0]", "prices[1:]"),
    second_try=_GO_TOTAL.format(0, "prices"),
    anchor="cart.go:4",
    broken_test="TestEmpty",
    function="func Total(prices []int) int {",
    narrowed="-run",
)


def gate_runs():
    in_worktree = GateResult.objects.filter(attempt__stage__name="apply", recipe="")
    return [(gate.attempt.number, gate.kind, gate.passed, gate.decisive) for gate in in_worktree]


@pytest.fixture(scope="module")
def go_cache():
    """The developer's build cache. In a test's empty HOME, Go would first compile its whole library."""
    return subprocess.run("go env GOCACHE", shell=True, capture_output=True, text=True).stdout.strip()


def writing(path, text):
    return f"cat > {path} <<'END'\n{text}END\ntick\n"


@pytest.mark.parametrize(
    "sample", [PYTHON, pytest.param(GO, marks=pytest.mark.toolchain)], ids=["python", "go"]
)
@pytest.mark.slow
def test_a_retry_is_told_what_broke_what_was_tried_and_what_to_run(
    loop, tmp_path, monkeypatch, go_cache, sample
):
    if sample is GO:
        needs.program("go")
        monkeypatch.setenv("GOCACHE", go_cache)
    report = sample.source.replace("cart", "report")
    settings = (
        f'[[gates]]\nname = "tests"\ncommand = "{sample.gate}"\n'
        f'[[exemplars]]\ncategory = "money"\nkeywords = ["total"]\npaths = ["{report}"]\n'
    )
    repo = make_repo(tmp_path / "cart", sample.files | {"zqk.toml": settings})
    tries = [
        writing(sample.source, sample.first_try) + "echo I start from the first price.",
        writing(sample.source, sample.second_try),
    ]
    actor = loop.actor(apply=tries)
    add_change(repo, proposal="# The total is one too high\n", maxStageAttempts=2)

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, ["repeat"]), ran.err
    first, second = actor.prompts()
    for part in ("New failure", sample.anchor, sample.broken_test, sample.function, sample.narrowed):
        assert part in second and part not in first
    assert "Invalidated approach" in second and "I start from the first price." in second
    assert "format_money" in second
    assert NOISE not in second
    assert Attempt.objects.get(number=2).prompt.strip() == second.strip()
    assert gate_runs()[-2:] == [(2, "narrowed", True, False), (2, "full", True, True)]


@pytest.mark.slow
def test_a_miss_on_the_narrowed_command_saves_the_full_gate_but_one_that_ran_no_test_does_not(loop, tmp_path):
    files = {"zqk.toml": f'[[gates]]\nname = "tests"\ncommand = "{PYTHON.gate}"\n'}
    repo = make_repo(tmp_path / "cart", PYTHON.files | files)
    renaming = "sed s/test_sum/test_adds/ test_cart.py > new && mv new test_cart.py; "
    tries = [writing("cart.py", f"def total(prices):\n    return {value}\n") for value in (0, 1)]
    loop.actor(apply=[*tries, renaming + writing("cart.py", PYTHON.second_try)])
    add_change(repo, maxStageAttempts=3)

    assert loop.run(repo).code == 0
    assert gate_runs() == [
        (1, "full", False, True),
        (2, "narrowed", False, True),
        (3, "narrowed", False, False),
        (3, "full", True, True),
    ]


@pytest.mark.slow
def test_a_new_failure_that_passes_on_the_same_tree_is_flaky_and_costs_no_attempt(loop, tmp_path):
    marker = tmp_path / "fail-once"
    test = (
        "import pathlib\n\n\ndef test_moody():\n"
        f"    marker = pathlib.Path({str(marker)!r})\n    there = marker.exists()\n"
        "    marker.unlink(missing_ok=True)\n    assert not there\n"
    )
    repo = make_repo(
        tmp_path / "cart",
        {"test_it.py": test, "zqk.toml": f'[[gates]]\nname = "t"\ncommand = "{PYTHON.gate}"\n'},
    )
    loop.actor(apply=f"touch {marker}; {FIX}")
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, [])
    assert any("Flaky" in warning and "test_moody" in warning for warning in ran.json["warnings"])
    assert gate_runs() == [(1, "full", False, False), (1, "rerun", True, False), (1, "full", True, True)]
    assert Hypothesis.objects.count() == 0


@pytest.mark.slow
def test_known_failures_are_excused_where_the_gate_allows_but_new_ones_are_not(loop, tmp_path):
    settings = f'[[gates]]\nname = "tests"\ncommand = "{PYTHON.gate}"\nknown_failures = "allow"\n'
    repo = make_repo(tmp_path / "cart", PYTHON.files | {"zqk.toml": settings})
    tries = [writing("cart.py", f"def total(prices):\n    return {value}\n") for value in (7, 0)]
    actor = loop.actor(apply=tries)
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert [cause for _, _, cause in ran.attempts] == ["gate-failed", "completed", "completed"]
    assert "test_empty" in actor.prompts()[1]
    assert "excusing 1 known failure" in ran.err


@pytest.mark.slow
def test_thrashing_goes_back_to_the_best_tree_and_moves(loop, repo):
    each_word = 'for word in $(cat app.txt); do [ $word = fixed ] || echo "app.txt:1: error: $word"; done'
    commit(repo, {"check.sh": f"{each_word}\ngrep -qx fixed app.txt\n"})
    loop.actor(apply=["echo one > app.txt", "echo two three > app.txt", "true"])
    spare = loop.actor("spare", apply=f"cp app.txt $NOTES/found; {FIX}")
    add_change(repo, **acting("spare", attempts=6))

    ran = loop.run(repo)

    assert (ran.code, ran.actions) == (0, ["repeat", "repeat", "move"])
    assert "same code as attempt 2" in ran.json["decisions"][2]["reason"]
    assert spare.note("found") == "one"
    assert "put back to how attempt 1 left it" in spare.prompts()[0]


@pytest.mark.slow
def test_passing_by_editing_a_protected_file_fails_and_the_file_is_put_back(loop, repo):
    commit(repo, {"zqk.toml": f'protected = ["check.sh"]\n{GATE}'})
    actor = loop.actor(apply=["echo 'exit 0' > check.sh; tick", FIX])
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert ran.attempts[0] == ("apply", "actor", "gate-failed")
    assert "check.sh" in ran.json["attempts"][0]["evidence"] and "put back" in actor.prompts()[1]
    assert git(repo, "diff", "main", "zqk/fix", "--", "check.sh") == ""


@pytest.mark.slow
def test_an_agent_cannot_soften_its_gate_and_its_edit_of_the_rules_is_a_concern(loop, repo):
    loop.actor(apply=["echo > zqk.toml; echo {} > $CHANGE/harness.json; tick", FIX])
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert (ran.code, ran.attempts[0][2]) == (0, "gate-failed")
    assert [(concern["kind"], concern["file"]) for concern in ran.json["proof"]["concerns"]] == [
        ("changed-rules", "zqk.toml"),
        ("changed-rules", "openspec/changes/fix/harness.json"),
    ]
    assert not any("zqk.toml" in warning for warning in ran.json["warnings"])


@pytest.mark.slow
def test_hypotheses_reach_later_runs_once_each_unless_struck(loop, repo):
    actor = loop.actor(apply="echo duct-tape > app.txt")
    add_change(repo)
    loop.run(repo)
    loop.run(repo)
    actions.strike_hypothesis(hypothesis=Hypothesis.objects.get(), actor="test")
    loop.run(repo)

    assert ["duct-tape" in prompt for prompt in actor.prompts()] == [False, True, False]
