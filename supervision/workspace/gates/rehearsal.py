"""Running `copy`, `setup` and the gates as a run would, to find what a clean checkout lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.outcomes import Outcome
from supervision.engine.settings import Gate, ProjectSettings
from supervision.engine.text import counted, first_few, one_line
from supervision.processes.environment import child_environment
from supervision.processes.sandbox.grants import UNCONFINED
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.shell import SetupFailed, Shell
from supervision.workspace.config.detect import detect
from supervision.workspace.files.paths import is_under, listed
from supervision.workspace.gates.clean_checkout import CleanCheckout
from supervision.workspace.gates.missing import (
    FailedGate,
    Missing,
    as_pattern,
    untracked_files,
    what_is_missing,
)
from supervision.workspace.gates.runner import GateRun, run_gate
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.repository import Repository
from supervision.workspace.project_secrets import project_masker

_MOST_FILES_TRIED = 64
_MOST_FILES_FOUND = 3
_LARGEST_FILE_TRIED = 50_000_000


@dataclass(frozen=True)
class Rehearsed:
    """How one gate fared, or `setup` where that failed."""

    name: str
    passed: bool
    seconds: float = 0
    tests_ran: int | None = None
    problem: str | None = None  # It says what a run would lack, and the fix.
    note: str | None = None  # It tells of skipped tests, or of a failure that a run may be meant to fix.


def rehearse(
    repository: Repository, settings: ProjectSettings, say: Callable[[str], None]
) -> list[Rehearsed]:
    """A gate that fails or skips a test on the clean checkout of HEAD is run in the user's own too."""
    masker = project_masker(repository, settings)
    with TemporaryDirectory(prefix="zqk-rehearsal-", ignore_cleanup_errors=True) as folder:
        path = Path(folder).resolve() / "code" / repository.top.name
        checkout = CleanCheckout(repository, path, settings, masker, warn=say)
        rehearsal = _Rehearsal(checkout, Path(folder, "log"), say)
        try:
            return list(rehearsal.gates())
        except SetupFailed as failure:
            return [rehearsal.failed_setup(failure)]


