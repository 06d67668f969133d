"""Each rule of the decision table is put in words here, for a reader who hasn't the manual open."""

from typing import NamedTuple


class RuleWording(NamedTuple):
    text: str
    setting: str  # what changes it, where the decision itself names nothing


_ONLY_UNDER_ACT = 'With supervisor.mode set to "advise", it would have stopped and asked you.'
_NO_SETTING = "None. This rule holds in every mode."

RULES = {
    "stated-wait": RuleWording(
        "The provider said how long to wait, so the same agent repeats after that.", _ONLY_UNDER_ACT
    ),
    "backoff": RuleWording(
        "This usually passes, so the same agent repeats after a wait that doubles each time.",
        _ONLY_UNDER_ACT,
    ),
    "fallback": RuleWording(
        "Repeating can't cure this, so the stage moves to its first fallback that no rule stops.",
        "The order of supervisor.fallback.{stage} picks the agent.",
    ),
    "escalation": RuleWording(
        "The agent keeps failing the gates, so the stage moves to its first fallback that no rule stops.",
        "escalate_after in zqk.toml sets after how many failures.",
    ),
    "no-fallback": RuleWording("Repeating can't cure this, and no fallback may take the stage.", ""),
    "await-reset": RuleWording(
        "No allowed agent can start now, so the stage waits for the one that is back first.",
        "Another agent in supervisor.fallback.{stage} could have started at once.",
    ),
    "wait-too-long": RuleWording(
        "No allowed agent is back within the ceiling on waits, so a person should choose.",
        "Add an agent to supervisor.fallback.{stage}.",
    ),
    "await-network": RuleWording(
        "With nowhere to move, the stage waits for the network and repeats, spending no attempt.",
        "wait_for_network in zqk.toml sets how long this goes on.",
    ),
    "fresh-conversation": RuleWording(
        "An agent that overflows or stalls gets one fresh conversation before the stage moves.",
        _ONLY_UNDER_ACT,
    ),
    "work-failed": RuleWording(
        "The agent ran but its work fell short. In every mode it goes back, with what went wrong.",
        "maxStageAttempts sets how many times.",
    ),
    "interrupted": RuleWording(
        "Its worker died, which is no fault of the agent, so no attempt is spent.", _NO_SETTING
    ),
    "interrupted-too-often": RuleWording(
        "A stage whose worker keeps dying is left to a person.", _NO_SETTING
    ),
    "unknown-cause": RuleWording(
        "A cause is never guessed, and nothing is done without one.",
        "If the output does show a cause, add a signal for it to the agent in agents.toml.",
    ),
    "no-attempt-left": RuleWording(
        "A repeat or a move needs an attempt, and the stage has used all of its own.", ""
    ),
    "ceiling": RuleWording("No repeat or move starts past a budget or a time limit.", ""),
    "advise": RuleWording(
        "Under advise the supervisor works out what it would do, and leaves it to you.", ""
    ),
    "off": RuleWording("With the supervisor off, a failure of the agent's program stops the run.", ""),
}
