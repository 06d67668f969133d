"""What the report says of one run. None of it makes a query, once the run's rows are loaded."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from supervision.engine.causes import Cause
from supervision.engine.decision import Action
from supervision.engine.durations import format_duration
from supervision.engine.patches import parse_patch, was_cut
from supervision.engine.prompts import Verdict
from supervision.engine.text import counted, first_few
from supervision.models import PermissionRequest, Run
from supervision.report.history import History
from supervision.report.sections import CLOSED, FAILURES, IN_PROGRESS, LANDED, REVIEW, Section
from supervision.report.timeline import Span, SpanKind
from supervision.runs import proofs
from supervision.runs.attention import needs_person
from supervision.runs.merge_queue.entries import latest_entry
from supervision.runs.next_commands import commands_for


@dataclass(frozen=True)
class DiffSize:
    files: int
    added: int
    removed: int
    is_cut: bool  # The stored patch was cut short, so these are at least the figures.

    def __str__(self) -> str:
        return f"{'over ' * self.is_cut}{counted(self.files, 'file')}, +{self.added:,} -{self.removed:,}"


@dataclass(frozen=True)
class ReportEntry:
    run: Run
    section: Section
    history: History
    spans: list[Span]
    open_request: PermissionRequest | None
    unsent_comments: int
    undelivered_messages: int
    forge_problem: str  # This is what the last poll of its project's forge could not read or do.

    @property
    def title(self) -> str:
        return self.run.change.title or self.run.change.name

    @property
    def status(self) -> str:
        """This says what is asked of a person, in the words of the run's own page."""
        if not self.run.need:
            return self.run.status
        label = Run.Need(self.run.need).label
        return label[0].lower() + label[1:]

    @property
    def why(self) -> str:
        """This says what the run asks, or why it has stopped or waits. Plain success needs no words."""
        run = self.run
        entry = latest_entry(run)
        if run.state != Run.State.COMPLETED:
            return "" if run.disposition else run.open_question or run.reason
        if run.issue_id:
            return "" if run.disposition else self._standing_on_forge
        if entry and self.section in (FAILURES, IN_PROGRESS):
            return entry.reason
        if entry and self.has_come_back:
            return f"It has changed since {entry.queued_by} queued it to merge."
        return ""

    @property
    def _standing_on_forge(self) -> str:
        status = self.run.forge_status
        if self.forge_problem and status:
            return f"{self.forge_problem} When it was last read: {status}"
        return self.forge_problem or status

    @property
    def has_come_back(self) -> bool:
        return self.section is REVIEW and needs_person(self.run)

    @property
    def request(self) -> str:
        """This is what the agent asks permission to do, in full, since a command can grant it unseen."""
        return self.open_request.detail if self.open_request else ""

    @property
    def shown_by(self) -> str:
        proof = self.run.current_proof
        return first_few(proof["tests"], 3) if proof else ""

    @property
    def concerns(self) -> list[dict[str, Any]]:
        proof = self.run.current_proof
        return proof["concerns"] if proof else []

    @property
    def findings(self) -> list[str]:
        """Lists why the work is suspect, or which named tests don't pass, unless `why` has said so."""
        proof = proofs.report(self.run)
        return [reason for reason in proof["reasons"] if reason not in self.why] if proof else []

    @property
    def objection(self) -> str:
        """This is what the verifier found, if it asked for changes."""
        if self.run.current_review != Verdict.CHANGES_NEEDED:
            return ""
        return self.run.current_findings or "The verifier asked for changes."

    @property
    def unseen(self) -> str:
        """This counts what a person wrote, and no agent has seen."""
        counts = {"comment": self.unsent_comments, "message": self.undelivered_messages}
        words = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
        return f"{words} that no agent has seen" if words else ""

    @cached_property
    def diff(self) -> DiffSize | None:
        stored = getattr(self.run, "diff", None)
        if stored is None:
            return None
        files = [file for file in parse_patch(stored.patch) if not file.is_plan]
        added = sum(file.added for file in files)
        removed = sum(file.removed for file in files)
        return DiffSize(len(files), added, removed, was_cut(stored.patch)) if files else None

    @property
    def quota_seconds(self) -> float:
        return sum(span.seconds for span in self.spans if span.kind is SpanKind.QUOTA)

    @cached_property
    def detours(self) -> list[str]:
        """Lists what the supervisor dealt with on the way."""
        run = self.run
        found = [
            f"Switched to {each.to_agent}, because {each.from_agent} {Cause(each.cause).phrase}."
            for each in self.history.decisions
            if each.action == Action.MOVE
        ]
        if self.quota_seconds:
            found.append(f"Waited {format_duration(self.quota_seconds)} for quota.")
        failed = [each for each in self.history.attempts if each.cause == Cause.GATE_FAILED]
        suspect = sum(each.proof["level"] == "suspect" for each in failed if each.proof)
        if len(failed) > suspect:
            found.append(f"{counted(len(failed) - suspect, 'attempt')} failed the gates.")
        if suspect:
            found.append(f"{counted(suspect, 'attempt')} passed the gates, but not with the original tests.")
        if run.merge_state and (sent_back := sum(each.sent_back for each in run.merge_entries.all())):
            found.append(f"The merge queue sent it back {counted(sent_back, 'time')}.")
        return found

    @cached_property
    def commands(self) -> list[str]:
        """Lists what a person can paste, the likeliest first."""
        if self.section in (LANDED, IN_PROGRESS, CLOSED):
            return []
        run = self.run
        if run.issue_id and run.state == Run.State.COMPLETED:
            return []  # It is reviewed on the forge.
        decision = self.history.decisions[-1] if self.history.decisions else None
        return commands_for(run, decision, self.open_request, latest_entry(run))

    @property
    def next_command(self) -> str | None:
        return self.commands[0] if self.commands else None

    @property
    def other_command(self) -> str | None:
        """This is the other way out, for a run that has stopped."""
        if self.section is REVIEW or len(self.commands) < 2:
            return None
        other = self.commands[1] if self.run.need else f"zqk discard {self.run.pk}"
        return None if other == self.next_command else other

    @property
    def diff_command(self) -> str | None:
        if not (self.commands and self.diff):
            return None
        return f"zqk diff {self.run.pk}{' --since-queued' if self.has_come_back else ''}"

    @property
    def is_proven(self) -> bool:
        """Says whether it awaits review, and nothing about it calls for a second look."""
        proof = self.run.current_proof
        if self.section is not REVIEW or self.run.issue_id or proof is None or proof["level"] != "proven":
            return False
        return self.run.verified and not (proof["concerns"] or self.objection or self.unseen)
