"""A claimed run, with all that its steps need."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from supervision.agents.installed import obstacles
from supervision.agents.registry import Registry
from supervision.engine.exemplars import Exemplar
from supervision.engine.settings import Gate
from supervision.engine.tasklist import named_tests
from supervision.engine.text import printable
from supervision.models import Attempt, Event, GateResult, Run
from supervision.processes.environment import child_environment
from supervision.processes.locks import hold_lock
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.stopping import Stopped
from supervision.runs import config, connections
from supervision.runs.clean_gates import CleanGates
from supervision.runs.events import add_event, add_warning
from supervision.runs.gate_trials import GateObserver
from supervision.runs.leases import Lease
from supervision.runs.transcripts import Transcript
from supervision.workspace.changes.read import ChangeFiles, read_change
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.worktree import Worktree

_LOCK_WAIT_SECONDS = 3.0  # After this the run gives up its slot, and waits.
_LOOK_AT_FILES_SECONDS = 1.0
_LIVE_CHARACTERS = 200_000  # Past this, a command's output is only in its own log.


class RunContext:
    def __init__(self, lease: Lease) -> None:
        self.lease = lease
        self.run = Run.objects.select_related("project", "change").get(pk=lease.run_id)
        self.harness = config.harness_of(self.run)
        self.settings = config.settings_of(self.run)
        self.lock = config.worktree_lock(self.run.pk)
        self.scratch = config.scratch_folder(self.run.pk)
        self.exemplars: dict[tuple[str, ...], Exemplar | None] = {}  # The key is the failing files.
        self._found_intact_at = time.monotonic()

    @cached_property
    def registry(self) -> Registry:
        return config.registry_for(self.run.project)

    @cached_property
    def branch(self) -> RunBranch:
        return config.branch_of(self.run)

    @cached_property
    def worktree(self) -> Worktree:
        return config.worktree_of(self.run, self.branch)

    @cached_property
    def first_commit(self) -> str:
        """This is the commit that the run's branch began at."""
        return self.branch.kept("base") or self.run.base_commit

    @cached_property
    def masker(self) -> Masker:
        return config.masker_for(self.run.project, self.settings, self.worktree.repository)

    @property
    def folder(self) -> Path:
        """This is the project's folder in the worktree."""
        return self.worktree.folder

    @property
    def holds_lease(self) -> bool:
        """This turns false once a step has ended the run, paused it or made it wait."""
        return self.run.token == self.lease.token

    @contextmanager
    def fenced(self) -> Iterator[Run]:
        """This is the only way to write to the database. Raises LeaseLost."""
        with self.lease.fenced() as run:
            yield run
        self.run = run

    @contextmanager
    def locked_worktree(self) -> Iterator[Worktree]:
        """This is the only way for the worker itself to touch the files: no agent is in them meanwhile."""
        with hold_lock(self.lock, lock_wait=_LOCK_WAIT_SECONDS):
            self.lease.confirm()
            yield self.worktree

    def log(self, text: str, attempt: Attempt | None = None, kind: str = Event.Kind.PROGRESS) -> None:
        with self.fenced() as run:
            add_event(run, kind, text, attempt=attempt)

    def should_stop(self) -> bool:
        """Tells a program in the worktree to stop. A worktree that was deleted or orphaned stops it too."""
        if time.monotonic() - self._found_intact_at > _LOOK_AT_FILES_SECONDS:
            if not (self.worktree.path / ".git").exists() or not self.worktree.repository.git_dir.exists():
                return True
            self._found_intact_at = time.monotonic()
        return self.is_interrupted()

    def is_interrupted(self) -> bool:
        """Says whether a person has given an order, the worker is shutting down, or the lease is lost.

        Every long wait keeps asking this, so it is also where the thread gives its connection back.
        """
        answer = self.lease.is_interrupted()
        connections.release_connection()
        return answer

    def stop_if_interrupted(self) -> None:
        if self.lease.is_interrupted():
            raise Stopped

    def change_files(self) -> ChangeFiles:
        return read_change(self.folder, self.run.change.name)

    def named_tests(self) -> list[str]:
        return named_tests(self.change_files().tasks)

    def path_of(self, folder: Path) -> str:
        """Returns a folder of the worktree as git spells it."""
        return folder.resolve().relative_to(self.folder.resolve()).as_posix()

    def environment(self) -> dict[str, str]:
        return folder_environment(
            self._plain_environment,
            repo=self.run.project.root,
            folder=self.folder,
            setup=self.settings.setup,
        )

    def missing_agents(self) -> Collection[str]:
        return obstacles(self.registry, self.folder, self.environment())

    def sandbox(self) -> Sandbox:
        return for_folder(project_sandbox(self.worktree.repository, self.settings), self.folder)

    def shell(self) -> Shell:
        """Returns a shell for use inside `locked_worktree`, which already holds the lock."""
        return Shell(
            self.folder, self.environment(), self.masker, should_stop=self.should_stop, sandbox=self.sandbox()
        )

    @contextmanager
    def logged_shell(self, attempt: Attempt | None = None) -> Iterator[Shell]:
        """Yields a shell that takes the worktree's lock itself, and writes to the run's live log."""
        with RunObserver(self, attempt).output() as show:
            try:
                yield replace(self.shell(), lock=self.lock, on_output=show)
            except Stopped:
                self.stop_if_interrupted()
                self.worktree.snapshot()  # This refuses if the worktree or the repository has gone.
                raise
        self.stop_if_interrupted()

    def clean_gates(self, attempt: Attempt | None = None, excusing: Collection[str] = ()) -> CleanGates:
        observer = RunObserver(self, attempt)
        if not excusing:
            return self._clean_gates.observed_by(observer)
        settings = replace(self.settings, gates=self.gates_excusing(excusing))
        return CleanGates(self.run.project, settings, observer, self.worktree.repository)

    def gates_excusing(self, names: Collection[str]) -> tuple[Gate, ...]:
        """Returns the gates, of which those named let the base's failures through."""
        return tuple(
            replace(gate, known_failures="allow") if gate.name in names else gate
            for gate in self.settings.gates
        )

    @cached_property
    def _clean_gates(self) -> CleanGates:
        return CleanGates(self.run.project, self.settings, GateObserver(), self.worktree.repository)

    @cached_property
    def _plain_environment(self) -> dict[str, str]:
        return child_environment(run_id=self.run.pk, repo=self.run.project.root)


class RunObserver(GateObserver):
    """This writes what the gates do to the run's log, through its lease."""

    def __init__(self, context: RunContext, attempt: Attempt | None) -> None:
        self._context = context
        self.attempt = attempt

    def log(self, text: str) -> None:
        self._context.log(text, self.attempt)

    def warn(self, text: str) -> None:
        with self._context.fenced() as run:
            add_warning(run, text)

    @contextmanager
    def output(self) -> Iterator[Callable[[str], None]]:
        with Transcript(self._context.lease, self.attempt, limit=_LIVE_CHARACTERS) as transcript:
            yield lambda text: transcript.add(Event.Kind.COMMAND_OUTPUT, printable(text).removesuffix("\n"))

    def save(self, result: GateResult) -> None:
        with self._context.fenced():
            result.save()

    def should_stop(self) -> bool:
        return self._context.is_interrupted()

    def waiting_for_lock(self, is_waiting: bool) -> None:
        with self._context.fenced() as run:
            run.waits_for_gates = is_waiting
