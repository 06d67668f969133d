"""`[merge] auto = "proven"`: a run with nothing left for a person to judge joins the queue by itself."""

from supervision.engine.prompts import Verdict
from supervision.models import Event, MergeEntry, MergeQueue, Run
from supervision.models.merges import OPEN_STATES
from supervision.runs.audit import SUPERVISOR
from supervision.runs.events import add_event
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.order import unlanded_before


def queue_if_proven(run: Run) -> MergeQueue | None:
    """Takes a run that the caller holds, and that has just completed. Returns the queue that it joined."""
    if reason := _why_it_needs_a_person(run):
        add_event(run, Event.Kind.PROGRESS, f"Not merged automatically, because {reason}.")
        return None
    queue, _ = MergeQueue.objects.get_or_create(project=run.project, target=run.base_branch)
    entries.add(run, queue, SUPERVISOR, title="", anyway=False, why=", because it is proven")
    return queue


def _why_it_needs_a_person(run: Run) -> str:
    proof = run.current_proof
    earlier_entry = entries.latest_entry(run)
    unqueued = [earlier for earlier in unlanded_before(run) if earlier.merge_state not in OPEN_STATES]
    if run.issue_id:
        return "it lands through its pull request"
    if proof is None or proof["level"] != "proven":
        return "it is not proven"
    if proof["concerns"]:
        return "it has concerns"
    if not run.verified:
        return "it has not passed the current gates"
    if run.current_review != Verdict.APPROVED:
        return "the verifier has not approved this code"
    if run.comments.filter(sent_with=None).exists():
        return "it has comments that no agent has seen"
    if earlier_entry and (
        earlier_entry.queued_by != SUPERVISOR or earlier_entry.problem == MergeEntry.Problem.WITHDRAWN
    ):
        return "a person had queued it or taken it out"
    if unqueued:
        return f"run {unqueued[0].pk}, which it was started after, must be merged first"
    if run.pull_request or run.stages.filter(name="git").exists():
        return "its harness publishes it"
    return "" if run.base_branch else "it started from a detached HEAD, so it has no target branch"
