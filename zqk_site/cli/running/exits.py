"""The exit status of a command that has followed runs."""

from supervision.models import Run
from supervision.runs.dependencies import with_dependencies

EXIT_FAILED = 1
EXIT_NEEDS_PERSON = 3


def exit_code(runs: list[Run]) -> int:
    unfinished = [run for run in runs if run.state != Run.State.COMPLETED]
    if not unfinished:
        return 0
    if all(_waits_for_a_person(run) for run in unfinished):
        return EXIT_NEEDS_PERSON
    return EXIT_FAILED


def _waits_for_a_person(run: Run) -> bool:
    return run.is_live and any(_asked_a_person(each) for each in with_dependencies([run]))


def _asked_a_person(run: Run) -> bool:
    """An agent's request counts too, though it is left unanswered when this command's own worker stops."""
    request = run.permission_requests.last()
    is_unanswered = request and request.granted is None and request.attempt == run.attempts.last()
    return bool(run.need or is_unanswered)
