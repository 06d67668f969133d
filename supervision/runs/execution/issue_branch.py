"""An issue's run beside the forge's branches: where it starts, and what people push to its pull request."""

from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import counted, one_line
from supervision.models import Attempt, Event, Issue, PullRequest, Run
from supervision.models.attempts import OPEN_OUTCOMES
from supervision.runs import config
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event, add_warning
from supervision.runs.execution import recovery, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.issues.change_files import harness_for, write_issue_change
from supervision.runs.issues.connection import client_for, read_issue
from supervision.runs.issues.standing import pull_of
from supervision.runs.leases import Lease
from supervision.workspace.changes.read import change_folder
from supervision.workspace.files.paths import listed
from supervision.workspace.forge.errors import ForgeUnavailable
from supervision.workspace.git.hand_commits import carry_work_over, commits_by_hand
from supervision.workspace.git.remote import PushRejected, RemoteUnreachable, fetch_branch, remote_tips
from supervision.workspace.git.run_branch import FORGES_TARGET, RunBranch
from supervision.workspace.git.trees import make_commit

if TYPE_CHECKING:
    from supervision.workspace.forge.client import ForgeClient

# A rejected push means that a person pushed a moment ago, and the next try adopts that.
FORGE_OUTAGES = (ForgeUnavailable, RemoteUnreachable, PushRejected)

_SHORTEST_WAIT = timedelta(seconds=2)
_LONGEST_WAIT_FOR_GIT = 30


def forge_of(run: Run) -> "ForgeClient":
    return client_for(run.project, config.forge_settings_of(run))


def wait_for_forge(lease: Lease, outage: Exception) -> None:
    if isinstance(outage, ForgeUnavailable):
        seconds = max(outage.until - timezone.now(), _SHORTEST_WAIT).total_seconds()
    else:
        every = config.settings_of(Run.objects.get(pk=lease.run_id)).forge.every
        seconds = min(max(every, _SHORTEST_WAIT.total_seconds()), _LONGEST_WAIT_FOR_GIT)
    why = "A person has just pushed to the branch." if isinstance(outage, PushRejected) else outage
    recovery.defer_run(lease, f"Waiting for the forge. {why}", seconds)


def fetch_target(context: RunContext) -> None:
    """Learns the forge's tip of the target, for a run that is to start or be updated from it."""
    run = context.run
    if run.issue is None or run.order:
        return
    branch = config.branch_of(run)  # The context must not remember a name that may yet change.
    if not run.tree and not branch.kept("base"):
        _start_from_forge(context, run.issue, branch)
    elif run.attempts.filter(purpose=Attempt.Purpose.UPDATE, outcome__in=OPEN_OUTCOMES).exists():
        fetch_into(branch, run.base_branch)


def fetch_into(branch: RunBranch, target: str) -> str:
    if commit := fetch_branch(branch.repository, target, f"{branch.hidden}/{FORGES_TARGET}"):
        return commit
    raise Refused(f"The remote origin has no branch {target}. Push it, then retry.")


def _start_from_forge(context: RunContext, issue: Issue, branch: RunBranch) -> None:
    run = context.run
    repository = branch.repository
    with forge_of(run) as client:
        read_issue(client, issue)
        target = client.repository().default_branch
    commit = fetch_into(branch, target)
    name = run.branch
    on_forge = remote_tips(repository)
    if any(each in (name, name.partition("/")[0]) for each in on_forge):
        held = run.project.runs.filter(disposition="").values_list("branch", flat=True)
        [name] = repository.unique_branches([run.change.name], taken=[*on_forge, *held])
    if issue.change == run.change.name and not change_folder(run.project.root, issue.change).is_dir():
        write_issue_change(issue, harness_for(issue))  # `git clean -x` takes it.
    with context.fenced() as run:
        run.branch = name
        run.base_branch = target
        run.base_commit = commit
        add_event(run, Event.Kind.PROGRESS, f"Starting from {commit[:10]}, where {target} is on the forge.")


