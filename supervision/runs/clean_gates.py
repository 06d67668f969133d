"""A project's gates in the clean checkout. A pass there belongs to the code, and is reused by any run."""

import copy
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from django.db.models import QuerySet

from supervision.engine.anchors import Anchor
from supervision.engine.delta import compare
from supervision.engine.errors import Refused
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate, ProjectSettings
from supervision.models import GateResult, Project
from supervision.processes.locks import LockBusy, hold_lock
from supervision.runs import config
from supervision.runs.gate_trials import GateObserver, GateTrial, project_gate_lock
from supervision.workspace.commands.shell import SetupFailed, Shell
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.files.paths import state_folder
from supervision.workspace.files.remove import remove_with_state
from supervision.workspace.gates.clean_checkout import CleanCheckout
from supervision.workspace.gates.recipes import gate_recipes
from supervision.workspace.gates.runner import GateRun, run_gate
from supervision.workspace.git.plans import PLANS, CodeId, code_id_of
from supervision.workspace.git.repository import Repository, open_project

# A program that another thread is starting shares this process's locks for a moment.
_FOLDER_WAIT_SECONDS = 1.0


class CleanGates:
    """The copied files are read once, so one instance holds every result against the same recipes."""

    def __init__(
        self,
        project: Project,
        settings: ProjectSettings,
        observer: GateObserver,
        repository: Repository | None = None,
    ) -> None:
        self.project = project
        self.settings = settings
        self.observer = observer
        self.repository = repository or open_project(project.root)
        self._code_ids: dict[str, CodeId] = {}

    @cached_property
    def recipes(self) -> dict[str, str]:
        return gate_recipes(self.repository, self.settings)

    @contextmanager
    def own_checkout(self) -> Iterator[CleanCheckout]:
        """Waits for a turn at the project's gates, and yields a checkout that nobody else is using."""
        with project_gate_lock(self.project.pk, self.observer), _unused_folder(self.project.pk) as folder:
            yield CleanCheckout(
                self.repository,
                folder,
                self.settings,
                config.masker_for(self.project, self.settings, self.repository),
                should_stop=self.observer.should_stop,
                warn=self.observer.warn,
            )

    def observed_by(self, observer: GateObserver) -> "CleanGates":
        """Returns the same gates, with the same recipes, for another observer."""
        other = copy.copy(self)
        other.recipes = self.recipes
        other.observer = observer
        return other

    def passes(self, revision: str) -> dict[str, GateResult]:
        """Returns the stored pass of each gate that this commit or tree has passed, by the gate's name."""
        return self._by_name(self._stored(revision).filter(passed=True))

    def has_passed(self, revision: str) -> bool:
        """Says whether every gate has passed on this code. No gate runs. With no gates it is true."""
        return len(self.passes(revision)) == len(self.settings.gates)

    def baseline(self, commit: str, fresh: bool = False) -> dict[str, GateResult]:
        """Returns how each gate fares on a base, measured once. With `fresh`, a failure is measured again.

        A failure is reused only to tell old faults from new, and never as a verdict. Raises Refused where
        `setup` fails or a gate can't start: that is the machine's fault, and not an agent's.
        """
        known = self._known_of_base(commit, fresh)
        if len(known) == len(self.settings.gates):
            return known
        with self.own_checkout() as checkout:
            known = self._known_of_base(commit, fresh)  # Whoever had the lock may have measured it.
            missing = [gate for gate in self.settings.gates if gate.name not in known]
            if not missing:
                return known
            with self._loaded(checkout, commit) as shell:
                for gate in missing:
                    known[gate.name] = self._try(checkout, shell, commit, gate, None, None)
                checkout.keep_build(shell)
        return known

    def check(
        self,
        revision: str,
        baseline: Mapping[str, GateResult],
        *,
        parent: str | None = None,
        last: Mapping[str, GateResult] | None = None,
    ) -> list[GateResult]:
        """Returns each gate's verdict on a commit, or on a tree on top of `parent`. Passes are reused."""
        results = self.passes(revision)
        for gate in self.settings.gates:
            if gate.name in results:
                results[gate.name] = self._reuse(gate, results[gate.name])
        missing = [gate for gate in self.settings.gates if gate.name not in results]
        if missing:
            try:
                with self.own_checkout() as checkout, self._loaded(checkout, revision, parent) as shell:
                    for gate in missing:
                        before = (last or {}).get(gate.name)
                        results[gate.name] = self._try(
                            checkout, shell, revision, gate, baseline[gate.name], before
                        )
            except SetupFailed as failure:
                return [self._failed_setup(missing[0], failure)]
        return [results[gate.name] for gate in self.settings.gates]

    def forget_failures(self, commit: str) -> None:
        """Has a red base measured again: it may have failed for a reason that a person has now fixed."""
        self._stored(commit).filter(passed=False, attempt=None).delete()

    def _known_of_base(self, commit: str, fresh: bool) -> dict[str, GateResult]:
        if fresh:
            return self.passes(commit)
        failures = self._by_name(self._stored(commit).filter(passed=False, attempt=None))
        return failures | self.passes(commit)

    def _stored(self, revision: str) -> QuerySet[GateResult]:
        if not self.settings.gates:
            return GateResult.objects.none()
        code_id = self._code_id(revision)
        return GateResult.objects.filter(
            project=self.project,
            code_id=code_id.code,
            plans_id__in=["", code_id.plans],
            recipe__in=self.recipes.values(),
            kind=GateResult.Kind.FULL,
            decisive=True,
        )

    def _by_name(self, results: QuerySet[GateResult]) -> dict[str, GateResult]:
        newest = {result.recipe: result for result in results.defer("compressed_log", "record")}
        if not newest:
            return {}
        return {name: newest[recipe] for name, recipe in self.recipes.items() if recipe in newest}

    def _code_id(self, revision: str) -> CodeId:
        if revision not in self._code_ids:
            self._code_ids[revision] = code_id_of(self.repository.git, revision)
        return self._code_ids[revision]

    @contextmanager
    def _loaded(self, checkout: CleanCheckout, revision: str, parent: str | None = None) -> Iterator[Shell]:
        """The output of `setup` and `teardown` is shown too, each part before the line that follows it."""
        with ExitStack() as loaded:
            shown = _Output(self.observer)
            with shown.open():
                shell = loaded.enter_context(checkout.load(revision, parent=parent, on_output=shown.write))
            yield shell
            with shown.open():
                loaded.close()

    def _try(
        self,
        checkout: CleanCheckout,
        shell: Shell,
        revision: str,
        gate: Gate,
        baseline: GateResult | None,
        last: GateResult | None,
    ) -> GateResult:
        code_id = self._code_id(revision)
        log = state_folder(checkout.path) / "gate.log"

        def run_command(gate: Gate, command: str, excused: Sequence[Anchor]) -> GateRun:
            with self.observer.output() as on_output:
                shown = replace(shell, on_output=on_output)
                ran = run_gate(shown, gate, log=log, command=command, excused=excused)
            if baseline is None and ran.result.could_not_start:
                raise Refused(
                    f"The gate {gate.name} can't start on the base, so no attempt was spent: `{command}` "
                    f"{ran.result.ending} Install what it needs, or fix the gate in zqk.toml, then retry."
                )
            return ran

        with checkout.watching_plans() as has_read_plans:

            def label(result: GateResult, ran: GateRun) -> None:
                result.project = self.project
                result.code_id = code_id.code
                result.recipe = self.recipes[gate.name]
                if PLANS in gate.command or has_read_plans():
                    result.plans_id = code_id.plans
                if result.kind == GateResult.Kind.FULL:
                    result.record = to_plain(ran.record)

            place = ", on a clean checkout" if baseline else ", on the base"
            return GateTrial(gate, run_command, self.observer, baseline, last, place, label).in_full()

    def _reuse(self, gate: Gate, result: GateResult) -> GateResult:
        """An attempt gets a copy of the pass, so that its page shows what the verdict rests on."""
        self.observer.log(f"Gate {gate.name} has already passed on this code, in the clean checkout.")
        if self.observer.attempt is None:
            return result
        reused = GateResult.objects.get(pk=result.pk)
        reused.pk = None
        reused.attempt = self.observer.attempt
        reused.name = gate.name
        reused.seconds = 0
        reused.compressed_log = reused.compressed_log or zlib.compress(reused.log_tail.encode())
        reused.delta = to_plain(compare((), ()))
        self.observer.save(reused)
        return reused

    def _failed_setup(self, gate: Gate, failure: SetupFailed) -> GateResult:
        """`setup` works on the base, so this is the work's fault, as when a lock file was not updated."""
        text = f"`setup` failed on a clean checkout: {failure.problem}"
        anchors = (Anchor(message=text),)
        result = GateResult(
            attempt=self.observer.attempt,
            name=gate.name,
            kind=GateResult.Kind.FULL,
            command=gate.command,
            exit_code=failure.result.exit_code,
            seconds=failure.result.seconds,
            passed=False,
            decisive=True,
            complete=False,
            recipe=self.recipes[gate.name],
            project=self.project,
            anchors=to_plain(anchors),
            delta=to_plain(compare((), anchors)),
            base_delta=to_plain(compare((), anchors)),
            log_tail=failure.result.tail,
            compressed_log=zlib.compress(failure.result.tail.encode()),
        )
        self.observer.save(result)
        self.observer.log(text)
        return result


