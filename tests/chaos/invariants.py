"""What must hold after the faults. Each function yields the ways in which it doesn't."""

import subprocess
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from supervision.engine.causes import Cause
from supervision.engine.decision import MAX_INTERRUPTIONS
from supervision.models import Attempt, AuditEntry, Decision, Event, MergeEntry, Question, Run, Stage
from supervision.models.runs import LIVE_STATES
from supervision.models.spending import RESERVED
from supervision.runs.audit_kinds import AuditKind
from tests.chaos.agent import ANSWER, LINES, PAID_AGENT, REQUEST, TURN_USD
from tests.chaos.fleet import Fleet
from tests.chaos.team import STRANGERS_WORDS
from tests.chaos.visitors import LINE
from tests.chaos.workload import GATE, MAX_ATTEMPTS, ceiling_for
from tests.support.forges.gitea import GiteaProject
from tests.support.repos import git
from tests.support.zqk import Zqk


@dataclass
class Aftermath:
    zqk: Zqk
    notes: Path
    changes: dict[str, Path]
    fleet: Fleet
    forge: GiteaProject
    watched: dict

    @property
    def repos(self):
        return sorted(set(self.changes.values()))

    @property
    def ceiling(self):
        return ceiling_for(sum(name.startswith("spends") for name in self.changes))

    def noted(self, name):
        return Counter(
            map(int, (self.notes / name).read_text().split() if (self.notes / name).exists() else [])
        )


def every_run_ended_as_it_should(after):
    if (started := sorted(Run.objects.values_list("change__name", flat=True))) != sorted(after.changes):
        yield f"{len(after.changes)} changes have {len(started)} runs"
    for run in Run.objects.select_related("change"):
        name, last = run.change.name, run.decisions.last()
        if name.startswith("hopeless"):
            is_right = run.state == Run.State.FAILED and last and last.cause == Cause.GATE_FAILED
        elif name.startswith("spends") and run.state == Run.State.FAILED:
            is_right = run.pk in stopped_at_the_ceiling() and _charged() >= after.ceiling
        else:
            is_right = run.disposition == Run.Disposition.MERGED and run.verified
            is_right = is_right and "done" in git(after.changes[name], "show", f"main:work/{name}.txt")
        if not is_right:
            failure = run.events.filter(kind=Event.Kind.FAILED).last()
            yield f"{run} of {name} is {run.status}: {failure.text if failure else run.last_line}"
    for entry in MergeEntry.objects.filter(state=MergeEntry.State.TAKEN_OUT):
        if not (entry.run.change.name.startswith("rival") and entry.problem == MergeEntry.Problem.RED_GATES):
            yield f"the {entry} was taken out: {entry.reason}"


def every_commit_on_the_target_passes_its_gates(after):
    for repo in after.repos:
        clone = after.zqk.folder / "clones" / repo.name
        git(repo, "clone", "--quiet", repo, clone)
        for commit in git(clone, "rev-list", "main").split():
            git(clone, "checkout", "--quiet", commit)
            if subprocess.run(GATE, shell=True, cwd=clone, capture_output=True).returncode:
                yield f"{commit} of {repo.name} fails"


def no_change_landed_twice(after):
    merged = Run.objects.filter(disposition=Run.Disposition.MERGED)
    named = Counter()
    commits = Counter()
    for repo in after.repos:
        named.update(git(repo, "log", "--format=%(trailers:key=Change,valueonly)", "main").split())
        if repo != after.forge.repo:
            commits.update(git(repo, "rev-list", "--min-parents=1", "main").split())
    yield from _differences(
        "change", Counter(set(merged.values_list("change__name", flat=True))), named, "main"
    )
    landed = MergeEntry.objects.filter(state=MergeEntry.State.LANDED).values_list("commit", flat=True)
    yield from _differences("commit", commits, Counter(landed), "the queue's record")


def no_ceiling_was_passed_by_more_than_one_attempt(after):
    """The paid agent reports late, and all its turns cost the same. The manual then allows one."""
    turns = after.noted("paid turns")
    for day, count in turns.items():
        if count * TURN_USD > after.ceiling + TURN_USD:
            yield f"the agent spent ${count * TURN_USD} on {day}, under a ceiling of ${after.ceiling}"
    if _charged() < turns.total() * TURN_USD:
        yield f"the agent spent ${turns.total() * TURN_USD}, and ZQK counted ${_charged()}"
    for attempt in Attempt.objects.filter(cost_report=RESERVED):
        yield f"{attempt} of run {attempt.run_id} still holds its reservation"


