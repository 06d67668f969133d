import pytest

from supervision.goals import actions
from supervision.models import Run
from supervision.runs.config import harness_of
from tests.support.goals import goal
from tests.support.pages import signed_in, words_of
from tests.support.repos import write_files


def agent_of(shop):
    return harness_of(shop.task.runs.get()).agents["apply"].agent


@pytest.mark.parametrize(
    ("installed", "default", "chosen"),
    [
        (["claude-cli", "codex-cli"], "", "claude-cli"),
        (["codex-cli", "codex-cli-acp"], "", "codex-cli"),
        (["codex-cli", "gemini-cli"], "gemini-cli", "gemini-cli"),
    ],
)
def test_with_no_agent_named_a_task_gets_the_default_or_one_installed(
    make_shop, install, installed, default, chosen
):
    install(*installed)
    shop = make_shop(goal(auto_start=True))
    with (shop.repo / "zqk.toml").open("a") as settings:
        settings.write(f'\n[defaults]\nagent = "{default}"\n')
    shop.check()
    assert agent_of(shop) == chosen


@pytest.mark.parametrize("installed", [[], ["codex-cli", "gemini-cli"]])
def test_a_task_with_no_agent_to_go_to_says_so_and_starts_once_it_has_one(make_shop, install, installed):
    install(*installed)
    shop = make_shop(goal(auto_start=True))
    shop.check()
    assert "claude-cli can't start here" in shop.task.start_problem and not Run.objects.exists()

    install("codex-cli")
    named = '{"stepAgents": {"apply": "codex-cli", "verify": "codex-cli"}}'
    write_files(shop.repo, {"openspec/agent-harness.json": named})
    shop.check(5)
    assert (agent_of(shop), shop.task.start_problem) == ("codex-cli", "")


def test_a_roles_missing_agent_starts_if_it_has_a_fallback(make_shop, install):
    install("claude-cli-acp")
    role = {"agent": "claude-cli", "fallback": ["claude-cli-acp"], "allow_cost_increase": True}
    shop = make_shop(goal(auto_start=True), roles={"developer": role})
    shop.check()
    assert agent_of(shop) == "claude-cli"


def test_the_page_names_a_missing_agent_before_the_click(shop):
    shop.check()
    assert "claude-cli can't start here" in words_of(signed_in("operator").get("/goals/"))
    assert actions.start_task(task=shop.task, actor="owner").state == "queued"