@contextmanager
def _unused_folder(project_id: int) -> Iterator[Path]:
    """A paused worker loses its turn at the gates, but keeps its folder, since it goes on there on waking.

    Whoever takes its turn meanwhile gets another folder, for that turn alone.
    """
    with ExitStack() as held:
        for number in count(1):
            folder = config.clean_checkout_folder(project_id, number)
            with suppress(LockBusy):
                held.enter_context(hold_lock(config.checkout_lock(folder), lock_wait=_FOLDER_WAIT_SECONDS))
                break
        if number > 1:
            held.callback(remove_with_state, folder)
        yield folder


class _Output:
    """This passes a command's output to the observer while it is open."""

    def __init__(self, observer: GateObserver) -> None:
        self._observer = observer
        self._write: Callable[[str], None] | None = None

    @contextmanager
    def open(self) -> Iterator[None]:
        with self._observer.output() as self._write:
            try:
                yield
            finally:
                self._write = None

    def write(self, text: str) -> None:
        if self._write:
            self._write(text)


def note_todays_gates(project: Project, repository: Repository) -> None:
    """Reads zqk.toml and the files to copy again, since `Run.verified` is held against them."""
    try:
        recipes = sorted(gate_recipes(repository, load_settings(repository.root)).values())
    except Refused:
        return  # Whatever next needs the file says what is wrong with it.
    if Project.objects.filter(pk=project.pk).values_list("gate_recipes", flat=True).first() != recipes:
        Project.objects.filter(pk=project.pk).update(gate_recipes=recipes)
    project.gate_recipes = recipes
