"""The last step of an issue's run: push the proved commit, and open or update its pull request.

Each part first asks the forge what is there, so a worker that dies between two of them repeats nothing.
"""

from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Issue, PullRequest, Run
from supervision.processes.stopping import Stopped
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import masker_for
from supervision.runs.execution import steering, worktree
from supervision.runs.execution.ci_hold import holds_ci_files
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.issue_branch import adopt_pushed_commits, forge_of, note_push
from supervision.runs.issues.connection import read_issue
from supervision.runs.issues.endings import end_with_pull_request, stop_issue, why_unwanted
from supervision.runs.issues.standing import ISSUE_KEY, digest_of, note_standing, pull_of
from supervision.runs.issues.wording import PROOF_CONTEXT, Wording
from supervision.workspace.forge import records
from supervision.workspace.git.remote import push_branch
from supervision.workspace.git.signing import commit_as_user
from supervision.workspace.git.trees import tree_of

if TYPE_CHECKING:
    from supervision.workspace.forge.client import ForgeClient

_SQUASHED = "squashed"


def publish(context: RunContext) -> bool:
    """Takes a run whose tip has passed the gates and is proved. Says whether it may now complete."""
    run = context.run
    issue = Issue.objects.select_related("project").get(pk=run.issue_id or 0)
    if later := issue.runs.filter(pk__gt=run.pk).exclude(disposition=Run.Disposition.DISCARDED).first():
        raise Refused(
            f"Run {later.pk} has taken over {issue}, so nothing was pushed. Discard one of the two."
        )
    pull = pull_of(run)
    if pull is None and not worktree.changed_code(context, run.base_commit, run.tree):
        with context.fenced() as run:
            note_standing(run, "It changed no code, so there is no pull request.")
        return True

    with forge_of(run) as client:
        on_forge = read_issue(client, issue)
        found = _find(client, run, pull) if pull else None
        if found and found.state != "open":
            with context.fenced() as run:
                end_with_pull_request(run, found)
            return False
        if issue.state == Issue.State.STARTED and (why := why_unwanted(issue, on_forge)):
            context.lease.confirm()
            stop_issue(issue, why)
            raise Stopped
        if pull is None:
            with context.fenced() as run:
                handled = {ISSUE_KEY: {"digest": digest_of(issue.words), "round": 0}}
                PullRequest.objects.create(run=run, handled=handled)
        if adopt_pushed_commits(context):
            return False
        pull = PullRequest.objects.get(run=run)
        # The context's masker may be older than the client, and so not know its token.
        masker = masker_for(run.project, context.settings)
        if run.tip != pull.head and not _push(context, Wording(context.run, issue, masker), pull):
            return False
        _describe(context, client, Wording(context.run, issue, masker), pull, found)
    return True


def _find(client: "ForgeClient", run: Run, pull: PullRequest) -> records.PullRequest | None:
    """An earlier pull request may have come from a branch of the same name."""
    if pull.number:
        return client.pull_request(pull.number)
    found = client.pull_requests_of(run.branch, run.base_branch)
    return next((each for each in found if each.state == "open" or each.head == pull.head), None)


def _push(context: RunContext, wording: Wording, pull: PullRequest) -> bool:
    if holds_ci_files(context, pull.head):
        return False
    proved = context.run.work
    _squash_unpushed(context, wording, pull)
    with context.fenced() as run:
        if run.order:
            raise Stopped
        if run.work != proved or steering.has_undelivered(run):
            return False
    push_branch(context.branch.repository, run.tip, run.branch)
    with context.fenced() as run:
        note_push(run, pull, run.tip)
    return True


def _squash_unpushed(context: RunContext, wording: Wording, pull: PullRequest) -> None:
    """Makes one commit of the run's steps, so that code which was sent back never reaches the forge.

    A person's own commits are pushed as they are, unless they have rewritten what the forge has.
    """
    run = context.run
    branch = context.branch
    repository = branch.repository
    git = repository.git
    parent = pull.head or run.base_commit
    unpushed = git("rev-list", run.tip, f"^{parent}", f"^{run.base_commit}", "--").split()
    has_hand_commits = any(each["commit"] in unpushed for each in run.hand_commits)
    if repository.is_ancestor(parent, run.tip) and (has_hand_commits or branch.kept(_SQUASHED) == run.tip):
        return
    parents = [parent] if repository.is_ancestor(run.base_commit, parent) else [parent, run.base_commit]
    message = wording.commit_message(is_rework=bool(pull.head))
    commit = commit_as_user(git, tree_of(git, run.tip), parents, message)
    branch.keep(_SQUASHED, commit)
    with context.locked_worktree():
        branch.move(run.tip, commit)
    worktree.follow_branch(context)


def _describe(
    context: RunContext,
    client: "ForgeClient",
    wording: Wording,
    pull: PullRequest,
    found: records.PullRequest | None,
) -> None:
    run = context.run
    context.lease.confirm()
    if pull.proved_head != pull.head:
        client.set_status(pull.head, PROOF_CONTEXT, *wording.proof_status())
    if found is None:
        found = client.open_pull_request(
            run.branch, run.base_branch, title=wording.title, body=wording.description()
        )
    elif (body := wording.description(printable(found.body))) != printable(found.body):
        client.edit_pull_request(found.number, body=body)
    with context.fenced() as run:
        row = PullRequest.objects.filter(pk=pull.pk)
        row.update(number=found.number, proved_head=pull.head, answered_rounds=pull.rounds)
        row.filter(state=PullRequest.State.UNOPENED).update(state=PullRequest.State.OPEN)
        if run.pull_request != found.url:
            run.pull_request = found.url
            record_action(
                run, SUPERVISOR, AuditKind.RUN_PUBLISHED, f"Opened {found.url}.", {"url": found.url}
            )
        note_standing(
            run, f"The pull request is open at {pull.head[:10]}, and the forge has not been read since."
        )
