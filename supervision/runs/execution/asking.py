"""What an agent's turn leaves for a person: a question, and what it assumed."""

from supervision.agents.contract import AgentResult
from supervision.engine import prompts
from supervision.engine.patches import parse_patch
from supervision.engine.replies import closing_question, read_assumptions
from supervision.engine.stages import StageName
from supervision.engine.text import printable, shorten
from supervision.models import Attempt, Run
from supervision.processes.questions import MAX_QUESTION_CHARACTERS
from supervision.workspace.files.paths import is_under
from supervision.workspace.git.plans import PLANS

# A question spends no attempt, so without this a script that answers could keep a run going for ever.
MAX_QUESTIONS = 10
_MAX_ASSUMPTIONS = 20


def questions_left(run: Run) -> int:
    return max(MAX_QUESTIONS - run.questions.count(), 0)


def store_question(run: Run, attempt: Attempt, result: AgentResult) -> bool:
    """Stores the turn's question, and says whether there was one. The caller holds the run."""
    text = result.question or _question_in_reply(attempt, result)
    if not text or not questions_left(run):
        return False
    run.questions.create(attempt=attempt, text=shorten(printable(text), MAX_QUESTION_CHARACTERS))
    return True


def store_assumptions(run: Run, attempt: Attempt, result: AgentResult) -> None:
    """Those of a failed attempt stand only until a later one states its own. The caller holds the run."""
    if not (attempt.agent_finished and attempt.writes):
        return
    attempt.assumptions = read_assumptions(printable(result.said), attempt.prompt)[:_MAX_ASSUMPTIONS]
    if attempt.assumptions:
        standing = run.attempts.exclude(outcome=Attempt.Outcome.FAILED).values_list("assumptions", flat=True)
        stated = [text for texts in (*standing, attempt.assumptions) for text in texts]
        run.assumptions = list(dict.fromkeys(stated))[-_MAX_ASSUMPTIONS:]


def _question_in_reply(attempt: Attempt, result: AgentResult) -> str:
    """After work or a verdict, a closing question is only a courtesy, such as "Anything else?"."""
    question = closing_question(result.said) if attempt.agent_finished else ""
    if not question:
        return ""
    if not attempt.writes:
        has_worked = prompts.read_verdict(result.said) is not None
    elif attempt.stage.name == StageName.APPLY:
        has_worked = any(not is_under(file.path, [PLANS]) for file in parse_patch(attempt.diff))
    else:
        has_worked = attempt.tree != attempt.tree_before
    return "" if has_worked else question
