"""The exit status of a command that has followed runs."""

from supervision.models import Run
from supervision.runs.dependencies import with_dependencies

EXIT_FAILED, EXIT_NEEDS_PERSON = 1, 3


def exit_code(runs: list[Run]) -> int:
    unfinished = [run for run in runs if run.state != Run.State.COMPLETED]
    if not unfinished:
        return 0
    need_a_person = (
        run.is_live and any(map(_asked_a_person, with_dependencies([run]))) for run in unfinished
    )
    return EXIT_NEEDS_PERSON if all(need_a_person) else EXIT_FAILED


def _asked_a_person(run: Run) -> bool:
    """An agent's request is left unanswered when this command's own worker stops."""
    request = run.permission_requests.last()
    is_unanswered = request and request.granted is None and request.attempt == run.attempts.last()
    return bool(run.need or is_unanswered)
