"""Other tests turn the sandbox off. Here each runner is recorded and narrowed inside it, as by default."""

import pytest

from tests.proof import projects
from tests.proof.judging import add_red_test, fix, judge
from tests.support.sandbox import require

RUNNERS = ("unittest", "pytest", "node", "mocha", "jest", "vitest", "go", "cargo")
IN_CI = {("unittest", "full"), ("unittest", "files"), ("mocha", "full"), ("cargo", "full")}


def case(runner, tier):
    project = getattr(projects, f"{runner}_shop").green()
    marks = [pytest.mark.slow if (runner, tier) in IN_CI else pytest.mark.exhaustive]
    if project.program:
        marks.append(pytest.mark.toolchain)
    return pytest.param(project, tier, id=f"{runner}-{tier}", marks=marks)


@pytest.mark.parametrize(
    ("project", "tier"), [case(runner, tier) for runner in RUNNERS for tier in ("full", "files")]
)
def test_a_fix_is_proven_from_the_runners_own_report(tmp_path, monkeypatch, project, tier):
    require(tier)
    monkeypatch.setenv("ZQK_SANDBOX", tier)
    tools = f'[sandbox]\nread = ["{projects.JS_TOOLS.resolve()}"]\n' if project.program == "npm" else ""

    proof = judge(tmp_path, project.having({}, gate=tools), fix, add_red_test)

    assert (proof.level, proof.concerns, proof.notes) == ("proven", (), ())
    # A log alone would not give the test's file.
    assert [test.partition("::")[0] for test in proof.tests] == [project.tests]
