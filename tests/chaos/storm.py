"""The chaos run itself: changes start a few at a time and merge as they end. A fault follows each few."""

import time
from collections import Counter
from contextlib import closing

from dashboards.people.rules.accounts import first_admin
from dashboards.people.rules.tokens import make_token
from supervision.engine.causes import Cause
from supervision.models import Attempt, AuditEntry, Decision, Event, Issue, MergeEntry, Question, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs import actions
from tests.chaos import workload
from tests.chaos.agent import TURN_USD
from tests.chaos.fleet import Fleet, merging_processes
from tests.chaos.invariants import INVARIANTS, Aftermath, stopped_at_the_ceiling
from tests.chaos.team import Team
from tests.chaos.visitors import Visitors
from tests.support.repos import git

_CHANGES_TO_A_FAULT = 8
_BACKLOG = 10
_STUCK_SECONDS = 60
_ACTOR = "chaos"

live = Run.objects.filter(state__in=LIVE_STATES)
unsettled = Run.objects.filter(state__in=[*LIVE_STATES, Run.State.COMPLETED], disposition="")


def storm(zqk, chance, count, servers):
    """Whether every invariant held."""
    notes = zqk.folder / "notes"
    changes, forge = workload.prepare(zqk, notes, chance, count, servers.gitea)
    projects = {repo: actions.add_project(path=repo, actor=_ACTOR).pk for repo in sorted({*changes.values()})}
    requests = [
        {"project_id": projects[repo], "change": name, "base": workload.base_of(name, repo)}
        for name, repo in changes.items()
    ]
    token = make_token(person=first_admin(), name=_ACTOR, actor=_ACTOR)
    fleet = Fleet(zqk, chance, servers)
    faults = _deal(fleet.faults, chance, count)
    with closing(Visitors(fleet, token)) as visitors, closing(Team(forge)) as team:
        after = Aftermath(zqk, notes, changes, fleet, forge, visitors.logs)
        for turn, fault in enumerate(faults):
            if not _until(lambda: live.count() <= _BACKLOG):
                break
            starts = after.noted("starts").total()
            for request in requests[turn :: len(faults)]:
                if request["change"].startswith("issue"):
                    team.label(request["change"])
                else:
                    visitors.start(request)
            _until(lambda before=starts: after.noted("starts").total() > before)
            if turn % 2:
                _until(lambda: _is_a_worker_merging(fleet) or not unsettled.exists())
            else:
                time.sleep(chance.uniform(0, 0.8))
            print(f"  {fault.__name__.replace('_', ' ')}, with {live.count()} runs live", flush=True)
            fault()
        _until(lambda: Run.objects.count() >= count and not unsettled.exists())
        _clear_up_as_a_person_would()
        _until(lambda: not Issue.objects.filter(is_settled=False).exists())
    git(forge.repo, "pull", "-q", "--ff-only", "origin", "main")
    _summarise(after, faults)
    broken = [invariant for invariant in INVARIANTS if not _check(invariant, after)]
    if broken:
        zqk("backup", "backup.zip")  # PostgreSQL's files go with its server.
    return not broken


def _deal(kinds, chance, count):
    """Every kind of fault comes once before any comes again."""
    faults = []
    while len(faults) < max(count // _CHANGES_TO_A_FAULT, 1):
        faults += chance.sample(kinds, len(kinds))
    return faults[:count]


def _is_a_worker_merging(fleet):
    return not merging_processes().isdisjoint(worker.process.pid for worker in fleet.workers)


def _until(condition):
    """False where no run has logged anything for a minute."""
    events, since = None, time.monotonic()
    while not condition():
        if (newest := Event.objects.values_list("pk").last()) != events:
            events, since = newest, time.monotonic()
        if time.monotonic() - since > _STUCK_SECONDS:
            return False
        time.sleep(0.2)
    return True


def _clear_up_as_a_person_would():
    """Retries the runs that lost their worker too often, and discards what is still failed."""
    failed = Run.objects.filter(state=Run.State.FAILED)
    for run in failed.exclude(pk__in=stopped_at_the_ceiling()):
        if (last := run.decisions.last()) and last.cause == Cause.INTERRUPTED:
            actions.retry_run(run_id=run.pk, actor=_ACTOR)
            _until(lambda: not unsettled.exists())
    for run in failed.all():
        actions.discard(run_id=run.pk, actor=_ACTOR)
    _until(lambda: not Run.objects.filter(needs_tidying=True).exists())


def _summarise(after, faults):
    states = Counter(Run.objects.values_list("state", flat=True))
    messages = after.fleet.messages.read_text()
    interrupted = Attempt.objects.filter(cause=Cause.INTERRUPTED).count()
    retried = AuditEntry.objects.filter(kind="run-retried").count()
    entries = Counter(MergeEntry.objects.values_list("state", flat=True))
    print(
        f"  {len(faults)} faults, {after.fleet.hits_on_a_queue} of them on a worker that was merging; "
        f"{messages.count('0')} messages dropped and {messages.count('2')} doubled\n"
        f"  merge queue: {', '.join(f'{number} {state}' for state, number in entries.items())}\n"
        f"  ${after.noted('paid turns').total() * TURN_USD} spent under a ceiling of ${after.ceiling}; "
        f"{Question.objects.count()} questions; {len(after.forge.pull_requests())} pull requests\n"
        f"  runs: {', '.join(f'{number} {state}' for state, number in states.items())}; {retried} retried\n"
        f"  {Attempt.objects.count()} attempts, {interrupted} interrupted; "
        f"{Decision.objects.count()} decisions; {AuditEntry.objects.count()} audit entries; "
        f"{len(after.watched)} runs watched live"
    )


def _check(invariant, after):
    breaches = list(invariant(after))
    print(f"  {'BROKEN' if breaches else 'holds '}  {invariant.__name__.replace('_', ' ')}")
    for breach in breaches[:10]:
        print(f"            {breach}")
    return not breaches
