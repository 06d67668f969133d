"""A run's history says who should get the credit for it: an agent, the supervisor or a person."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from supervision.engine.decision import Action
from supervision.models import Attempt, AuditEntry, Decision, Run
from supervision.runs.agent_work import AgentWork, agent_attempts
from supervision.runs.attention import FAILURE_KINDS
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import data_of

_EDITS_BY_HAND = (AuditKind.RUN_TAKEN_OVER, AuditKind.RUN_GATES_ONLY, AuditKind.COMMITS_ADOPTED)
# Only a person can set a run going again after it has stopped.
_HELP = (
    *_EDITS_BY_HAND,
    *FAILURE_KINDS,
    AuditKind.RUN_CANCELLED,
    AuditKind.RUN_RETRIED,
    AuditKind.COMMENTS_SENT,
)
# At these, the work has not passed, and goes on only if a person lets it.
_SHORTFALLS = (Run.Need.NO_CHANGE, Run.Need.SUSPECT, Run.Need.RED_BASE)
_LONG_FIELDS = ("prompt", "diff", "last_words", "evidence", "note", "reason", "proof")


@dataclass(frozen=True)
class RunHistory:
    run: Run
    work: AgentWork
    remedies: list[Decision]  # These are the repeats and moves.
    entries: list[AuditEntry]

    @cached_property
    def idle_attempts(self) -> list[Attempt]:
        """These changed no code. Each is stored as completed, since its agent met no fault."""
        idle = []
        for entry in self.entries:
            if _need_of(entry) == Run.Need.NO_CHANGE:
                earlier = [
                    each for each in self.work.at_apply if each.started_at and each.started_at <= entry.at
                ]
                idle += earlier[-1:]
        return idle

    @cached_property
    def author(self) -> str | None:
        """This is the agent that wrote the run's code, unless a person had to fix that."""
        written = [
            each
            for each in self.work.at_apply
            if each.agent_finished and each.purpose == Attempt.Purpose.WORK and each not in self.idle_attempts
        ]
        if not written:
            return None
        last = written[-1]
        was_mended = last.outcome != Attempt.Outcome.COMPLETED and any(
            entry.kind in _EDITS_BY_HAND and last.started_at and entry.at >= last.started_at
            for entry in self.entries
        )
        return None if was_mended else last.agent

    @property
    def remedies_before_completion(self) -> set[str]:
        """What follows a run's first completion is rework, which makes no rescue and undoes none."""
        completion = next((each for each in self.entries if each.kind == AuditKind.RUN_COMPLETED), None)
        return {each.action for each in self.remedies if completion and each.created_at <= completion.at}

    @property
    def needed_help(self) -> bool:
        earlier = takewhile(lambda entry: entry.kind != AuditKind.RUN_COMPLETED, self.entries)
        return any(entry.kind in _HELP or _need_of(entry) in _SHORTFALLS for entry in earlier)


def load_histories(run_ids: Collection[int]) -> list[RunHistory]:
    """Makes four queries, however many runs there are."""
    attempts = _by_run(agent_attempts().select_related("stage").defer(*_LONG_FIELDS), run_ids)
    acted = Decision.objects.exclude(action=Action.NONE).only("run_id", "action", "created_at")
    remedies = _by_run(acted, run_ids)
    # With a filter on the kind, SQLite would read every run's entries of that kind.
    entries = _by_run(AuditEntry.objects.only("run_id", "kind", "at", "data_json").order_by("seq"), run_ids)
    return [
        RunHistory(run, AgentWork(attempts[run.pk]), remedies[run.pk], entries[run.pk])
        for run in Run.objects.filter(pk__in=run_ids).defer("harness", "settings")
    ]


def _by_run(rows: Any, run_ids: Collection[int]) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows.filter(run_id__in=run_ids):
        grouped[row.run_id].append(row)
    return grouped


def _need_of(entry: AuditEntry) -> str | None:
    return data_of(entry).get("need") if entry.kind == AuditKind.RUN_NEEDS_PERSON else None
