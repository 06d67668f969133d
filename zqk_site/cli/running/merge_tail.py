"""Following runs through the merge queue, and through any work that the queue sends them back to."""

from typing import Any

from supervision.engine.text import counted
from supervision.models import MergeEntry, Run
from supervision.runs import actions
from supervision.runs.actions.merge import MergePlan, wake_queue
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.order import blocker_of
from supervision.runs.merge_queue.review import reviewed_entry
from supervision.runs.reports import report
from zqk_site.cli.running.exits import EXIT_FAILED, EXIT_NEEDS_PERSON
from zqk_site.cli.running.next_steps import you_can
from zqk_site.cli.running.tail import LogTail
from zqk_site.cli.terminal import say_json

# These are plain failures. Any other entry that stops puts a choice to a person.
_FAILURES = (
    MergeEntry.Problem.HOOK,
    MergeEntry.Problem.SIGNING,
    MergeEntry.Problem.NEW_COMMIT,
    MergeEntry.Problem.ERROR,
)


def merge_and_follow(plans: list[MergePlan], actor: str, *, as_json: bool) -> int:
    """Queues the runs in order, follows them to the end, and returns the exit status."""
    runs = list({run.pk: run for plan in plans for run in (*plan.earlier, plan.run)}.values())
    options = {plan.run.pk: plan for plan in plans}
    for plan in plans:
        # An earlier run that is named too gets its own options, before it can have its turn.
        for each in plan.earlier:
            if each.pk in options:
                actions.queue_merge(options.pop(each.pk), actor)
        if options.pop(plan.run.pk, None):
            actions.queue_merge(plan, actor)
    for queue in {plan.queue for plan in plans}:
        wake_queue(queue)
    return MergeTail(runs, as_json=as_json).follow()


def merge_report(run: Run) -> dict[str, Any]:
    entry = entries.latest_entry(run)
    result = report(run) | {"merged": run.disposition == Run.Disposition.MERGED}
    if entry:
        result["reason"] = entry.reason
    return result


class MergeTail(LogTail):
    """Ctrl-C takes the runs out of the queue. SIGTERM, or a second Ctrl-C, leaves them in it."""

    def __init__(self, runs: list[Run], *, as_json: bool) -> None:
        super().__init__(runs, as_json=as_json)
        self._order = [run.pk for run in runs]
        for printer, run in zip(self._printers, runs, strict=True):
            printer.cursor = run.last_seq

    def _report(self) -> int:
        self._print_logs()
        runs = sorted(self._runs.all(), key=lambda run: self._order.index(run.pk))
        unmerged = [run for run in runs if run.disposition != Run.Disposition.MERGED]
        if len(runs) > 1:
            self._write(f"Merged {len(runs) - len(unmerged)} of {counted(len(runs), 'run')}.")
        for run in unmerged:
            self._explain(run)
        if self._as_json:
            for run in runs:
                say_json(merge_report(run))
        if not unmerged:
            return 0
        return EXIT_NEEDS_PERSON if all(map(_needs_person, unmerged)) else EXIT_FAILED

    def _explain(self, run: Run) -> None:
        name = f"Run {run.pk} of {run.change.name}"
        entry = entries.latest_entry(run)
        if blocker := blocker_of(run):
            behind = "" if blocker.run_id == run.pk else f" behind run {blocker.run_id}"
            self._write(f"{name} is still queued{behind}. {blocker.reason} Then run `zqk merge {run.pk}`.")
        elif entry and entry.is_open:
            self._write(f"{name} is still queued. Continue it with `zqk merge {run.pk}` or `zqk serve`.")
        elif entry and entries.is_current(entry, run):
            self._write(f"{name} was not merged. {entry.reason}")
            if entry.output:
                self._write(entry.output)
        elif run.state == Run.State.COMPLETED and reviewed_entry(run) and not run.disposition:
            self._write(
                f"{name} has changed since it was queued. "
                f"See how with `zqk diff {run.pk} --since-queued`, then run `zqk merge {run.pk}`."
            )
        else:
            self._write(f"{name} was not merged ({run.status}).\n{you_can(run, most=2)}".strip())


def _needs_person(run: Run) -> bool:
    entry = entries.latest_entry(run)
    if entry is None or run.need:
        return bool(run.need)
    if entry.is_open:
        return entries.open_entries().filter(queue=entry.queue, state=MergeEntry.State.WAITING).exists()
    return entry.needs_person and entry.problem not in _FAILURES
