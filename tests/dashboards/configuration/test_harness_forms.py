import json
import re

import pytest

from supervision.models import AuditEntry
from tests.support.pages import Form, send, signed_in, words_of
from tests.support.repos import write_files
from tests.support.zqk import add_change

OWN, GLOBAL = "openspec/changes/fix/harness.json", "openspec/agent-harness.json"
EVERY_KEY = {
    "stepAgents": {
        "propose": "codex-cli",
        "apply": {"agent": "claude-cli", "model": "sonnet", "effort": "high", "budget": {"maxCostUsd": 2.5}},
        "verify": {"agent": "copilot-cli", "customAgent": "checker", "budget": {"maxAiCredits": 40}},
    },
    "autonomyLevel": "autonomous",
    "supervisor": {
        "mode": "act",
        "fallback": {"apply": ["copilot-cli-acp", "local-llm-acp"]},
        "allowCostIncrease": True,
        "allowProviderChange": True,
        "silentAfterSeconds": 3661,
        "waitingAfterSeconds": 120,
    },
    "maxStageAttempts": 3,
    "reviewGate": {"mode": "agent-sufficient"},
    "checkpoints": {"requireConfirmationBetweenSteps": False},
    "budget": {
        "maxCostUsd": 5,
        "maxStageCostUsd": 0.5,
        "maxTokens": 900,
        "maxStageTokens": 90,
        "maxContextShare": 0.8,
        "maxCost": {"a.b credits": 7},
    },
    "timeout": {"maxRunSeconds": 7200, "maxStageSeconds": 90},
    "skipStages": ["review"],
    "gitStageAllowlist": {"remotes": ["origin"], "branches": ["zqk/*", "bot/*"]},
    "taskAgents": {"2.1": "gemini-cli", "3": {"agent": "claude-cli", "model": "opus"}},
    "steps": [{"step": "await-change", "param": "other", "before": "apply", "maxWaitSeconds": 60}],
    "hints": {"enabled": False},
    "allowAgentMessages": True,
    "branches": {"rebaseWhenBehind": True, "followMain": False},
    "archive": {"whenLanded": True},
}


@pytest.fixture
def url(project):
    add_change(project.root)
    write(project, {})
    return f"/projects/{project.pk}/changes/fix/harness/"


def write(project, raw, file=OWN):
    write_files(project.root, {file: json.dumps(raw)})


def read(project, file=OWN):
    return json.loads((project.root / file).read_text())


def decision(response, stage, cause):
    cell = re.search(rf'popovertarget="why-{stage}-{cause}">(.*?)</button>', response.text)[1]
    return re.sub("<[^>]*>", "", cell).strip()


def test_the_form_can_write_every_key(client, project, url):
    write(project, EVERY_KEY)
    filled = Form(client.get(url).text).values
    write(project, {})
    blank = Form(client.get(url).text).values

    client.post(url, filled | {key: blank[key] for key in ("opened", "fingerprint")} | {"intent": "save"})

    assert read(project) == EVERY_KEY


def test_saving_changes_only_what_was_edited_and_is_audited(client, project, url):
    old_forms = {"review": {"agent": "codex-cli", "dispatch": "cli"}, "git": "codex-cli"}
    raw = EVERY_KEY | {"stepAgents": old_forms, "hints": {"enabled": True, "enable": 1}, "budget": {}}
    write(project, raw)
    assert "hints.enable is not a known key" in words_of(client.get(url))

    send(client, url, {"maxStageAttempts": "4", "stepAgents.apply.agent": "gemini-cli"})

    assert read(project) == raw | {"maxStageAttempts": 4, "stepAgents": old_forms | {"apply": "gemini-cli"}}
    entry = AuditEntry.objects.get(kind="harness-saved", change="fix")
    assert (json.loads(entry.data["before"]), json.loads(entry.data["after"])) == (raw, read(project))


