"""The propose stage: an agent writes the change's plan."""

from supervision.agents.contract import AgentResult
from supervision.models import Attempt
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Outcome, Passed, fell_short
from supervision.runs.execution.stages.base import AgentStage, Prechecks


class Propose(AgentStage):
    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        return evaluate_plan(context, attempt)


def evaluate_plan(context: RunContext, attempt: Attempt) -> Outcome:
    files = context.change_files()
    if not files.proposal.strip():
        return fell_short(attempt, "left the plan with no proposal.md")
    if not files.tasks:
        return fell_short(attempt, "left the plan with no task in tasks.md")
    return Passed()
