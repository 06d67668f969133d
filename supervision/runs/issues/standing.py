"""How an issue's run stands on the forge. Each function that writes takes a run that the caller holds."""

import hashlib

from supervision.engine.text import printable
from supervision.models import Event, ForgeWatch, PullRequest, Run
from supervision.runs.events import add_event

# Among what a pull request's rounds have handled, this is the key of the issue's own words.
ISSUE_KEY = "issue"


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def note_standing(run: Run, words: str) -> bool:
    """Returns whether it is news."""
    words = printable(words)
    if words == run.forge_status:
        return False
    run.forge_status = words
    if words:
        add_event(run, Event.Kind.PROGRESS, words)
    return True


def pull_of(run: Run) -> PullRequest | None:
    """Reads the row afresh, since the poller and the run's worker both write it."""
    return PullRequest.objects.filter(run=run).first()


def left_out_of(run: Run) -> list[str]:
    """Lists the comments and reviews that count for nothing, a sentence for each."""
    if run.issue is None:
        return []
    pull = pull_of(run)
    return [*run.issue.left_out, *(pull.left_out if pull else ())]


def forge_problem(run: Run) -> str:
    """Says why the forge of an unsettled issue's run can't be read, if it can't."""
    if not run.issue_id or run.disposition:
        return ""
    return ForgeWatch.objects.filter(project=run.project_id).values_list("problem", flat=True).first() or ""
