"""These schemas give a run and its parts as JSON. Fields may be added, but never renamed or removed."""

from datetime import datetime
from typing import Any

from ninja import Field, Schema

from dashboards.api.bodies import MaybeText
from supervision import models
from supervision.runs import attention, proofs
from supervision.runs.actions import RUN_ACTIONS, available
from supervision.runs.agent_work import work_of
from supervision.runs.issues import standing
from supervision.runs.merge_queue import entries

_PROBLEMS = models.MergeEntry.Problem.values


class MergeEntry(Schema):
    state: str = Field(description="queued, testing, landing, waiting, landed or taken-out")
    target: str
    place: int | None = Field(description="In its queue, from 1; null once it has left.")
    queued_by: str
    tip: str = Field(description="The run's commit that was queued.")
    tested_against: str | None = Field(description="The target's commit that the result is built on.")
    commit: str | None = Field(description="The commit that landed.")
    anyway: bool
    reason: str = Field(description="Why it is in that state, in words.")
    problem: str | None = Field(description=f"Why it waits or was taken out: {', '.join(_PROBLEMS)}")
    files: list[str] = Field(description="Those that conflict, or are in the way.")
    output: str | None = Field(description="What the gate, the hook or the signing program said.")
    needs_person: bool
    sent_back: bool = Field(description="The run went back to its agent.")


class HandCommit(Schema):
    commit: str
    author: str = Field(description="As in a trailer: `Name <address>`.")
    subject: str


class Concern(Schema):
    kind: str
    text: str
    file: str | None
    line: int | None


class Proof(Schema):
    level: str = Field(description="proven, nothing-broke, suspect or untested")
    tests: list[str] = Field(description="Those that fail without the change and pass with it.")
    concerns: list[Concern] = Field(description="What a reviewer should look at.")
    reasons: list[str] = Field(description="Why it is suspect, or which named tests don't pass.")
    notes: list[str] = Field(description="What could not be told.")
    accepted_by: str | None = Field(description="Who approved suspect work.")


class Run(Schema):
    id: int
    project_id: int
    change: str
    title: MaybeText
    state: str = Field(description="queued, running, waiting, paused, completed, failed or cancelled")
    state_since: datetime
    reason: MaybeText = Field(description="Why it is in that state, in words.")
    need: MaybeText = Field(description=f"Asked of a person: {', '.join(models.Run.Need.values)}")
    needs_person: bool = Field(description="It has a need, a merge that is held up, or an open failure.")
    question: str | None = Field(description="What its agent asks, while the need is `question`.")
    assumptions: list[str] = Field(description="What its agents said that they assumed.")
    unmarked_conflicts: list[str] = Field(description="The files that `update-from-base` needs a `keep` for.")
    waits_for_gates: bool = Field(description="It is running, and waits for its turn at the project's gates.")
    actions: list[str] = Field(description="What can be sent to /runs/{id}/ACTION now, the likeliest first.")
    due_at: datetime | None
    disposition: MaybeText = Field(description="merged or discarded")
    merge: MergeEntry | None = Field(description="Its latest entry in a merge queue.")
    verified: bool = Field(description="Gates ran on its work, and passed.")
    proof: Proof | None = Field(description="Null until its work, as it is now, has been proved.")
    review: str | None = Field(description="The verifier's verdict: approved or changes-needed.")
    review_findings: str | None = Field(description="What the verifier said of its work.")
    stage: MaybeText
    agent: MaybeText = Field(description="That of its latest attempt, which is often the verifier's.")
    attempt_number: int = Field(description="That of its latest attempt, within the stage.")
    agents: list[str] = Field(description="Every agent that has worked on it, the first one first.")
    attempts_spent: int = Field(description="Those at apply that count toward maxStageAttempts.")
    priority: str
    after_run_id: int | None
    branch: MaybeText
    base_branch: MaybeText
    base_commit: str
    hand_commits: list[HandCommit] = Field(description="Those that people put on its branch.")
    issue: str | None = Field(description="The address of the issue that it was started for.")
    pull_request: MaybeText
    forge_status: MaybeText = Field(description="How an issue's pull request stands, or what it waits for.")
    cost_usd: float | None = Field(description="What its agents cost; null where nothing is known.")
    cost_is_estimate: bool = Field(description="Some of cost_usd is not an agent's own figure.")
    notional_usd: float = Field(description="The part of cost_usd that a subscription covers.")
    has_unknown_cost: bool
    tokens: int | None
    tokens_are_estimate: bool
    warnings: list[str]
    last_line: MaybeText
    last_event_seq: int
    started_by: str
    created_at: datetime

    @staticmethod
    def resolve_change(run: models.Run) -> str:
        return run.change.name

    @staticmethod
    def resolve_title(run: models.Run) -> str:
        return run.change.title

    @staticmethod
    def resolve_issue(run: models.Run) -> str | None:
        return run.issue_url or None

    @staticmethod
    def resolve_needs_person(run: models.Run) -> bool:
        return attention.needs_person(run)

    @staticmethod
    def resolve_question(run: models.Run) -> str | None:
        return run.open_question

    @staticmethod
    def resolve_actions(run: models.Run) -> list[str]:
        return [RUN_ACTIONS[act].route for act in available(run)]

    @staticmethod
    def resolve_merge(run: models.Run) -> dict[str, Any] | None:
        return entries.report(run)

    @staticmethod
    def resolve_proof(run: models.Run) -> dict[str, Any] | None:
        return proofs.report(run)

    @staticmethod
    def resolve_review(run: models.Run) -> str | None:
        return run.current_review

    @staticmethod
    def resolve_review_findings(run: models.Run) -> str | None:
        return run.current_findings

    @staticmethod
    def resolve_agents(run: models.Run) -> list[str]:
        return work_of(run).agents

    @staticmethod
    def resolve_attempts_spent(run: models.Run) -> int:
        return work_of(run).attempts_spent

    @staticmethod
    def resolve_priority(run: models.Run) -> str:
        return models.Run.Priority(run.priority).name.lower()

    @staticmethod
    def resolve_after_run_id(run: models.Run) -> int | None:
        return run.after_id

    @staticmethod
    def resolve_last_event_seq(run: models.Run) -> int:
        return run.last_seq