def test_clearing_a_field_removes_its_key(client, project, url):
    write(project, {"budget": {"maxCostUsd": 5}, "maxStageAttempts": 2})
    send(client, url, {"budget.maxCostUsd": " "})
    assert read(project) == {"maxStageAttempts": 2}


def test_act_is_offered_only_under_autonomous_and_asks_for_a_second_attempt(client, project, url):
    assert "act" not in Form(client.get(url).text).offered["supervisor.mode"]
    autonomous = send(client, url, {"autonomyLevel": "autonomous"}, intent="")
    assert "act" in Form(autonomous.text).offered["supervisor.mode"]

    acting = send(client, url, {"supervisor.mode": "act"}, page=autonomous, intent="")

    assert Form(acting.text).values["maxStageAttempts"] == ["2"]
    assert "Act needs a second attempt" in words_of(acting)
    assert "sends your code to the fallback's provider" in words_of(acting)
    assert send(client, url, {"maxStageAttempts": "1"}, page=acting).status_code == 422
    assisted = send(client, url, {"autonomyLevel": "assisted"}, page=acting, intent="")
    assert Form(assisted.text).values["supervisor.mode"] == ["advise"]
    assert read(project) == {}


def test_the_global_page_offers_nothing_of_act_and_keeps_the_files_fallbacks(client, project):
    url, supervisor = f"/projects/{project.pk}/harness/", {"fallback": {"apply": ["codex-cli"]}}
    write(project, {"supervisor": supervisor}, GLOBAL)
    offered = Form(client.get(url).text).offered

    assert "act" not in offered["supervisor.mode"]
    assert "autonomous" not in offered["autonomyLevel"]
    assert not [name for name in offered if re.match(r"supervisor\.(fallback|allow)", name)]
    assert send(client, url, {"autonomyLevel": "autonomous"}).status_code == 422
    send(client, url, {"supervisor.mode": "off"})
    assert read(project, GLOBAL) == {"supervisor": supervisor | {"mode": "off"}}


@pytest.mark.slow
def test_what_would_happen_follows_the_form_before_it_is_saved(client, project, url, zqk_home):
    write(project, {"autonomyLevel": "autonomous", "maxStageAttempts": 2, "supervisor": {"mode": "act"}})
    edits = {"supervisor.fallback.apply": ["copilot-cli-acp", "local-llm-acp"]}

    blocked = send(client, url, edits, intent="")
    missing = send(client, url, edits | {"supervisor.allowProviderChange": "true"}, intent="")
    write_files(zqk_home, {"agents.toml": '[agents.local-llm-acp]\nbase_url = "http://127.0.0.1:9/v1"'})
    moved = send(client, url, edits | {"supervisor.allowProviderChange": "true"}, intent="")

    assert decision(blocked, "apply", "agent-not-installed") == "Stop fallback skipped: provider"
    assert decision(missing, "apply", "agent-not-installed") == "Stop fallback skipped: cost, not-installed"
    assert decision(moved, "apply", "agent-not-installed") == "Switch to local-llm-acp"
    assert decision(moved, "verify", "network-unreachable") == "Stop"
    assert "Skipped the fallback copilot-cli-acp: it may cost" in moved.text
    write_files(project.root, {"zqk.toml": 'wait_for_network = "30m"'})
    assert decision(client.get(url), "verify", "network-unreachable") == "Retry after a wait"
    write_files(project.root, {"zqk.toml": "escalate_after = 2"})
    edits |= {"supervisor.allowProviderChange": "true", "maxStageAttempts": "3"}
    escalating = send(client, url, edits, intent="")
    assert decision(escalating, "apply", "gate-failed") == "Retry"
    assert decision(escalating, "apply", "gate-failed-2") == "Switch to local-llm-acp"


def test_an_empty_field_shows_what_it_inherits(client, project, url):
    write(project, {"budget": {"maxCostUsd": 5}, "stepAgents": {"apply": "copilot-cli"}}, GLOBAL)
    assert "copilot-cli (inherited)" in words_of(client.get(url))
    assert "claude-cli (default)" in words_of(client.get(url))

    drafted = send(client, url, {"budget.maxTokens": "9", "stepAgents.apply.model": "big"}, intent="")

    assert "no longer holds" not in words_of(drafted)
    send(client, url, page=drafted)
    assert read(project)["stepAgents"] == {"apply": {"agent": "copilot-cli", "model": "big"}}


