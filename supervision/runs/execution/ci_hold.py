"""A pushed workflow runs with the repository's secrets, so a person sees it first."""

from supervision.engine.ci_files import is_ci_file
from supervision.engine.text import printable
from supervision.models import Run
from supervision.runs import states
from supervision.runs.execution.context import RunContext
from supervision.workspace.files.paths import listed
from supervision.workspace.git.trees import changed_paths, entry_of


def holds_ci_files(context: RunContext, pushed: str | None) -> bool:
    """Pauses the run if its tip has such a file that the commit `pushed` lacks, and says whether it did.

    An approval is for one content of one file.
    """
    run = context.run
    git = context.branch.repository.git.at_top
    changed = changed_paths(git, run.base_commit, run.tip)
    if pushed:
        changed &= changed_paths(git, pushed, run.tip)
    held = {}
    for path in sorted(filter(is_ci_file, changed)):
        content = printable(str(entry_of(git, run.tip, path)))
        if run.accepted_ci_files.get(printable(path)) != content:
            held[printable(path)] = content
    if held:
        with context.fenced() as run:
            run.held_ci_files = held
            reason = (
                f"The work changes {listed(held)}, which CI would run with the repository's secrets, so it "
                f"was not pushed. Read `zqk diff {run.pk}`, then approve it or send it back."
            )
            states.pause(run, Run.Need.CI_FILES, reason)
    return bool(held)