def each_question_was_answered_once(after):
    asking = Counter(Run.objects.filter(change__name__startswith="asks").values_list("pk", flat=True))
    questions = Question.objects.values_list("run_id", flat=True)
    yield from _differences("run", asking, Counter(questions), "the questions")
    yield from _differences("run", asking, Counter(questions.filter(answer=ANSWER)), "the answers")


def each_issue_has_one_pull_request_and_one_comment(after):
    forge = after.forge
    runs = Run.objects.exclude(issue=None)
    # One that Gitea was merging as it crashed is closed, and is not marked as merged.
    ended = Counter(each["html_url"] for each in forge.pull_requests() if each["state"] == "closed")
    yield from _differences("pull request", Counter(run.pull_request for run in runs), ended, "those ended")
    if len(forge.pull_requests()) != len(runs):
        yield f"{len(runs)} issues have {len(forge.pull_requests())} pull requests"
    for run in runs:
        comments = [text for author, text in forge.comments(run.issue.number) if author == "bot"]
        if len(comments) != 1 or "is merged" not in comments[0]:
            yield f"{run.issue} has the comments {comments}"
        if forge.issue(run.issue.number)["state"] != "closed":
            yield f"{run.issue} is still open"
        work = f"main:work/{run.change.name}.txt"
        if run.disposition == Run.Disposition.MERGED and REQUEST not in git(forge.repo, "show", work):
            yield f"{run.issue} was merged without what its review asked for"
        if run.attempts.filter(prompt__contains=STRANGERS_WORDS).exists():
            yield f"a stranger's comment reached an agent of {run}"


def every_agent_was_in_the_sandbox(after):
    for run_id in after.noted("escapes"):
        yield f"an agent of run {run_id} read a file in the user's home"
    for attempt in Attempt.objects.filter(uses_agent=True, agent_finished=True, sandbox="off"):
        yield f"{attempt} of run {attempt.run_id} had no sandbox"


def no_two_agents_shared_a_worktree(after):
    for run_id in after.noted("overlaps"):
        yield f"an agent of run {run_id} started while part of another was alive"


def no_attempt_went_past_its_limit(after):
    for stage in Stage.objects.prefetch_related("attempts"):
        # The update of a run that was sent back is an attempt that spends nothing.
        updates = MergeEntry.objects.filter(run_id=stage.run_id, sent_back=True).count()
        attempts = [each for each in stage.attempts.all() if each.outcome != Attempt.Outcome.ASKED]
        interrupted = sum(attempt.cause == Cause.INTERRUPTED for attempt in attempts)
        allowed = MAX_ATTEMPTS + stage.granted_attempts + updates
        retries = AuditEntry.objects.filter(run_id=stage.run_id, kind="run-retried").count()
        if len(attempts) - interrupted > allowed or interrupted > MAX_INTERRUPTIONS + 1 + retries:
            yield f"{stage} of run {stage.run_id} had {len(attempts)} attempts, {interrupted} interrupted"
    stored = Counter(Attempt.objects.filter(uses_agent=True).values_list("run_id", flat=True))
    for run_id, extra in (after.noted("starts") - stored).items():
        yield f"run {run_id} started an agent {extra} more times than it has attempts"


def each_decision_is_there_once(after):
    for attempt in Attempt.objects.filter(outcome=Attempt.Outcome.FAILED, decision=None):
        yield f"{attempt} of run {attempt.run_id} failed with no decision"
    made = Counter(Decision.objects.values_list("pk", flat=True))
    audited = Counter(entry.data["decision"] for entry in AuditEntry.objects.filter(kind=AuditKind.DECISION))
    told = Event.objects.filter(kind=Event.Kind.PROGRESS, data__has_key="decision")
    yield from _differences("decision", made, audited, "the audit trail")
    yield from _differences("decision", made, Counter(event.data["decision"] for event in told), "its log")


