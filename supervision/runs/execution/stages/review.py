"""The review stage: an agent reads the plan, and may have it revised once."""

from supervision.agents.contract import AgentResult
from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.text import printable
from supervision.models import Attempt
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules
from supervision.runs.execution.outcomes import Continued, Failed, Outcome, Passed, failure_of
from supervision.runs.execution.stages.base import AgentStage, Prechecks
from supervision.runs.execution.stages.propose import evaluate_plan
from supervision.runs.stages import NextAttempt


class Review(AgentStage):
    reads_the_reply = True

    def edit_rules(self, attempt: Attempt) -> EditRules:
        """The reviewer only reads. It is the revision that edits the plan."""
        return EditRules(read_only=attempt.purpose == Attempt.Purpose.WORK)

    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        if result is None or attempt.purpose != Attempt.Purpose.WORK:
            return evaluate_plan(context, attempt)
        if result.was_empty:
            evidence = "It ended without a word, so the plan was not reviewed."
            return Failed(failure_of(attempt, Cause.UNKNOWN), evidence)
        if prompts.read_verdict(result.said) is not prompts.Verdict.CHANGES_NEEDED:
            return Passed()
        revision = NextAttempt(
            attempt.entry,
            purpose=Attempt.Purpose.REVISE,
            counted=False,
            note=printable(result.said),
            reason="The review asked for changes, so the plan is revised once.",
        )
        return Continued(revision)