def adopt_pushed_commits(context: RunContext) -> bool:
    """Puts what a person has pushed to the pull request on the run's branch. Says whether there was any."""
    run = context.run
    pull = pull_of(run) if run.issue_id else None
    if pull is None or pull.has_ended:
        return False
    branch = context.branch
    repository = branch.repository
    theirs = fetch_branch(repository, run.branch, f"{branch.hidden}/pushed")
    if theirs is None or theirs == pull.head:
        return False
    tip = context.worktree.head
    known = pull.head or run.base_commit
    is_added = repository.is_ancestor(known, theirs)
    if is_added and repository.is_ancestor(theirs, tip):  # Only the note of it was lost with a worker.
        with context.fenced() as run:
            if any(each["commit"] == theirs for each in run.hand_commits):
                _note_head(pull, theirs, by_hand=True)
            else:
                note_push(run, pull, theirs)
        return False

    target = fetch_into(branch, run.base_branch)
    joined, overridden = _join(run, branch, tip, theirs, known, is_added=is_added)
    commits = commits_by_hand(branch, old_tip=tip, new_tip=theirs, base=target)
    with context.fenced() as run:
        _record_push(
            run, theirs, [{key: one_line(text) for key, text in asdict(each).items()} for each in commits]
        )
        if overridden:
            add_warning(
                run, f"Edits to {listed(overridden)} conflicted with the pushed commits, which were kept."
            )
            # What the lost edits answered is asked again.
            answered = {
                key: each for key, each in pull.handled.items() if each["round"] <= pull.answered_rounds
            }
            PullRequest.objects.filter(pk=pull.pk).update(handled=answered)
    with context.locked_worktree():
        branch.move(tip, joined)
    worktree.follow_branch(context)
    with context.fenced():
        _note_head(pull, theirs, by_hand=True)
    return True


def note_push(run: Run, pull: PullRequest, commit: str) -> None:
    """Takes a run that the caller holds."""
    _note_head(pull, commit, by_hand=False)
    reason = f"Pushed {commit[:10]} to {run.branch} on the forge."
    record_action(run, SUPERVISOR, AuditKind.RUN_PUBLISHED, reason, {"commit": commit})


def _note_head(pull: PullRequest, commit: str, *, by_hand: bool) -> None:
    """Every fact about checks and merging belongs to one head, so they start afresh."""
    pull.head = commit
    pull.head_since = timezone.now()
    pull.head_is_by_hand = by_hand
    pull.rerun_checks = []
    pull.is_out_of_rounds = False
    pull.merge_asked = False
    facts = ["head_since", "head_is_by_hand", "rerun_checks", "is_out_of_rounds", "merge_asked"]
    pull.save(update_fields=["head", *facts])


def _join(
    run: Run, branch: RunBranch, tip: str, theirs: str, known: str, *, is_added: bool
) -> tuple[str, tuple[str, ...]]:
    """Returns their commit with the run's unpushed work on top, and the files in which that work gave way."""
    repository = branch.repository
    git = repository.git
    if tip == known or (is_added and repository.is_ancestor(tip, theirs)):
        return theirs, ()
    shared = git("merge-base", tip, theirs) if is_added else known
    carried = carry_work_over(repository, tip, old_tip=shared, new_tip=theirs)
    parents = [theirs]
    if is_added:
        parents.append(tip)
    elif not repository.is_ancestor(run.base_commit, known):  # History that they rewrote must not come back.
        parents.append(run.base_commit)
    return make_commit(
        git, carried.tree, parents, "Merge the commits pushed to the pull request"
    ), carried.conflicts


def _record_push(run: Run, head: str, commits: list[dict[str, str]]) -> None:
    run.hand_commits = [*run.hand_commits, *(each for each in commits if each not in run.hand_commits)]
    authors = ", ".join(dict.fromkeys(each["author"].partition(" <")[0] for each in commits))
    news = f"{run.branch} was moved on the forge, to {head[:10]}."
    if commits:
        news = f"{authors} pushed {counted(len(commits), 'commit')} to {run.branch}, up to {head[:10]}."
    record_action(run, SUPERVISOR, AuditKind.COMMITS_ADOPTED, news, {"commit": head})
