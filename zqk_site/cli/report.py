"""`zqk report`: what runs did lately, and what they need of a person."""

import argparse

from supervision.engine.errors import Refused
from zqk_site.cli.resolve_run import project_path, runs_of
from zqk_site.cli.terminal import say, say_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        metavar="TIME",
        help="how far back, such as 12h or 3d (default: 24h); unfinished and unmerged runs are always listed",
    )
    parser.add_argument("--repo", metavar="PATH", help="only that repository's runs")
    parser.add_argument("--page", type=int, default=1, metavar="N", help="a later page of a long report")
    parser.add_argument("--json", action="store_true", help="print one JSON object, as the API does")


def run(args: argparse.Namespace) -> int:
    if args.page < 1:
        raise Refused(f"--page is {args.page}, but pages are counted from 1. Give 1 or more.")
    runs = runs_of(args.repo)
    from supervision.models import Project
    from supervision.report.load import DEFAULT_SINCE, load_report, parse_since
    from supervision.runs.branch import sync_project
    from zqk_site.cli.running.next_steps import warn_of_no_worker

    since = parse_since(DEFAULT_SINCE if args.since is None else args.since)
    project_id = None
    if args.repo is not None:
        chosen = Project.objects.filter(path=project_path(args.repo))
        project_id = chosen.values_list("pk", flat=True).first() or 0  # No project has the id 0.
    for project in Project.objects.filter(pk__in=runs.filter(disposition="").values("project")):
        sync_project(project)
    report = load_report(since, project_id, args.page)
    if args.json:
        from dashboards.report.shapes import Report

        say_json(Report.from_orm(report).model_dump(mode="json"))
    else:
        from zqk_site.cli.report_text import report_lines

        say("\n".join(report_lines(report)))
    warn_of_no_worker([entry.run for entry in report.entries])
    return 0
