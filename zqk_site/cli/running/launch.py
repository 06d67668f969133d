"""Starting the runs, or picking up those that no worker has."""

import argparse
import shlex
from contextlib import ExitStack
from pathlib import Path

from supervision.agents.registry import load_registry
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.processes.locks import try_lock
from supervision.runs import actions, presence
from supervision.runs.actions.lists import ceilings_of, never_run
from supervision.runs.config import registry_for
from supervision.runs.missing_agents import missing_agent_warnings
from supervision.runs.reports import report
from supervision.workspace.files.paths import key_of
from supervision.workspace.git.repository import open_repository
from supervision.workspace.home import home_folder
from zqk_site.cli.running.tail import LogTail
from zqk_site.cli.terminal import has_terminal, local_actor, say, say_json, warn


def launch(args: argparse.Namespace) -> int:
    with ExitStack() as locks:
        runs = _start_or_pick_up(args, locks)
        if not runs:
            _say_nothing_is_new(args)
            return 0
        if args.detach:
            status = 0
            _say_queued(runs, args.json)
        else:
            status = LogTail(runs, as_json=args.json, with_output=args.verbose).follow()
    if args.all and not args.json:
        say("Next: zqk report")
    return status


def _start_or_pick_up(args: argparse.Namespace, locks: ExitStack) -> list[Run]:
    """Every change is checked before any starts, so that a refusal changes nothing."""
    root = open_repository(args.repo).root
    known = Project.objects.filter(path=str(root)).first() if str(root).isprintable() else None
    registry = registry_for(known) if known else load_registry()
    names = never_run(known or Project(path=str(root))) if args.all else args.changes
    if not names:
        return []
    plans = {plan.change.name: plan for plan in actions.plan_runs(root, names, registry, args.base)}
    after = None
    if args.after and args.after not in plans:
        after = _latest_run(known, args.after)
    runs = {}
    for name in plans:
        if run := _run_to_pick_up(known, root, name, locks, args.detach):
            runs[name] = run

    actor = local_actor()
    project = actions.add_project(path=root, actor=actor)
    if args.in_order and runs:
        raise Refused(f"{next(iter(runs))} has a live run, so it can't be put in order. Use --after with it.")
    if args.all:
        for sentence in ceilings_of(project, list(plans.values())):
            (warn if args.json else say)(sentence)
    if args.after in plans:
        if args.after not in runs:
            [runs[args.after]] = actions.start_runs(project=project, plans=[plans[args.after]], actor=actor)
        after = runs[args.after]
    new = [plan for name, plan in plans.items() if name not in runs]
    for warning in dict.fromkeys(each for plan in new for each in missing_agent_warnings(plan, registry)):
        warn(f"Warning: {warning}")
    started = actions.start_runs(project=project, plans=new, actor=actor, after=after, in_order=args.in_order)
    return [*runs.values(), *started]


def _latest_run(project: Project | None, change: str) -> Run:
    runs = Run.objects.filter(project=project, change__name=one_line(change, 500))
    if run := runs.exclude(disposition=Run.Disposition.DISCARDED).order_by("pk").last():
        return run
    raise Refused(f'"{one_line(change)}" has no run to start after. Start it first, with `zqk run --detach`.')


def _run_to_pick_up(
    project: Project | None, root: Path, name: str, locks: ExitStack, detach: bool
) -> Run | None:
    """Returns the change's live run, if it has one. It refuses a run that this command may not carry on."""
    is_only_follower = _lock_following(root, name, locks)
    run = Run.objects.filter(project=project, change__name=name, state__in=LIVE_STATES).first()
    if run is None and not is_only_follower:
        raise Refused(f"Another `zqk run` is starting {name}. See `zqk status`.")
    if run is None:
        return None
    can_go_on = has_terminal() if run.state == Run.State.PAUSED else not presence.is_attended(run)
    if detach or not is_only_follower or not can_go_on:
        raise actions.AlreadyLive(run)
    warn(f"Continuing run {run.pk} of {name}.")
    return run


def _lock_following(root: Path, name: str, locks: ExitStack) -> bool:
    """Takes the lock that tells a run whose worker is still starting from one that has no worker."""
    key = key_of(root / name)
    file = locks.enter_context((home_folder("locks") / f"following-{key}.lock").open("w"))
    return try_lock(file.fileno())


def _say_nothing_is_new(args: argparse.Namespace) -> None:
    """After an interrupted night, the same command again is the natural thing to try."""
    write = warn if args.json else say
    write("No open change is waiting for its first run. See `zqk status`, or write one with `zqk new`.")
    root = str(open_repository(args.repo).root)
    live = Run.objects.filter(project__path=root, state__in=LIVE_STATES).exclude(state=Run.State.PAUSED)
    if left := [run.change.name for run in live.order_by("pk") if not presence.is_attended(run)]:
        command = ["zqk", "run", *left, *([] if args.repo == "." else ["--repo", root])]
        write(
            f"Some runs are unfinished, and no worker is running. Continue them with: {shlex.join(command)}"
        )


def _say_queued(runs: list[Run], as_json: bool) -> None:
    write = warn if as_json else say
    for run in runs:
        write(f"Queued {run.change.name} as run {run.pk}, on {run.branch}.")
        for warning in run.warnings:
            warn(f"Warning: {warning}")
        if as_json:
            say_json(report(run))
    if not all(map(presence.is_attended, runs)):
        warn("No worker is running here, so nothing starts until you run `zqk serve` or `zqk worker`.")