class Stage(Schema):
    name: str
    state: str = Field(description="pending, running, passed, failed or skipped")
    started_at: datetime | None
    ended_at: datetime | None


class PermissionRequest(Schema):
    id: int
    title: str
    detail: MaybeText
    asked_at: datetime


class Question(Schema):
    id: int
    attempt_id: int
    text: str
    asked_at: datetime
    answer: MaybeText
    answered_by: MaybeText
    answered_at: datetime | None


class Message(Schema):
    id: int
    author: str
    text: str
    sent_at: datetime
    delivered_at: datetime | None = Field(description="Null until an agent that can act on it has it.")
    attempt_id: int | None = Field(description="The attempt that got it.")

    @staticmethod
    def resolve_attempt_id(message: models.Message) -> int | None:
        return message.delivered_to_id


class RunDetail(Run):
    forge_problem: MaybeText = Field(description="Why the forge of an issue's run can't be read now.")
    left_out: list[str] = Field(description="What was written on the forge, and kept from its agents.")
    questions: list[Question] = Field(description="All that its agents have asked, the oldest first.")
    messages: list[Message] = Field(description="What people sent it with `say`, the oldest first.")
    stages: list[Stage]
    worktree: MaybeText
    human_tasks: list[str] = Field(description="The open tasks that only a person can do.")
    permission_request: PermissionRequest | None = Field(description="The one that waits for an answer.")

    @staticmethod
    def resolve_forge_problem(run: models.Run) -> str:
        return standing.forge_problem(run)

    @staticmethod
    def resolve_left_out(run: models.Run) -> list[str]:
        return standing.left_out_of(run)

    @staticmethod
    def resolve_permission_request(run: models.Run) -> models.PermissionRequest | None:
        return run.permission_requests.last() if run.need == models.Run.Need.PERMISSION else None


class Anchor(Schema):
    file: str | None = None
    line: int | None = None
    code: str | None = None
    test: str | None = None
    message: str = ""


class GateResult(Schema):
    name: str
    kind: str = Field(description="full, narrowed (what failed last time) or rerun (new failures again)")
    command: str
    clean: bool = Field(description="It ran on a clean checkout of the commit, not in the run's worktree.")
    passed: bool
    exit_code: int | None
    timed_out: bool
    seconds: float
    anchors: list[Anchor] = Field(description="The failures that count, the root fault first.")

    @staticmethod
    def resolve_clean(result: models.GateResult) -> bool:
        return result.is_clean


class Attempt(Schema):
    id: int
    stage: str
    number: int
    agent: str
    outcome: str = Field(description="pending, running, completed, failed, cancelled or asked")
    reason: MaybeText = Field(description="Why the stage was attempted again.")
    cause: MaybeText
    evidence: MaybeText
    fix: MaybeText
    sandbox: str = Field(description="What held it: full, files or off.")
    refused_hosts: list[str] = Field(description="Hosts that the sandbox refused to its agent and its gates.")
    gate_results: list[GateResult]
    left_out: list[str] = Field(description="Files in the worktree that the failing clean checkout lacked.")
    input_tokens: int | None
    output_tokens: int | None
    tokens_are_estimate: bool
    cost_usd: float | None
    cost_is_estimate: bool
    notional_usd: float = Field(description="The part of cost_usd that a subscription covers.")
    reserved_usd: float | None = Field(description="What it holds under the ceilings while its agent runs.")
    started_at: datetime | None
    ended_at: datetime | None

    @staticmethod
    def resolve_stage(attempt: models.Attempt) -> str:
        return attempt.stage.name

    @staticmethod
    def resolve_notional_usd(attempt: models.Attempt) -> float:
        return attempt.usage.notional_usd

    @staticmethod
    def resolve_reserved_usd(attempt: models.Attempt) -> float | None:
        return attempt.held_usd


class AttemptDetail(Attempt):
    prompt: MaybeText
    last_words: MaybeText
    diff: MaybeText


class Diff(Schema):
    patch: str = Field(description="The run's work against its base, as git prints it.")


class Event(Schema):
    seq: int = Field(description="From 1, with no gaps. It is also a cursor.")
    at: datetime
    kind: str
    text: str = Field(description="Output comes many lines to an event.")
    is_output: bool = Field(description="The words of an agent or a gate, not the supervisor's.")
    attempt_id: int | None
    data: dict[str, Any] | None


class PassedOver(Schema):
    agent: str
    rule: str


class Decision(Schema):
    id: int
    run_id: int
    attempt_id: int | None
    stage: str
    action: str = Field(description="repeat, move or none")
    cause: str
    evidence: MaybeText
    fix: MaybeText
    reason: str
    from_agent: str
    to_agent: MaybeText
    passed_over: list[PassedOver]
    offered_agent: MaybeText = Field(description="With none: the agent that the rules would retry on.")
    due_at: datetime | None
    created_at: datetime

    @staticmethod
    def resolve_stage(decision: models.Decision) -> str:
        return decision.stage.name

    @staticmethod
    def resolve_passed_over(decision: models.Decision) -> list[dict[str, str]]:
        return decision.explanation.get("passed_over", [])

    @staticmethod
    def resolve_offered_agent(decision: models.Decision) -> str | None:
        return decision.explanation.get("offer")
