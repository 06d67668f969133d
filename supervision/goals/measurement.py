"""Running goals' commands in a clean worktree of the main branch."""

import logging
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.goals.numbers import Unreadable, read_number
from supervision.engine.text import one_line
from supervision.goals.context import Context
from supervision.models import Goal
from supervision.processes.output import Stream, pump
from supervision.processes.spawn import Stopped, supervised_process
from supervision.runs.config import SETUP_SECONDS, TEARDOWN_SECONDS
from supervision.runs.connections import release_connection
from supervision.workspace.git.worktree import Worktree, throwaway

_TAIL_CHARS = 64_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class MeasuredValue:
    value: float | None = None
    error: str = ""
    commit: str = ""
    sent_by: str = ""


class _Failed(Refused):
    pass


def measure(context: Context, goals: Sequence[Goal]) -> Iterator[tuple[Goal, MeasuredValue]]:
    """One reading for each goal. The caller holds the project's turn. Raises Stopped."""
    waiting, commit = list(goals), ""
    if not waiting:
        return
    try:
        commit = context.tip()
        with throwaway(
            context.repository, context.folder / "main", commit, context.settings.copy
        ) as worktree:
            shell = _Shell(context, worktree.path, context.environment(worktree.path))
            try:
                clean = _set_up(shell, worktree)
                while waiting:
                    reading = _read(shell, waiting[0], commit)
                    yield waiting.pop(0), reading
                    if waiting:
                        worktree.restore(clean)
            finally:
                _tear_down(shell)
    except Refused as refusal:
        yield from ((goal, MeasuredValue(error=str(refusal), commit=commit)) for goal in waiting)


@dataclass(frozen=True)
class _Shell:
    """Unlike a gate's, its streams are kept apart: a warning on standard error is not the last line."""

    context: Context
    folder: Path
    env: dict[str, str]

    def output_of(self, command: str, timeout: float) -> str:
        """The end of its standard output. Raises _Failed, with words that follow the command's name."""
        tails: dict[Stream, str] = {"stdout": "", "stderr": ""}
        deadline = time.monotonic() + timeout

        def keep(stream: Stream, block: str) -> None:
            text = tails[stream] + block
            tails[stream] = (text.rstrip() + "\n" if text.endswith("\n") else text)[-_TAIL_CHARS:]

        def should_stop() -> bool:
            return self.context.should_stop() or time.monotonic() > deadline

        release_connection()
        argv = ["/bin/sh", "-c", command]
        try:
            with supervised_process(
                argv, cwd=self.folder, env=self.env, lock=None, stdin=subprocess.DEVNULL
            ) as child:
                code = pump(child, on_output=keep, should_stop=should_stop)
        except (OSError, ValueError) as error:
            raise _Failed(f"could not start: {error}.") from error
        if code is None and self.context.should_stop():
            raise Stopped
        if code is None:
            raise _Failed(f"did not finish in {format_duration(timeout)}, and was stopped.")
        output, errors = (self.context.masker.mask(tail) for tail in tails.values())
        if code:
            ending = f"exited {code}" if code > 0 else f"was killed by signal {-code}"
            said = one_line(" ".join((errors.strip() or output.strip()).splitlines()[-3:]), 400)
            raise _Failed(f'{ending}: "{said}".' if said else f"{ending}.")
        return output


def _set_up(shell: _Shell, worktree: Worktree) -> str:
    """Returns the tree that each goal's command starts from."""
    clean = worktree.snapshot()
    if setup := shell.context.settings.setup:
        try:
            shell.output_of(setup, SETUP_SECONDS)
        except _Failed as failure:
            raise Refused(f"`setup` {failure} Mend it in zqk.toml.") from failure
        worktree.finish_setup(clean)
    return clean


def _tear_down(shell: _Shell) -> None:
    if teardown := shell.context.settings.teardown:
        try:
            shell.output_of(teardown, TEARDOWN_SECONDS)
        except _Failed as failure:
            logger.warning("After measuring the goals of %s, `teardown` %s", shell.context.project, failure)


def _read(shell: _Shell, goal: Goal, commit: str) -> MeasuredValue:
    spec = goal.spec
    try:
        return MeasuredValue(read_number(shell.output_of(spec.command or "", spec.timeout)), commit=commit)
    except _Failed as failure:
        error = (
            f"The command {failure} It must exit 0 within the goal's timeout, "
            f"with only what is committed on {shell.context.branch}."
        )
    except Unreadable as problem:
        error = f"The command gave no value. {problem}"
    return MeasuredValue(error=error, commit=commit)
