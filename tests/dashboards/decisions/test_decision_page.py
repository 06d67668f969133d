import inspect
import re

import pytest

from dashboards.decisions.wording import RULES
from supervision.engine.causes import Cause
from supervision.engine.decision import rules
from supervision.models import Decision, Run
from tests.support.history import HARNESS, decided
from tests.support.rows import make_attempt, make_decision, make_run, make_user

pytestmark = pytest.mark.usefixtures("as_operator")
ADVISE = HARNESS | {"supervisor": HARNESS["supervisor"] | {"mode": "advise"}}


def decision_on(cause=Cause.NOT_SIGNED_IN, harness=HARNESS, **failure):
    fields = decided(cause, "gemini-cli", harness, **failure)
    run = make_run(state="running" if fields["to_agent"] else "failed", reason=fields["reason"])
    return make_decision(make_attempt(run, outcome="failed"), **fields)


def page_of(client, decision):
    return client.get(f"/decisions/{decision.pk}/")


def verdicts(response):
    return [(each.agent, each.verdict, each.rule) for each in response.context["explained"].candidates]


def test_a_move_shows_its_evidence_each_candidate_and_the_setting(client):
    response = page_of(client, decision_on())
    assert verdicts(response) == [
        ("copilot-cli-acp", "skipped", "cost"),
        ("local-llm-acp", "chosen", ""),
        ("local-llm", "allowed", ""),
    ]
    for words in (
        "<h1>Switch to local-llm-acp",
        "Please run /login",
        "allowCostIncrease to true",
        "comes first",
    ):
        assert words in response.text


def test_an_allowed_fallback_that_a_limit_stopped_is_not_called_taken(client):
    response = page_of(client, decision_on(attempt=5))
    assert verdicts(response)[1] == ("local-llm-acp", "allowed", "")
    assert "Raise maxStageAttempts" in response.text


def test_advice_offers_what_act_would_do_as_one_click(client):
    decision = decision_on(harness=ADVISE)
    response = page_of(client, decision)
    assert "Suggested: Switch to local-llm-acp" in response.text
    assert verdicts(response)[1] == ("local-llm-acp", "suggested", "")
    assert f'action="/runs/{decision.run_id}/actions/retry/"' in response.text
    assert 'name="agent" value="local-llm-acp"' in response.text


def test_the_click_is_not_offered_to_a_viewer_or_once_the_run_has_gone_on(client):
    decision = decision_on(harness=ADVISE)
    later = make_decision(make_attempt(decision.run, outcome="failed"), **decided(Cause.UNKNOWN, "local-llm"))
    Run.objects.update(reason=later.reason)
    assert "/actions/retry/" in page_of(client, later).text
    assert "/actions/" not in page_of(client, decision).text
    assert f'href="/decisions/{later.pk}/"' in page_of(client, decision).text
    client.force_login(make_user("viewer"))
    assert "/actions/" not in page_of(client, later).text


@pytest.mark.parametrize("harness", [HARNESS, ADVISE, {}, {"supervisor": {"mode": "off"}}])
def test_every_cause_has_a_rule_and_a_setting_in_words(client, harness):
    for cause in Cause:
        explained = page_of(client, decision_on(cause, harness)).context["explained"]
        assert explained.rule_text and explained.setting, cause


def test_every_rule_of_the_table_is_worded():
    named = re.findall(r'(?:Plan|stopped|)\(\s*"([a-z-]+)"[,)]', inspect.getsource(rules))
    assert set(named) - {"attempt"} | {"advise"} == set(RULES)


def test_a_skipped_agent_has_no_attempt_and_its_evidence_stays_text(client):
    decision = decision_on(Cause.QUOTA, skipping=True)
    Decision.objects.update(attempt=None, evidence="<b>\x1b[31mLimit")
    page = page_of(client, decision).text
    assert "It was not started" in page
    assert "&lt;b&gt;Limit" in page


def test_an_unknown_decision_is_not_found(client):
    assert {client.get(f"/decisions/{number}/").status_code for number in (7, 10**30)} == {404}
