"""Each rule of the decision table is put in words here, for a reader without the manual."""

from typing import NamedTuple


class RuleWording(NamedTuple):
    text: str
    setting: str  # what changes it, where the decision itself names nothing


_ONLY_UNDER_ACT = 'With supervisor.mode set to "advise", it would have stopped and asked you.'
_NO_SETTING = "None. This rule holds in every mode."

RULES = {
    "stated-wait": RuleWording(
        "The provider said how long to wait, so the same agent is retried after that.", _ONLY_UNDER_ACT
    ),
    "backoff": RuleWording(
        "Such errors are usually brief, so the agent is retried after a wait that doubles each time.",
        _ONLY_UNDER_ACT,
    ),
    "fallback": RuleWording(
        "A retry can't fix this, so ZQK switches to the first fallback agent that is allowed.",
        "The order of supervisor.fallback.{stage} picks the agent.",
    ),
    "escalation": RuleWording(
        "The agent keeps failing the gates, so ZQK switches to the first fallback that is allowed.",
        "escalate_after in zqk.toml sets after how many failures.",
    ),
    "no-fallback": RuleWording("A retry can't fix this, and no fallback agent can take over.", ""),
    "await-reset": RuleWording(
        "No allowed agent can start now, so the stage waits for the one that is back first.",
        "Another agent in supervisor.fallback.{stage} could have started at once.",
    ),
    "wait-too-long": RuleWording(
        "No allowed agent is back soon enough to wait for, so the run stops for you.",
        "Add an agent to supervisor.fallback.{stage}.",
    ),
    "await-network": RuleWording(
        "With no fallback to switch to, ZQK waits for the network and retries. It uses no attempt.",
        "wait_for_network in zqk.toml sets how long this goes on.",
    ),
    "fresh-conversation": RuleWording(
        "An agent that fills its context or stalls gets one fresh conversation before a fallback.",
        _ONLY_UNDER_ACT,
    ),
    "work-failed": RuleWording(
        "The agent ran, but its work failed. In every mode it is retried, and told what went wrong.",
        "maxStageAttempts sets how many times.",
    ),
    "interrupted": RuleWording(
        "Its worker died, which is no fault of the agent, so this uses no attempt.", _NO_SETTING
    ),
    "interrupted-too-often": RuleWording(
        "A stage whose worker keeps dying is left to a person.", _NO_SETTING
    ),
    "unknown-cause": RuleWording(
        "ZQK does not retry an error that it can't identify.",
        "If the output does show a cause, add a signal for it to the agent in agents.toml.",
    ),
    "no-attempt-left": RuleWording(
        "A retry or a fallback needs an attempt, and the stage has used them all.", ""
    ),
    "ceiling": RuleWording("No attempt starts once a ceiling on cost, tokens or time is reached.", ""),
    "advise": RuleWording(
        'With supervisor.mode set to "advise", ZQK suggests the next step and leaves it to you.', ""
    ),
    "off": RuleWording("With the supervisor off, a failure of the agent's program stops the run.", ""),
}