def each_audit_entry_is_there_once(after):
    if (verified := after.zqk("audit", "verify")).code:
        yield verified.out + verified.err
    entries = AuditEntry.objects.exclude(run_id=None)
    happened = Counter((run_id, "run-started") for run_id in Run.objects.values_list("pk", flat=True))
    for run in Run.objects.exclude(state__in=LIVE_STATES):
        happened[run.pk, "run-over-budget" if run.pk in stopped_at_the_ceiling() else f"run-{run.state}"] += 1
    happened.update((entry.run_id, "run-failed") for entry in entries.filter(kind="run-retried"))
    happened.update((stage.run_id, "stage-completed") for stage in Stage.objects.filter(state="passed"))
    happened.update((run.pk, f"run-{run.disposition}") for run in Run.objects.exclude(disposition=""))
    for entry in MergeEntry.objects.all():
        happened[entry.run_id, "merge-queued"] += 1
        if entry.sent_back:
            happened.update((entry.run_id, kind) for kind in ("merge-taken-out", "run-completed"))
            # Its stages may pass again, and only its log says how often.
            passed = entry.run.events.filter(kind=Event.Kind.STAGE_COMPLETED)
            happened[entry.run_id, "stage-completed"] = passed.count()
    for run in Run.objects.exclude(issue=None):
        happened[run.pk, "merge-queued"] += 1
        happened[run.pk, "run-completed"] += run.pull.rounds
        happened[run.pk, "round-started"] += run.pull.rounds
        happened[run.pk, "stage-completed"] = run.events.filter(kind=Event.Kind.STAGE_COMPLETED).count()
    of_those_kinds = entries.filter(kind__in={kind for _, kind in happened})
    yield from _differences(
        "entry", happened, Counter(of_those_kinds.values_list("run_id", "kind")), "the trail"
    )
    told = Counter(event.data["entry"] for event in Event.objects.filter(kind=Event.Kind.AUDIT))
    yield from _differences("entry", Counter(entries.values_list("seq", flat=True)), told, "its run's log")


def each_line_is_stored_once(after):
    for run in Run.objects.all():
        if list(run.events.order_by("seq").values_list("seq", flat=True)) != list(range(1, run.last_seq + 1)):
            yield f"the log of {run} is not numbered 1 to {run.last_seq}"
        for attempt in run.attempts.filter(uses_agent=True):
            lines = _lines(attempt.events)
            expected = len(lines) if attempt.cause == Cause.INTERRUPTED else LINES
            if [int(number) for _, number in lines] != list(range(expected)):
                yield f"{attempt} of {run} has the lines {[int(number) for _, number in lines]}"
    for run_id, log in after.watched.items():
        if LINE.findall(log.html) != _lines(Event.objects.filter(run_id=run_id, seq__lte=log.cursor)):
            yield f"the browser was sent other lines than run {run_id} has"


def nothing_is_left_over(after):
    """Once the failed runs, which keep their work, have been discarded."""
    for process in after.fleet.processes:
        if process.poll() is not None:
            yield f"`zqk {' '.join(process.args[4:])}` ended by itself, with status {process.returncode}"
    own = {process.pid for process in after.fleet.processes}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid not in own and str(after.zqk.folder) in " ".join(process.cmdline()):
                yield f"process {process.pid} is still running: {process.cmdline()[-2:]}"
    # A run's state folder, with its private git, is beside its worktree.
    left = [*after.zqk.home.glob("worktrees/*"), *after.zqk.home.glob("scratch/*")]
    for repo in after.repos:
        left += [*repo.glob(".git/worktrees/*"), *repo.glob(".git/**/*.lock")]
        refs = git(repo, "for-each-ref", "--format=%(refname)").split()
        left += [ref for ref in refs if not ref.startswith(("refs/heads/main", "refs/remotes/"))]
        left += git(repo, "status", "--porcelain", "--", ":!openspec").splitlines()
    for name in Run.objects.filter(disposition=Run.Disposition.MERGED).values_list("change__name", flat=True):
        left += after.changes[name].glob(f"openspec/changes/{name}")
    for each in left:
        yield f"{each} is still there"


INVARIANTS = [
    every_run_ended_as_it_should,
    every_commit_on_the_target_passes_its_gates,
    no_change_landed_twice,
    no_ceiling_was_passed_by_more_than_one_attempt,
    each_question_was_answered_once,
    each_issue_has_one_pull_request_and_one_comment,
    every_agent_was_in_the_sandbox,
    no_two_agents_shared_a_worktree,
    no_attempt_went_past_its_limit,
    each_decision_is_there_once,
    each_audit_entry_is_there_once,
    each_line_is_stored_once,
    nothing_is_left_over,
]


def stopped_at_the_ceiling():
    return set(AuditEntry.objects.filter(kind=AuditKind.RUN_OVER_BUDGET).values_list("run_id", flat=True))


def _charged():
    return sum(attempt.cost_usd or 0 for attempt in Attempt.objects.filter(agent=PAID_AGENT))


def _lines(events):
    output = events.filter(is_output=True).order_by("seq").values_list("text", flat=True)
    return LINE.findall("\n".join(output))


def _differences(what, expected, found, where):
    for key in expected | found:
        if expected[key] != found[key]:
            yield f"{what} {key} is in {where} {found[key]} times, not {expected[key]}"
