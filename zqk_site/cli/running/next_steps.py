"""What a command suggests doing next with a run."""

from supervision.engine.text import counted
from supervision.models import Run
from supervision.runs.actions import Act, available
from supervision.runs.merge_queue.entries import latest_entry
from supervision.runs.next_commands import commands_for
from supervision.runs.presence import is_attended
from zqk_site.cli.terminal import warn

_HEADING = "You can: "


def you_can(run: Run, most: int | None = None) -> str:
    """Returns the commands under a heading, one a line, or nothing if there are none."""
    commands = commands_for(run, run.decisions.last(), run.permission_requests.last(), latest_entry(run))
    if not commands:
        return ""
    if run.tree:
        position = 0 if Act.MERGE in available(run) else len(commands)
        commands.insert(position, f"zqk diff {run.pk}")
    return _HEADING + ("\n" + " " * len(_HEADING)).join(commands[:most])


def warn_of_no_worker(runs: list[Run]) -> None:
    if stranded := [run for run in runs if run.is_live and not run.need and not is_attended(run)]:
        warn(f"No worker is running for {counted(len(stranded), 'run')}. Start `zqk serve` or `zqk worker`.")
