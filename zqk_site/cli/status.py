"""`zqk status`: list runs, or describe one."""

import argparse
from typing import TYPE_CHECKING

from supervision.engine.durations import format_duration
from supervision.engine.text import counted
from zqk_site.cli.columns import say_table
from zqk_site.cli.resolve_run import pick_run, runs_of
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import say, say_json, warn

if TYPE_CHECKING:
    from supervision.models import Run

_ENDED_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser, nargs="?")
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"list every run (default: live ones, and the last {_ENDED_SHOWN} to end)",
    )
    parser.add_argument("--json", action="store_true", help="print an object for each run, as the API does")


def run(args: argparse.Namespace) -> int:
    runs = _listed(args.repo, args.all) if args.run is None else [pick_run(args.run, args.repo)]
    from zqk_site.cli.running.next_steps import warn_of_no_worker

    if args.json:
        from dashboards.api import run_shapes

        shape = run_shapes.Run if args.run is None else run_shapes.RunDetail
        for each in runs:
            say_json(shape.from_orm(each).model_dump(mode="json"))
    elif args.run is not None:
        _describe(runs[0])
    elif runs:
        headings = ("RUN", "PROJECT", "CHANGE", "STATUS", "AGE", "STAGE", "COST", "PROOF", "WHY")
        say_table([headings, *map(_row, runs)])
        if older := runs_of(args.repo).count() - len(runs):
            warn(f"Not shown: {counted(older, 'older run')}. Add --all, or see `zqk report`.")
    else:
        say("No runs yet. Start one with `zqk run CHANGE`.")
    warn_of_no_worker(runs)
    _warn_of_forges(runs if args.run else None)
    return 0


def _warn_of_forges(runs: "list[Run] | None") -> None:
    """With no runs given, it tells of every project's."""
    from supervision.models import ForgeWatch

    troubled = ForgeWatch.objects.exclude(problem="").select_related("project")
    if runs is not None:
        troubled = troubled.filter(project__in=[each.project_id for each in runs if each.issue_id])
    for watch in troubled:
        warn(f"{watch.project.name}: {watch.problem}")


def _listed(repo: str | None, everything: bool) -> "list[Run]":
    """Returns the runs to list, with the most pressing last, next to the prompt."""
    runs = runs_of(repo).defer("harness", "settings")
    from supervision.models import Project
    from supervision.models.runs import LIVE_STATES
    from supervision.runs.branch import sync_project

    for project in Project.objects.filter(pk__in=runs.filter(disposition="").values("project")):
        sync_project(project)
    ended = runs.exclude(state__in=LIVE_STATES).order_by("-state_since")
    shown = [*(ended if everything else ended[:_ENDED_SHOWN]), *runs.filter(state__in=LIVE_STATES)]
    return sorted(shown, key=lambda each: (bool(each.need), each.is_live, each.pk))


def _row(run: "Run") -> tuple[object, ...]:
    from supervision.runs.costs import NO_COST, cost_in_words
    from supervision.runs.proofs import headline

    proof = headline(run) or "-"
    cost = cost_in_words(run)
    why = run.reason or run.last_line
    if run.disposition:
        why = run.last_line
    elif run.state == "completed":
        why = run.forge_status or why
    return (
        run.pk,
        run.project.name,
        run.change.name,
        run.status,
        _age(run),
        run.stage,
        "-" if cost == NO_COST else cost,
        proof,
        why,
    )


def _describe(run: "Run") -> None:
    from supervision.models import Run
    from supervision.runs.costs import cost_in_words
    from supervision.runs.issues.standing import left_out_of
    from supervision.runs.proofs import findings
    from zqk_site.cli.running.next_steps import you_can

    say(f"Run {run.pk} of {run.change.name}, in {run.project.path}")
    facts = {
        "Status": f"{run.status}, for {_age(run)}",
        "Stage": f"{run.stage}, attempt {run.attempt_number} by {run.agent}" if run.agent else run.stage,
        "Branch": run.branch,
        "Worktree": run.worktree,
        "Issue": run.issue_url,
        "Pull": run.pull_request,
        "Forge": "" if run.disposition else run.forge_status,
        "Cost": cost_in_words(run),
        "Why": run.reason,
    }
    lines = [*facts.items(), *(("Task", task) for task in run.human_tasks)]
    lines += findings(run)
    if run.is_reviewed:
        lines.append(("Verifier", f"{run.review or 'no verdict'}\n{run.review_findings}".rstrip()))
    lines += [("Assumed", assumption) for assumption in run.assumptions]
    lines += _conversation(run)
    lines += [("Left out", words) for words in left_out_of(run)]
    lines += [("Warning", warning) for warning in run.warnings]
    if run.need == Run.Need.PERMISSION:
        request = run.permission_requests.latest("pk")
        lines.append(("Request", f"{request.pk}: {request.title}\n{request.detail}".rstrip()))
    for label, text in lines:
        if text:
            say(f"  {label:<9} {text}".replace("\n", "\n" + " " * 12))
    if advice := you_can(run):
        say(advice)


def _conversation(run: "Run") -> list[tuple[str, str]]:
    from django.utils import timezone

    lines = []
    for question in run.questions.exclude(answer=""):
        lines += [("Asked", question.text), ("Answer", f"{question.answered_by}: {question.answer}")]
    for message in run.messages.select_related("delivered_to"):
        delivery = "Not delivered to an agent yet."
        if attempt := message.delivered_to:
            when = timezone.localtime(message.delivered_at)
            delivery = f"{attempt.agent} got it at {when:%H:%M:%S %Z}, in attempt {attempt.number}."
        lines.append(("Message", f"{message.author}: {message.text}\n{delivery}"))
    return lines


def _age(run: "Run") -> str:
    from django.utils import timezone

    return format_duration(round((timezone.now() - run.state_since).total_seconds()))
