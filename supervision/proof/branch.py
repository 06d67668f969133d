"""Proving a repository's HEAD against a base, with no run, and with nothing written to the repository."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.delta import compare
from supervision.engine.errors import Refused
from supervision.engine.settings import Gate, ProjectSettings
from supervision.engine.text import one_line
from supervision.processes.masking import Masker
from supervision.proof.analysis import prove
from supervision.proof.extra_runs import ExtraRuns, not_set_up
from supervision.proof.result import Measurement, Proof
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.config.detect import detect
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings, settings_from
from supervision.workspace.gates.clean_checkout import CleanCheckout
from supervision.workspace.gates.runner import GateRun, run_gate
from supervision.workspace.git.private_git import borrow
from supervision.workspace.git.repository import USUAL_MAIN_BRANCHES, Repository
from supervision.workspace.git.trees import text_in
from supervision.workspace.project_secrets import project_masker

Say = Callable[[str], None]


@dataclass(frozen=True)
class GateOnBranch:
    gate: Gate
    base: Measurement
    tip: Measurement
    ending: str  # how the tip's run ended, with its last words


@dataclass(frozen=True)
class BranchProof:
    base: str
    tip: str
    gates: tuple[GateOnBranch, ...]
    proof: Proof
    proof_seconds: float  # what it took after the gates had run on both sides

    @property
    def verified(self) -> bool:
        return bool(self.gates) and all(gate.tip.passed for gate in self.gates)


def prove_branch(
    repository: Repository,
    base_ref: str | None,
    *,
    tip_ref: str = "HEAD",
    named: Sequence[str] = (),
    say: Say = lambda _: None,
) -> BranchProof:
    """Runs the gates on the base and on HEAD in a throw-away checkout, and then proof. Raises Refused."""
    tip = repository.resolve(tip_ref)
    base = _fork_point(repository, tip, base_ref)
    settings = _settings(repository, base)
    masker = project_masker(repository, settings)
    with _scratch_checkout(repository, tip, settings, masker, say) as checkout:
        if not settings.gates and settings.gates_detected:
            # The change may have removed the very tests that the gates are detected from.
            with replace(checkout, settings=ProjectSettings()).load(base):
                settings = replace(settings, gates=detect(checkout.folder).gates)
        gates = _run_gates(checkout, settings.gates, base, tip, say)
        began = time.monotonic()
        proof = prove(
            checkout.repository.git,
            base,
            tip,
            settings=settings,
            on_base={one.gate.name: one.base for one in gates},
            on_tip={one.gate.name: one.tip for one in gates},
            run_gate=ExtraRuns(checkout, base, say),
            named=named,
        )
        return BranchProof(base, tip, gates, proof, time.monotonic() - began)


def _fork_point(repository: Repository, tip: str, base_ref: str | None) -> str:
    """Where HEAD left the base, so that what the base has gained since doesn't count as removed."""
    commits = [repository.resolve(base_ref)] if base_ref is not None else _default_branch(repository)
    if found := repository.git.ask("merge-base", tip, *commits):
        return found
    raise Refused(
        f"HEAD shares no history with {one_line(base_ref or 'the default branch')}. "
        "In a shallow clone, run `git fetch --unshallow` first."
    )


def _default_branch(repository: Repository) -> list[str]:
    """Its local commit and the remote's. A clone made for CI often has only the second."""
    remote = repository.git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    names = [remote.removeprefix("refs/remotes/origin/"), *USUAL_MAIN_BRANCHES]
    for name in filter(None, names):
        if commits := _commits_of(repository, name):
            configured = _settings(repository, commits[0]).main_branch
            return (_commits_of(repository, configured) if configured else []) or commits
    configured = load_settings(repository.root).main_branch
    if configured and (commits := _commits_of(repository, configured)):
        return commits
    raise Refused("No default branch is here to compare with. Fetch it, or name the base with --base REF.")


def _commits_of(repository: Repository, branch: str) -> list[str]:
    return list(filter(None, [repository.tip(branch), repository.find(f"refs/remotes/origin/{branch}")]))


def _settings(repository: Repository, base: str) -> ProjectSettings:
    """The base's, so that a change can't choose what it is held to."""
    if not repository.git("ls-tree", "--name-only", base, "--", SETTINGS_FILE):
        return load_settings(repository.root)
    text = text_in(repository.git, base, SETTINGS_FILE)
    return settings_from(text, Path(f"{base[:10]}:{SETTINGS_FILE}"), repository.root)


@contextmanager
def _scratch_checkout(
    repository: Repository, tip: str, settings: ProjectSettings, masker: Masker, say: Say
) -> Iterator[CleanCheckout]:
    with TemporaryDirectory(prefix="zqk-prove-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        borrower = borrow(repository, folder / "git", tip)
        (folder / "code").mkdir()
        yield CleanCheckout(borrower, folder / "code" / repository.top.name, settings, masker, warn=say)


def _run_gates(
    checkout: CleanCheckout, gates: Sequence[Gate], base: str, tip: str, say: Say
) -> tuple[GateOnBranch, ...]:
    if not gates:
        return ()
    try:
        on_base = [Measurement.of(run) for run in _run_on(checkout, gates, base, "the base", say)]
    except SetupFailed as failure:  # The change may be what fixes it.
        say(f"On the base, {failure.problem}")
        on_base = [not_set_up(failure)] * len(gates)
    on_tip = _run_on(checkout, gates, tip, "HEAD", say)
    return tuple(
        GateOnBranch(
            gate, before, Measurement.of(run, excused=_is_excused(gate, before, run)), run.result.ending
        )
        for gate, before, run in zip(gates, on_base, on_tip, strict=True)
    )


def _run_on(
    checkout: CleanCheckout, gates: Sequence[Gate], commit: str, side: str, say: Say
) -> list[GateRun]:
    runs = []
    with checkout.load(commit) as shell:
        for gate in gates:
            say(f"Running the gate {gate.name} on {side}: {gate.command}")
            runs.append(run_gate(shell, gate, log=checkout.path.parent.parent / "log"))
        if side != "HEAD":
            checkout.keep_build(shell)
    return runs


def _is_excused(gate: Gate, base: Measurement, run: GateRun) -> bool:
    if gate.known_failures != "allow" or run.result.exit_code in (0, None):
        return False
    delta = compare(base.anchors, run.findings.anchors)
    return bool(delta.still_failing) and not delta.new and run.findings.complete