def test_the_form_warns_when_a_global_value_is_dropped(client, project, url):
    write(project, {"supervisor": {"fallback": {"verify": ["codex-cli"]}}}, GLOBAL)
    write(project, {"supervisor": {"fallback": {"apply": ["local-llm"]}}})
    assert "no longer holds" in words_of(client.get(url))


def test_another_agent_drops_the_options_that_it_does_not_take(client, project, url):
    write(project, {"stepAgents": {"apply": {"agent": "claude-cli", "model": "sonnet"}}})
    send(client, url, page=send(client, url, {"stepAgents.apply.agent": "gemini-cli"}, intent=""))
    assert read(project) == {"stepAgents": {"apply": "gemini-cli"}}


@pytest.mark.parametrize("typed", ["1,5", "$5", "-1", "NaN", "1e999", "9" * 5000, "<b>"])
def test_a_bad_number_is_refused_beside_its_field_and_kept(client, project, url, typed):
    refused = send(client, url, {"budget.maxCostUsd": typed})

    assert (refused.status_code, read(project)) == (422, {})
    assert Form(refused.text).values["budget.maxCostUsd"] == [typed]
    assert re.search(r'name="budget.maxCostUsd"[^>]*aria-invalid', refused.text)


@pytest.mark.parametrize(
    ("table", "row"),
    [("taskAgents", {"task": "2.1"}), ("budget.maxCost", {"unit": "credits"}), ("steps", {"param": "other"})],
)
def test_a_half_filled_entry_is_refused_rather_than_dropped(client, project, url, table, row):
    added = send(client, url, intent=f"add:{table}")
    refused = send(client, url, {f"{table}.0.{key}": text for key, text in row.items()}, page=added)
    assert (refused.status_code, read(project)) == (422, {})


def test_an_edit_on_disk_is_noticed_and_both_edits_survive(client, project, url):
    opened = client.get(url)
    write(project, {"maxStageAttempts": 7, "budget": {"maxCostUsd": 1}})

    drafted = send(client, url, {"budget.maxCostUsd": "9"}, page=opened, intent="")
    refused = send(client, url, page=drafted)

    assert (refused.status_code, read(project)["budget"]) == (422, {"maxCostUsd": 1})
    assert "was not set, is now 1. You changed this too" in words_of(refused)
    send(client, url, page=refused)
    assert read(project) == {"maxStageAttempts": 7, "budget": {"maxCostUsd": 9}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{,}", "not valid JSON"),
        ("[]", "must be an object"),
        ('{"supervisr": 1}', 'Did you mean "supervisor"'),
    ],
)
def test_an_invalid_file_opens_as_text_with_its_fix(client, project, url, text, cause):
    write_files(project.root, {OWN: text})
    assert cause in words_of(client.get(url))
    assert Form(send(client, url, {"text": "{ half"}).text).values["text"] == ["{ half"]
    send(client, url, {"text": '{"maxStageAttempts": 2}'})
    assert read(project) == {"maxStageAttempts": 2}


def test_an_invalid_global_file_is_named_on_a_changes_page(client, project, url):
    write(project, {"autonomyLevel": "autonomous"}, GLOBAL)
    assert "agent-harness.json is invalid" in words_of(client.get(url))


def test_an_operator_saves_a_changes_harness_and_nothing_wider(project, url):
    operator, edit = signed_in("operator"), {"maxStageAttempts": "2"}
    assert send(operator, f"/projects/{project.pk}/harness/", edit).status_code == 403
    assert send(operator, f"/projects/{project.pk}/settings/", {"setup": "true"}).status_code == 403
    assert send(signed_in("viewer"), url, edit).status_code == 403
    assert send(operator, url, edit).status_code == 302
