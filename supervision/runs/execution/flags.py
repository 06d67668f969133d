"""What a person should know about work that passed its gates."""

from supervision.engine.stages import StageName
from supervision.engine.tampering import weakened_tests
from supervision.engine.tasklist import describe_open
from supervision.engine.text import one_line
from supervision.models import Attempt, Event, RunDiff
from supervision.runs.events import add_event, add_warning
from supervision.runs.execution import delegation, work
from supervision.runs.execution.job import Job
from supervision.workspace.changes.harness_files import GLOBAL_FILE
from supervision.workspace.changes.read import HARNESS
from supervision.workspace.config.project_settings import SETTINGS_FILE

_MOST_FLAGS = 10


def raise_flags(job: Job, attempt: Attempt) -> None:
    warnings = [*weakened_tests(RunDiff.objects.get(run=job.run).patch)[:_MOST_FLAGS], *_edited_rules(job)]
    if attempt.comments.exists() and not work.changed_code(job, attempt.tree_before, attempt.tree):
        said = one_line(attempt.last_words, 600)
        warnings.append(f'{attempt.agent} changed no code in answer to the comments. It said: "{said}"')
    unticked, _ = delegation.share_of(job, job.change_files().tasks, attempt.delegate)
    with job.fenced() as run:
        for warning in warnings:
            add_warning(run, warning)
        if unticked and attempt.stage.name == StageName.APPLY:
            add_event(run, Event.Kind.WARNING, f"apply ended with {describe_open(unticked)}.")


def _edited_rules(job: Job) -> list[str]:
    """They have no hold on this run, but would on later ones once merged."""
    changes = job.worktree.changed_files
    since_base = {change.path for change in changes(job.run.base_commit, job.run.tree)}
    edited = since_base & {change.path for change in changes(job.run.start_tree, job.run.tree)}
    rules = (SETTINGS_FILE, GLOBAL_FILE, f"openspec/changes/{job.run.change.name}/{HARNESS}")
    return [
        f"The run edits {path}, which sets what agents may do. Read that before merging."
        for path in rules
        if path in edited
    ]
