"""Landing one entry: build its result on the target, test it, commit it, move the target, and settle.

All state is in the entry, so any step may be its worker's last. The commit is recorded before the
target moves, and the next holder tells by ancestry whether it did.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from supervision.engine.errors import Refused
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import first_few
from supervision.models import MergeEntry, Run
from supervision.processes.environment import child_environment
from supervision.runs import config
from supervision.runs.audit import record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.branch import sync_with_branch
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.closing import close_in_checkout
from supervision.runs.merge_queue.entries import Blocked, Problem, State
from supervision.runs.merge_queue.gates import QueueGates
from supervision.runs.merge_queue.lease import QueueLease
from supervision.runs.merge_queue.message import message_for
from supervision.runs.merge_queue.order import landed_rival, unlanded_before
from supervision.workspace.commands.sandbox import project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.files.paths import listed
from supervision.workspace.files.remove import remove_path
from supervision.workspace.git import merge
from supervision.workspace.git.checkout import WouldOverwrite, checkout_of
from supervision.workspace.git.commit_hooks import HookFailed, run_commit_hooks
from supervision.workspace.git.objects import Entries, tree_of
from supervision.workspace.git.plans import keeps_plans, result_on
from supervision.workspace.git.repository import open_project
from supervision.workspace.git.signing import SigningFailed, commit_as_user
from supervision.workspace.git.trees import MergedTree, make_commit
from supervision.workspace.home import home_path


class NeedsGates(Exception):
    """The result has not passed the gates, and the caller can't wait for them."""


