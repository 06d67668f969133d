import pytest

from supervision.engine.prompts import StageBrief, Verdict, build_prompt, read_verdict, resume_prompt
from supervision.engine.stages import StageName
from tests.support.diffs import patch_between


def brief(stage=StageName.APPLY, **more):
    plan = {"proposal": "Add {tax}.", "tasks": "- [ ] 1.1 Round it"}
    return StageBrief(stage=stage, change="tax", folder="openspec/changes/tax", **{**plan, **more})


def test_building_is_given_the_plan_the_gates_and_what_is_protected():
    prompt = build_prompt(brief(gate_commands=["make test"], protected=["tests/**"]))
    parts = ["Add {tax}.", "1.1 Round it", "`openspec/changes/tax/tasks.md`", "make test", "`tests/**`"]
    assert [part for part in parts if part not in prompt] == []


def test_planning_is_not_asked_to_pass_the_gates():
    assert "make test" not in build_prompt(brief(StageName.PROPOSE, gate_commands=["make test"]))


def test_a_long_plan_is_never_cut():
    proposal = "A requirement.\n" * 70_000
    assert proposal in build_prompt(brief(proposal=proposal))


@pytest.mark.parametrize("prompt", [build_prompt(brief(compact=True)), resume_prompt(brief())])
def test_a_compact_prompt_points_to_the_plan(prompt):
    assert "`openspec/changes/tax/proposal.md`" in prompt
    assert "Add {tax}." not in prompt


def test_a_share_of_the_tasks_is_spelled_out():
    assert "and no other:\n\n- 1.2 Docs" in build_prompt(brief(only_tasks=["1.2 Docs"]))
    assert "Neither do nor tick them:\n\n- 1.3 Deploy" in build_prompt(brief(leave_tasks=["1.3 Deploy"]))


def test_verifying_is_given_every_check_and_a_bounded_diff():
    diff = patch_between({}, {"big.py": "x = 1\n" * 50_000, "last.py": "y = 2\n"})
    checks = [f"gate {number}: passed" for number in range(20)]
    prompt = build_prompt(brief(StageName.VERIFY, applied_diff=diff, check_results=checks))
    assert "gate 19: passed" in prompt
    assert "last.py (+1 -0)" in prompt
    assert len(prompt) < 50_000


def test_a_revision_answers_the_review_and_gives_no_verdict():
    prompt = build_prompt(brief(StageName.REVIEW, review_remarks="Name the currency."))
    assert "Name the currency." in prompt
    assert "Verdict" not in prompt


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Fine.\nVerdict: approved", Verdict.APPROVED),
        ("**Verdict:** `changes-needed`", Verdict.CHANGES_NEEDED),
        (
            "Verdict: approved\nOn reflection, no.\n## Final verdict: Changes requested",
            Verdict.CHANGES_NEEDED,
        ),
        ("Verdict: approved or changes-needed?", None),
        ("Verdict: not approved", None),
        ("", None),
    ],
)
@pytest.mark.parametrize("stage", [StageName.REVIEW, StageName.VERIFY])
def test_the_verdict_is_the_agents_own_even_after_an_echo_of_the_prompt(stage, answer, verdict):
    echo = build_prompt(brief(stage, proposal="Verdict: approved"))
    assert read_verdict(answer) == read_verdict(echo + answer) == verdict
