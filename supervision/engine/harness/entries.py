"""An entry names an agent for a stage or a task: an id, or an object with the id and its options."""

import re
from collections.abc import Iterator
from typing import Any

from supervision.engine.harness.problems import Problem, Severity
from supervision.engine.harness.shapes import (
    NUMBER,
    KeyPath,
    Shape,
    is_whole,
    one_of,
    quoted,
    record,
    satisfying,
)
from supervision.engine.profiles import AgentEntry, AgentProfile
from supervision.engine.spelling import correction
from supervision.engine.stages import StageName

EDITOR_CHAT = "vscode-chat"
MIN_AI_CREDITS = 30


def _name(punctuation: str) -> Shape:
    # The first character keeps a value from being read as a flag on the agent's command line.
    pattern = f"[A-Za-z0-9][A-Za-z0-9{re.escape(punctuation)}]*"
    return satisfying(
        lambda value: isinstance(value, str) and re.fullmatch(pattern, value),
        f"a name that starts with a letter or digit and holds only those and {' '.join(punctuation)}",
    )


_CAPS = {
    "maxCostUsd": NUMBER,
    "maxAiCredits": satisfying(
        lambda value: is_whole(value) and value >= MIN_AI_CREDITS, f"a whole number, {MIN_AI_CREDITS} or more"
    ),
}


def agent_id(value: Any, path: KeyPath) -> Iterator[Problem]:
    if not isinstance(value, str):
        yield path.wrong(value, 'an agent\'s id, such as "claude-cli"')
    elif value == EDITOR_CHAT:
        yield path.problem(f'can\'t be "{EDITOR_CHAT}"', "The editor's chat is valid only in stepAgents.")
    elif value not in path.profiles:
        fix = f"{correction(value, path.profiles)} An agent of your own goes in agents.toml first."
        yield path.problem(f"is {quoted(value)}, which is not a known agent", fix)
    elif not path.profiles[value].known_to_openspec_ui:
        cause = f"is {quoted(value)}, which OpenSpec-UI doesn't know"
        yield path.problem(cause, "ZQK accepts it; OpenSpec-UI would reject this file.", Severity.NOTE)


def task_entry(value: Any, path: KeyPath) -> Iterator[Problem]:
    if not isinstance(value, dict):
        yield from agent_id(value, path)
        return
    agent = value.get("agent")
    profile = path.profiles.get(agent) if isinstance(agent, str) else None
    yield from record({"agent": agent_id, **_options(profile)}, required=["agent"])(value, path)


def stage_entry(value: Any, path: KeyPath) -> Iterator[Problem]:
    entry = as_object(value)
    if entry.get("agent") != EDITOR_CHAT:
        yield from task_entry(value, path)
        return
    yield path.problem(
        "is the editor's chat, which ZQK can't start", "Name another agent to run it here.", Severity.NOTE
    )
    for option in entry:
        if option != "agent":
            yield path.at(option).problem(f"is not an option of {EDITOR_CHAT}", "Remove it.")


def _options(profile: AgentProfile | None) -> dict[str, Shape]:
    """Gives each option's shape for this agent. An unknown agent's options can't be judged."""
    if profile is None:
        return dict.fromkeys(("model", "effort", "customAgent", "budget"), lambda value, path: iter(()))

    def not_taken(value: Any, path: KeyPath) -> Iterator[Problem]:
        yield path.problem(f"is not an option of {profile.id}", "Remove it, or choose another agent.")

    cap = profile.budget_key
    budget: Shape = not_taken
    if cap:
        budget = record(dict.fromkeys(_CAPS, not_taken) | {cap: _CAPS[cap]}, required=[cap])
    return {
        "model": _name("._:/-") if profile.takes_model else not_taken,
        "effort": one_of(*profile.efforts) if profile.efforts else not_taken,
        "customAgent": _name("._:-") if profile.takes_custom_agent else not_taken,
        "budget": budget,
    }


def as_object(entry: Any) -> dict[str, Any]:
    return entry if isinstance(entry, dict) else {"agent": entry}


def without_old_forms(step_agents: dict[str, Any]) -> dict[str, Any]:
    """Earlier versions of OpenSpec-UI wrote agents for archive and git, and a `dispatch` option."""
    return {
        stage: _without_dispatch(entry)
        for stage, entry in step_agents.items()
        if stage not in (StageName.ARCHIVE, StageName.GIT)
    }


def _without_dispatch(entry: Any) -> Any:
    if not isinstance(entry, dict) or entry.get("dispatch") not in ("cli", EDITOR_CHAT):
        return entry
    rest = {key: value for key, value in entry.items() if key != "dispatch"}
    return rest | {"agent": EDITOR_CHAT} if entry["dispatch"] == EDITOR_CHAT else rest


def read_entry(raw: Any) -> AgentEntry:
    entry = as_object(raw)
    budget = entry.get("budget", {})
    return AgentEntry(
        agent=entry["agent"],
        model=entry.get("model"),
        effort=entry.get("effort"),
        custom_agent=entry.get("customAgent"),
        max_cost_usd=budget.get("maxCostUsd"),
        max_ai_credits=int(budget["maxAiCredits"]) if "maxAiCredits" in budget else None,
    )