class Landing:
    def __init__(self, lease: QueueLease, entry: MergeEntry, *, may_run_gates: bool) -> None:
        self._lease = lease
        self._entry = entry
        self._may_run_gates = may_run_gates
        self._run = entry.run
        self._target = entry.queue.target
        self._repository = open_project(self._run.project.root)
        self._git = self._repository.git

    def land(self) -> None:
        """Returns once the entry has landed. Raises Blocked, NeedsGates, Stopped, or what `fenced` does."""
        entry = self._entry
        while True:
            tip = self._target_tip()
            has_commit = self._repository.find(entry.commit) is not None
            is_commit_current = has_commit and entry.tested_against == tip
            if has_commit and not is_commit_current and self._repository.is_ancestor(entry.commit, tip):
                self._settle(entry.commit)
                return
            if entry.state == State.LANDING and not is_commit_current:
                self._abandon_move(tip, has_commit)
            if entry.state != State.LANDING:
                self._check_run()
            if is_commit_current and entry.state == State.WAITING:
                is_commit_current = self._is_still_tested()
            if is_commit_current:
                self._move_target()
                continue
            settings = load_settings(self._repository.root)
            tree = self._result_on(tip, settings)
            if tree == tree_of(self._git, tip):
                self._settle("")
                return
            self._test_and_commit(tip, tree, settings)

    def _target_tip(self) -> str:
        if tip := self._repository.tip(self._target):
            return tip
        raise Blocked(
            Problem.TARGET_GONE,
            f"The branch {self._target} is gone.",
            fix=f"Name another: `zqk merge {self._run.pk} --into BRANCH`.",
        )

    def _abandon_move(self, tip: str, has_commit: bool) -> None:
        """A worker died while landing, and the target has moved elsewhere since."""
        entry = self._entry
        if has_commit:
            merge.undo_unfinished_move(
                self._repository, self._target, old=entry.tested_against, new=entry.commit
            )
        with self._lease.fenced(entry) as run:
            entries.begin_test(run, entry, tip)

    def _check_run(self) -> None:
        """Blocks an entry that is no longer what was asked for, or whose turn can't come."""
        run = self._run = sync_with_branch(self._run.pk)
        if not entries.is_current(self._entry, run):
            raise Blocked(
                Problem.NEW_COMMIT,
                f"{run.branch} has changed since it was queued.",
                fix="Look at it, then merge again.",
            )
        if earlier := unlanded_before(run):
            raise Blocked(
                Problem.EARLIER_RUN,
                f"It was started after run {earlier[0].pk} of {earlier[0].change.name}, which is not merged.",
                fix="Merge again once that run is ready, or discard that run.",
            )
        if rival := landed_rival(run):
            raise Blocked(
                Problem.ALREADY_LANDED,
                f"{run.change.name} has landed already, as run {rival.pk}.",
                fix=f"Discard this run: `zqk discard {run.pk}`.",
            )

    def _is_still_tested(self) -> bool:
        """An entry may have waited for hours, and zqk.toml may have gained a gate meanwhile."""
        self._require_clear_checkout()
        settings = load_settings(self._repository.root)
        return QueueGates(self._lease, self._entry, self._run, settings).has_passed(self._entry.commit)

    def _result_on(self, tip: str, settings: ProjectSettings) -> str:
        run = self._run
        result = result_on(
            self._git,
            tip,
            base=run.base_commit,
            work=run.tip,
            start_tree=run.start_tree,
            keep_plans=keeps_plans(self._git, tip, settings.merge.keep_plans),
        )
        if result.conflicts:
            with self._lease.fenced(self._entry) as held:
                entries.begin_test(held, self._entry, tip)
            raise self._conflict(result)
        return result.tree

    def _conflict(self, result: MergedTree) -> Blocked:
        reason = f"{self._run.branch} conflicts with {self._target} in {listed(result.conflicts)}."
        if not result.unmarked:
            fix = f"Have its agent resolve that with `zqk update {self._run.pk}`, then merge again."
            return Blocked(Problem.CONFLICT, reason, files=result.conflicts, fix=fix)
        return Blocked(
            Problem.UNMARKED_CONFLICT,
            f"{reason} Git can't mark the conflict in {listed(result.unmarked)}.",
            files=result.unmarked,
            fix=f"Pick a side with `zqk update {self._run.pk} --keep run|target PATH`, then merge again.",
        )

    def _test_and_commit(self, tip: str, tree: str, settings: ProjectSettings) -> None:
        """Records in the entry a commit of `tree` that may land while the target is at `tip`."""
        entry = self._entry
        gates = QueueGates(self._lease, entry, self._run, settings)
        has_passed = gates.has_passed(tree)
        if not has_passed and not self._may_run_gates:
            raise NeedsGates
        with self._lease.fenced(entry) as run:
            entries.begin_test(run, entry, tip)
        overridden = []
        if not has_passed:
            overridden = gates.test(make_commit(self._git, tree, [tip], "A result to test"), tip)
        if self._repository.tip(self._target) != tip:
            return
        gates.note_pass_of_run()
        with self._lease.fenced(entry):
            entry.overridden_gates = overridden
            entry.save()
        title = entry.title
        commit = self._commit(tip, tree, settings)
        with self._lease.fenced(entry):
            if entry.title == title:  # A person may have edited it while the hooks ran.
                entry.commit = commit
                entry.save()

    def _commit(self, tip: str, tree: str, settings: ProjectSettings) -> str:
        run = self._run
        message = message_for(run, self._entry, settings.merge.subject)
        scratch = home_path() / "scratch" / f"merge-{self._lease.queue_id}"
        remove_path(scratch)  # A holder that was killed during a hook has left its folder.
        shell = Shell(
            scratch / str(self._lease.token),
            child_environment(run_id=run.pk, repo=self._repository.root),
            config.masker_for(run.project, settings),
            should_stop=self._lease.should_stop,
            sandbox=project_sandbox(self._repository, settings),
        )
        try:
            parents = [tip]
            if settings.merge.strategy == "merge":
                parents.append(self._second_parent(tip, tree, message))
            message = run_commit_hooks(
                self._repository,
                shell,
                branch=self._target,
                tree=tree,
                parents=parents,
                message=message,
                copy=settings.copy,
            )
            return commit_as_user(self._git, tree, parents, message)
        except HookFailed as failure:
            raise Blocked(Problem.HOOK, str(failure), output=failure.output) from failure
        except SigningFailed as failure:
            raise Blocked(Problem.SIGNING, str(failure), output=failure.output) from failure

    def _second_parent(self, tip: str, tree: str, message: str) -> str:
        """The run's own commits may enter the history only if all that they were built on is there."""
        bases = [self._run.base_commit, *config.branch_of(self._run).bases()]
        if all(self._repository.is_ancestor(base, tip) for base in bases):
            return self._run.tip
        return commit_as_user(self._git, tree, [tip], message)

    def _require_clear_checkout(self) -> None:
        """An entry that waits asks this first, so that it never locks the branch only to go on waiting."""
        with self._waiting_on_refusal():
            if checkout := checkout_of(self._repository, self._target):
                checkout.check_advance(self._entry.tested_against, self._entry.commit, self._copied_files())

    def _move_target(self) -> None:
        entry = self._entry
        new = entry.commit

        def confirm() -> None:
            with self._lease.fenced(entry) as run:
                if entry.commit != new:
                    raise merge.TargetMoved  # A person has asked for another title, so it is built again.
                entries.begin_landing(run, entry)

        with suppress(merge.TargetMoved), self._waiting_on_refusal():
            merge.move_target(
                self._repository,
                self._target,
                old=entry.tested_against,
                new=new,
                copied=self._copied_files(),
                reflog=f"merge {self._run.branch}: by ZQK",
                confirm=confirm,
            )

    @contextmanager
    def _waiting_on_refusal(self) -> Iterator[None]:
        """A checkout that has only moved on with the target is in nobody's way."""
        try:
            yield
        except Refused as refusal:
            if self._repository.tip(self._target) == self._entry.tested_against:
                files = refusal.paths if isinstance(refusal, WouldOverwrite) else []
                raise Blocked(Problem.CHECKOUT, str(refusal), files=files) from refusal

    def _copied_files(self) -> Entries:
        """The checkout's copy of the plan gives way to the landed one. Where none lands, it stays."""
        if keeps_plans(self._git, self._entry.commit, None):
            return config.branch_of(self._run).copied_files()
        return {}

    def _settle(self, commit: str) -> None:
        entry = self._entry
        close_in_checkout(self._run, self._repository, self._target)
        with self._lease.fenced(entry) as run:
            if commit:
                reason = f"{entry.queued_by} merged {run.branch} into {self._target}, at {commit[:10]}."
            else:
                reason = f"{self._target} has all the work of {run.branch} already, so no commit was made."
            if commit and entry.overridden_gates:
                reason += (
                    f" It was merged anyway, despite failing gates: {first_few(entry.overridden_gates, 10)}."
                )
                _record_override(run, entry, reason)
            run.base_branch = self._target
            entries.mark_merged(run, reason, entry.queued_by, commit=commit)


def _record_override(run: Run, entry: MergeEntry, reason: str) -> None:
    data = {"commit": entry.commit, "gates": entry.overridden_gates}
    record_on_run(run, entry.queued_by, AuditKind.MERGED_ANYWAY, reason, data=data)
