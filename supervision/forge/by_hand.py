"""Taking one issue by hand. The person who does so vouches for its text, as a writer's label would."""

from pathlib import Path

from django.db import transaction

from supervision.engine.errors import Refused
from supervision.forge.issue_text import freeze, row_for
from supervision.models import Issue, Project
from supervision.runs import actions
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import masker_for
from supervision.runs.issues.change_files import harness_for, unused_name, write_issue_change
from supervision.runs.issues.connection import client_for
from supervision.workspace.changes.read import change_folder
from supervision.workspace.config.project_settings import load_settings


def take_issue(
    *,
    root: Path,
    number: int,
    actor: str,
    agent: str | None = None,
    preset: str | None = None,
    name: str | None = None,
) -> Issue:
    """Writes the issue's change, and leaves it for a person to start."""
    settings = load_settings(root)
    with client_for(Project(path=str(root)), settings.forge) as client:
        found = client.issue(number)
        if not found.is_open:
            raise Refused(f"{found.url} is closed. Reopen it, then try again.")
        project = actions.add_project(path=root, actor=actor)
        issue = row_for(project, client, found)
        _refuse_if_taken(issue, project)
        freeze(issue, client, found, masker_for(project, settings))
    harness = harness_for(issue, agent, preset)
    if name is not None and (change_folder(root, name).exists() or project.changes.filter(name=name)):
        raise Refused(f'{root} already has a change "{name}". Choose another name.')
    issue.change = name or unused_name(issue)
    issue.state = Issue.State.WRITTEN
    issue.reason = ""
    issue.label = ""
    issue.is_settled = True  # There is nothing to follow until its run starts.
    with transaction.atomic():
        issue.save()
        data = {"issue": issue.url, "left_out": issue.left_out, "harness": harness}
        reason = f"{actor} took {issue.url} by hand, and its text was frozen."
        record(actor, AuditKind.ISSUE_TAKEN, reason, project=project, change=issue.change, data=data)
        write_issue_change(issue, harness)
    return issue


def _refuse_if_taken(issue: Issue, project: Project) -> None:
    if issue.pk is None:
        return
    if issue.project_id != project.pk:
        raise Refused(f"{issue.url} was taken by the project at {issue.project.path}. Work on it there.")
    run = issue.runs.order_by("pk").last()
    if run and not run.disposition:
        raise Refused(
            f"{issue.url} has run {run.pk} already ({run.status}). "
            f"To take it afresh, first use `zqk discard {run.pk}`."
        )
    is_unstarted = issue.state in (Issue.State.WRITTEN, Issue.State.WAITING)
    if is_unstarted and issue.change and change_folder(project.root, issue.change).is_dir():
        raise Refused(f"{issue.url} has a change already. Start it with `zqk run {issue.change}`.")
