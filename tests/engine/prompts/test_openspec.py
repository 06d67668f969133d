import pytest

from supervision.engine.prompts import ProjectGuidance, StageBrief, build_prompt
from supervision.engine.stages import AGENT_STAGES, StageName

DELTAS = {"specs/cart/spec.md": "The cart SHALL show its total."}
GUIDANCE = ProjectGuidance(
    path="openspec/config.yaml",
    context="Prices are in cents.",
    rules={"tasks": ["Be brief"]},
    apply=["Lint first"],
)


def prompt(stage=StageName.APPLY, **more):
    parts = {"spec_deltas": DELTAS, "guidance": GUIDANCE} | more
    return build_prompt(StageBrief(stage=stage, change="a", folder="openspec/changes/a", **parts))


@pytest.mark.parametrize("stage", AGENT_STAGES)
def test_every_stage_has_the_deltas_the_context_and_its_own_rules(stage):
    text = prompt(stage)
    assert "SHALL show its total" in text and "Prices are in cents." in text
    is_planning = stage in (StageName.PROPOSE, StageName.REVIEW)
    assert ("Be brief" in text, "Lint first" in text) == (is_planning, not is_planning)


def test_propose_asks_for_deltas():
    assert "## ADDED Requirements" in prompt(StageName.PROPOSE, spec_deltas={})


def test_a_compact_prompt_names_the_files_instead():
    text = prompt(compact=True)
    assert "openspec/changes/a/specs/cart/spec.md" in text and "openspec/config.yaml" in text
    assert "SHALL" not in text and "cents" not in text


def test_a_delta_that_is_too_long_is_named_and_the_others_are_kept():
    text = prompt(spec_deltas={"specs/big/spec.md": "word " * 100_000, **DELTAS})
    assert "specs/big/spec.md" in text and "SHALL show its total" in text and len(text) < 5_000


def test_a_config_that_was_not_understood_is_named():
    assert "Read `c.yaml`" in prompt(guidance=ProjectGuidance(path="c.yaml", problem="It is not YAML."))


def test_a_project_without_either_gets_no_section():
    text = prompt(spec_deltas={}, guidance=ProjectGuidance())
    assert "deltas" not in text and "guidance" not in text
