"""Which of the report's runs may be merged with no second look."""

from supervision.models import Run
from supervision.models.merges import OPEN_STATES
from supervision.report.entry import ReportEntry


def proven_among(entries: list[ReportEntry]) -> list[ReportEntry]:
    """Merging a run brings along those that it was started after, so they must be proven entries too."""
    candidates = sorted((entry for entry in entries if entry.is_proven), key=lambda entry: entry.run.pk)
    earlier_runs = _earlier_runs([entry.run for entry in candidates])
    proven: dict[int, ReportEntry] = {}
    for entry in candidates:
        earlier = earlier_runs.get(entry.run.after_id)
        while earlier and (earlier.disposition or earlier.merge_state in OPEN_STATES):
            earlier = earlier_runs.get(earlier.after_id)
        if earlier is None or earlier.pk in proven:
            proven[entry.run.pk] = entry
    return list(proven.values())


def _earlier_runs(runs: list[Run]) -> dict[int | None, Run]:
    """Loads the runs that these were started after, however far back. The report may not list them."""
    found: dict[int | None, Run] = {}
    while wanted := {run.after_id for run in runs if run.after_id} - found.keys():
        runs = list(Run.objects.filter(pk__in=wanted).only("after_id", "disposition", "merge_state"))
        found.update((run.pk, run) for run in runs)
    return found
