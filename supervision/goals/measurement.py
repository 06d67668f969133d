"""Running goals' commands in a clean worktree of the main branch."""

import logging
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.goals.numbers import Unreadable, read_number
from supervision.engine.text import one_line
from supervision.goals.context import GoalContext
from supervision.models import Goal
from supervision.processes.launcher import LaunchOptions, capture
from supervision.processes.sandbox.grants import Purpose
from supervision.runs.connections import release_connection
from supervision.workspace.commands.shell import Shell
from supervision.workspace.git.worktree import Worktree, throwaway

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class MeasuredValue:
    value: float | None = None
    error: str = ""
    commit: str = ""
    sent_by: str = ""


class _Failed(Refused):
    pass


def measure(context: GoalContext, goals: Sequence[Goal]) -> Iterator[tuple[Goal, MeasuredValue]]:
    """One value or error for each goal. The caller holds the project's measuring lock. Raises Stopped."""
    waiting, commit = list(goals), ""
    if not waiting:
        return
    try:
        commit = context.tip()
        with throwaway(
            context.repository, context.folder / "main", commit, context.settings.copy
        ) as worktree:
            env = context.environment(worktree.folder)
            sandbox = context.sandbox(worktree.folder)
            shell = Shell(
                worktree.folder, env, context.masker, should_stop=context.should_stop, sandbox=sandbox
            )
            release_connection()
            try:
                clean = _set_up(context, shell, worktree)
                while waiting:
                    reading = _measure_goal(context, shell, waiting[0], commit)
                    yield waiting.pop(0), reading
                    if waiting:
                        worktree.restore(clean)
            finally:
                _tear_down(context, shell)
    except Refused as refusal:
        yield from ((goal, MeasuredValue(error=str(refusal), commit=commit)) for goal in waiting)


def _set_up(context: GoalContext, shell: Shell, worktree: Worktree) -> str:
    """Returns the tree that each goal's command starts from."""
    clean = worktree.snapshot()
    if context.settings.setup:
        shell.set_up(context.settings.setup)
        worktree.finish_setup(clean)
    return clean


def _tear_down(context: GoalContext, shell: Shell) -> None:
    if context.settings.teardown and (warning := shell.tear_down(context.settings.teardown)):
        logger.warning("After measuring the goals of %s, %s", context.project, warning)


def _measure_goal(context: GoalContext, shell: Shell, goal: Goal, commit: str) -> MeasuredValue:
    try:
        output = _output_of(shell, goal.spec.command or "", goal.spec.timeout)
        return MeasuredValue(read_number(output), commit=commit)
    except _Failed as failure:
        error = (
            f"The command {failure} It must exit 0 within the goal's timeout, "
            f"with only what is committed on {context.branch}."
        )
    except Unreadable as problem:
        error = f"The command gave no value. {problem}"
    return MeasuredValue(error=error, commit=commit)


def _output_of(shell: Shell, command: str, timeout: float) -> str:
    """Returns the end of its standard output. Raises _Failed, with words that follow the command's name."""
    release_connection()
    options = LaunchOptions(shell.env, shell.sandbox, should_stop=shell.should_stop)
    try:
        captured = capture(
            ["/bin/sh", "-c", command],
            folder=shell.worktree,
            purpose=Purpose.GOAL,
            options=options,
            timeout=timeout,
        )
    except (OSError, ValueError) as error:
        raise _Failed(f"could not start: {error}.") from error
    code = captured.exit_code
    if code is None:
        raise _Failed(f"did not finish in {format_duration(timeout)}, and was stopped.")
    output = shell.masker.mask(captured.stdout)
    if code == 0:
        return output
    ending = f"was killed by signal {code - 128}" if 128 < code < 128 + signal.NSIG else f"exited {code}"
    last_lines = (shell.masker.mask(captured.stderr).strip() or output.strip()).splitlines()[-3:]
    said = f': "{one_line(" ".join(last_lines), 400)}"' if last_lines else ""
    raise _Failed(shell.masker.mask(" ".join([f"{ending}{said}.", *map(str, captured.refusals)])))
