"""How each gate fares before the change: run once for a commit, and shared by every run from it."""

import hashlib
import json

from supervision.engine.errors import Refused
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate
from supervision.engine.text import counted
from supervision.models import Baseline, Event
from supervision.runs.events import add_event
from supervision.runs.execution import work
from supervision.runs.execution.commands import describe_ending, findings_of, run_logged, turn_at_the_gates
from supervision.runs.execution.job import Job


def of_gates(job: Job) -> dict[str, Baseline]:
    """By gate name. Refused where a gate can't even start: that is the machine's fault, not an agent's."""
    if len(known := _stored(job)) == len(job.settings.gates):
        return known
    with turn_at_the_gates(job), work.undoing_afterwards(job):
        known = _stored(job)  # the run before us in the queue may have measured them
        missing = [gate for gate in job.settings.gates if gate.name not in known]
        if missing and work.changed_code(job, job.run.base_commit, job.run.tree):
            with job.tending() as worktree:
                worktree.restore(job.run.base_commit)
        return known | {gate.name: _measure(job, gate) for gate in missing}


def _stored(job: Job) -> dict[str, Baseline]:
    rows = Baseline.objects.filter(project_id=job.run.project_id, commit=job.run.base_commit)
    by_recipe = {row.recipe: row for row in rows} if job.settings.gates else {}
    recipes = {gate.name: _recipe(job, gate) for gate in job.settings.gates}
    return {name: by_recipe[recipe] for name, recipe in recipes.items() if recipe in by_recipe}


def _recipe(job: Job, gate: Gate) -> str:
    parts = [gate.command, gate.timeout, job.settings.setup, job.settings.copy]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _measure(job: Job, gate: Gate) -> Baseline:
    job.say(f"Gate {gate.name}, on the base: {gate.command}")
    ran = run_logged(job, gate.command, timeout=gate.timeout)
    if ran.result.could_not_start:
        raise Refused(
            f"The gate {gate.name} can't start on the base, so no attempt was spent: `{gate.command}` "
            f"{describe_ending(ran)} Install what it needs, or mend the gate in zqk.toml, then retry."
        )
    anchors = findings_of(job, gate.command, ran).anchors
    verdict = "passes" if ran.result.passed else f"already fails, with {counted(len(anchors), 'failure')}"
    with job.fenced() as run:
        add_event(run, Event.Kind.PROGRESS, f"On the base, {gate.name} {verdict}.")
        baseline, _ = Baseline.objects.get_or_create(
            project=run.project,
            commit=run.base_commit,
            recipe=_recipe(job, gate),
            defaults={"passed": ran.result.passed, "anchors": to_plain(anchors)},
        )
    return baseline
