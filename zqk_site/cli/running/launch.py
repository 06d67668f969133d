"""Starting the runs, or picking up those that no worker has."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from supervision.agents.registry import load_registry
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.processes.locks import try_lock
from supervision.runs import actions, presence
from supervision.runs.config import registry_for
from supervision.runs.reports import report
from supervision.workspace.files.paths import key_of
from supervision.workspace.git.repository import open_repository
from supervision.workspace.home import home_folder
from zqk_site.cli.running.exits import exit_code
from zqk_site.cli.running.questions import has_terminal
from zqk_site.cli.running.tail import Follower
from zqk_site.cli.terminal import local_actor, say, say_json, warn


def launch(args: argparse.Namespace) -> int:
    with ExitStack() as claims:
        runs = _start_or_pick_up(args, claims)
        if args.detach:
            _say_queued(runs, args.json)
        else:
            Follower(runs, write=warn if args.json else say, with_output=args.verbose).follow()
    runs = list(Run.objects.filter(pk__in=[run.pk for run in runs]).select_related("change").order_by("pk"))
    if args.json:
        for run in runs:
            say_json(report(run))
    return 0 if args.detach else exit_code(runs)


def _start_or_pick_up(args: argparse.Namespace, claims: ExitStack) -> list[Run]:
    """Every change is checked before any starts, so that a refusal changes nothing."""
    root = open_repository(args.repo).root
    known = Project.objects.filter(path=str(root)).first() if str(root).isprintable() else None
    registry = registry_for(known) if known else load_registry()
    plans = {plan.change.name: plan for plan in actions.plan_runs(root, args.changes, registry, args.base)}
    after = None
    if args.after and args.after not in plans:
        after = _latest_run(known, args.after)
    runs = {}
    for name in plans:
        if run := _run_to_pick_up(known, root, name, claims, args.detach):
            runs[name] = run

    actor = local_actor()
    project = actions.add_project(path=root, actor=actor)
    if args.after in plans:
        if args.after not in runs:
            [runs[args.after]] = actions.start_runs(project=project, plans=[plans[args.after]], actor=actor)
        after = runs[args.after]
    new = [plan for name, plan in plans.items() if name not in runs]
    return [*runs.values(), *actions.start_runs(project=project, plans=new, actor=actor, after=after)]


def _latest_run(project: Project | None, change: str) -> Run:
    runs = Run.objects.filter(project=project, change__name=one_line(change, 500))
    if run := runs.exclude(disposition=Run.Disposition.DISCARDED).order_by("pk").last():
        return run
    raise Refused(f'"{one_line(change)}" has no run to start after. Start it first, with `zqk run --detach`.')


def _run_to_pick_up(
    project: Project | None, root: Path, name: str, claims: ExitStack, detach: bool
) -> Run | None:
    """The change's live run, if this command may carry it on. Refused if it is someone else's."""
    is_only_follower = _claim_following(root, name, claims)
    run = Run.objects.filter(project=project, change__name=name, state__in=LIVE_STATES).first()
    if run is None and not is_only_follower:
        raise Refused(f"Another `zqk run` is starting {name}. See `zqk status`.")
    if run is None:
        return None
    can_go_on = has_terminal() if run.state == Run.State.PAUSED else not presence.is_attended(run)
    if detach or not is_only_follower or not can_go_on:
        raise actions.AlreadyLive(run)
    warn(f"Picking up run {run.pk} of {name}.")
    return run


def _claim_following(root: Path, name: str, claims: ExitStack) -> bool:
    """A run looks deserted between its start and its worker's. This tells that from one that is."""
    key = key_of(root / name)
    file = claims.enter_context((home_folder("locks") / f"following-{key}.lock").open("w"))
    return try_lock(file.fileno())


def _say_queued(runs: list[Run], as_json: bool) -> None:
    for run in runs:
        (warn if as_json else say)(f"Queued {run.change.name} as run {run.pk}, on {run.branch}.")
        for warning in run.warnings:
            warn(f"Warning: {warning}")
    if not all(map(presence.is_attended, runs)):
        warn("No worker is running here, so nothing starts until you run `zqk serve` or `zqk worker`.")