class _Rehearsal:
    def __init__(self, checkout: CleanCheckout, log: Path, say: Callable[[str], None]) -> None:
        self._checkout = checkout
        self._repository = checkout.repository
        self._settings = checkout.settings
        self._commit = checkout.repository.resolve()
        self._log = log
        self._say = say

    def gates(self) -> Iterator[Rehearsed]:
        self._say(f"Checking out {self._commit[:10]} afresh, with `copy` and `setup`.")
        runs = []
        with self._checkout.load(self._commit) as shell:
            for gate in self._settings.gates:
                self._say(f"Running the gate {gate.name}: {gate.command}")
                runs.append(run_gate(shell, gate, log=self._log))
        for gate, run in zip(self._settings.gates, runs, strict=True):
            result = Rehearsed(gate.name, run.result.passed, run.result.seconds, run.record.ran)
            if result.passed:
                yield replace(result, note=self._note_of_skips(gate, run))
            else:
                yield self._explained(result, gate, run)

    def failed_setup(self, failure: SetupFailed) -> Rehearsed:
        lacking = FailedGate(log_tail=failure.result.tail)
        missing = what_is_missing(self._repository, self._commit, self._settings, lacking)
        advice = self._advice(replace(missing, dependencies=())) or "Fix it, or `setup` in zqk.toml."
        problem = failure.problem if failure.result.refusals else f"{failure.problem} {advice}"
        return Rehearsed("setup", False, failure.result.seconds, problem=problem)

    def _note_of_skips(self, gate: Gate, clean: GateRun) -> str | None:
        """A test that skips itself for want of something lets the gate pass with less checked."""
        skipped = {case.id for case in clean.record.that(Outcome.SKIPPED)}
        if not skipped:
            return None
        own = self._run_in_users_checkout(gate).record
        lost = [case.id for case in own.cases if case.id in skipped and case.outcome != Outcome.SKIPPED]
        if not lost:
            return None
        return (
            f"It skipped {counted(len(lost), 'test')} that your checkout runs: {first_few(lost, 3)}. "
            "List the file, port or variable that is missing in `copy`, under [sandbox] or in `pass_env`."
        )

    def _explained(self, result: Rehearsed, gate: Gate, clean: GateRun) -> Rehearsed:
        if clean.refusal:
            return replace(result, problem=clean.refusal)
        failure = FailedGate(clean.record, clean.findings.anchors, clean.result.tail)
        missing = what_is_missing(self._repository, self._commit, self._settings, failure)
        if missing and failure.is_uncollected:
            return replace(result, problem=f"Its tests can't be collected. {self._advice(missing)}")

        own = self._run_in_users_checkout(gate)
        there = {anchor.identity for anchor in own.findings.anchors}
        only_here = {anchor.identity for anchor in clean.findings.anchors} - there
        if clean.result.could_not_start and not own.result.passed:
            return replace(result, problem=f"It can't start: it {clean.result.ending}")
        if not own.result.passed and not (only_here and missing.files):
            return replace(
                result, note="It fails in your checkout too, so a run would start from a red base."
            )

        files = missing.files or self._files_that_fix(gate)
        advice = self._advice(replace(missing, files=files)) or self._last_guess(clean)
        return replace(result, problem=f"It does better in your checkout than on a clean one. {advice}")

    def _run_in_users_checkout(self, gate: Gate) -> GateRun:
        self._say(f"Running the gate {gate.name} in your checkout, to compare.")
        root = self._repository.root
        env = child_environment(run_id="rehearsal", repo=root)
        env = folder_environment(env, repo=root, folder=root, setup=None)
        return run_gate(Shell(root, env, self._checkout.masker, sandbox=UNCONFINED), gate, log=self._log)

    def _files_that_fix(self, gate: Gate) -> list[str]:
        """The output names no file, so untracked ones are copied in, and halved down to those needed."""
        root = self._repository.root
        files = [
            path for path in untracked_files(self._repository, self._settings) if (root / path).is_file()
        ]
        files = [path for path in files if (root / path).stat().st_size <= _LARGEST_FILE_TRIED]
        candidates = sorted(files, key=lambda path: path.count("/"))[:_MOST_FILES_TRIED]
        if not candidates or not self._passes_with(gate, candidates):
            return []
        needed: list[str] = []
        while candidates and len(needed) < _MOST_FILES_FOUND:
            failing, passing = 0, len(candidates)
            while passing - failing > 1:
                middle = (failing + passing) // 2
                if self._passes_with(gate, [*needed, *candidates[:middle]]):
                    passing = middle
                else:
                    failing = middle
            needed.append(candidates[failing])
            candidates = candidates[:failing]
            if candidates and self._passes_with(gate, needed):
                break
        return sorted(needed)

    def _passes_with(self, gate: Gate, files: Sequence[str]) -> bool:
        self._say(f"Running the gate {gate.name} with {first_few(files, 2)} copied in.")
        settings = replace(
            self._settings, copy=(*self._settings.copy, *(f"/{as_pattern(path)}" for path in files))
        )
        with suppress(SetupFailed), replace(self._checkout, settings=settings).load(self._commit) as shell:
            return run_gate(shell, gate, log=self._log).result.passed
        return False

    def _advice(self, missing: Missing) -> str:
        return missing.advice(self._settings, detect(self._repository.root).setup)

    def _last_guess(self, clean: GateRun) -> str:
        edited = self._repository.git.names("diff", "-z", "--name-only", "--relative", "HEAD", "--")
        if edited := [path for path in edited if not is_under(path, [PLANS, "zqk.toml"])]:
            return f"A run starts from HEAD, so commit your edits to {listed(edited)}."
        return (
            f"There it {one_line(clean.result.ending, 400)} If it needs something installed or built, "
            'put `setup = "COMMAND"` at the top of zqk.toml. If it needs a file, port or variable of this '
            "machine, list that under [sandbox] or in `pass_env`."
        )
