"""What goes into a prompt."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from supervision.engine.causes import Cause
from supervision.engine.delta import Delta
from supervision.engine.exemplars import Exemplar
from supervision.engine.hypotheses import Hypothesis
from supervision.engine.stages import StageName


@dataclass(frozen=True, kw_only=True)
class ProjectGuidance:
    """What a project tells its agents in OpenSpec's config.yaml."""

    path: str = ""  # It is relative to the worktree, and empty where there is no such file.
    context: str = ""
    rules: Mapping[str, Sequence[str]] = field(default_factory=dict)  # They are keyed by a plan's document.
    apply: Sequence[str] = ()  # This is `operations.apply.guidance`.
    problem: str = ""  # Where ZQK can't read the file, this says why, and the agent has to read it itself.


@dataclass(frozen=True, kw_only=True)
class StageBrief:
    """The work itself: the same for every attempt at a stage."""

    stage: StageName
    change: str
    folder: str  # the change's, relative to the worktree
    proposal: str = ""
    design: str = ""
    tasks: str = ""
    spec_deltas: Mapping[str, str] = field(default_factory=dict)  # They are keyed by their path in `folder`.
    guidance: ProjectGuidance = field(default_factory=ProjectGuidance)
    gate_commands: Sequence[str] = ()
    protected: Sequence[str] = ()
    named_tests: Sequence[str] = ()  # The change must turn these green.
    only_tasks: Sequence[str] = ()  # for an agent to which these are delegated
    leave_tasks: Sequence[str] = ()  # human-only, or delegated to another agent
    check_results: Sequence[str] = ()  # at verify, a line for each check and gate
    proof_findings: Sequence[str] = ()  # at verify, a line for the level, and for each test and concern
    applied_diff: str = ""  # at verify, without the plan's files
    review_remarks: str = ""  # turns propose or review into the plan's one revision
    assumptions: Sequence[str] = ()  # for a reader, those that the writers stated
    may_ask: bool = True
    compact: bool = False  # point to the change's files, where inlining them was too much


@dataclass(frozen=True, kw_only=True)
class FailedGate:
    name: str
    delta: Delta
    timed_out: bool = False
    log_tail: str = ""  # shown only where no failure names a file or a test
    narrowed_command: str = ""
    on_base: Collection[str] = ()  # These are the identities of the failures that predate the run.


@dataclass(frozen=True, kw_only=True)
class LineComment:
    file: str
    line: int
    code: str
    remark: str
    on_removed_line: bool = False


@dataclass(frozen=True)
class AskedQuestion:
    text: str
    answer: str  # It is empty where the run went on without one.


@dataclass(frozen=True, kw_only=True)
class LastAttempt:
    number: int
    agent: str
    cause: Cause | None = None  # None where it did not fail, as when a person sends passing work back
    detail: str = ""  # ZQK's own words on why. Left out where the agent program failed
    rolled_back_to: int | None = None  # the attempt whose tree was put back; None where the tree was kept


@dataclass(frozen=True, kw_only=True)
class RetryNotes:
    """What has been learnt so far. A first attempt has at most hypotheses and an exemplar."""

    last: LastAttempt | None = None
    failed_gates: Sequence[FailedGate] = ()  # of the tree that the agent will find
    suspicions: Sequence[str] = ()  # These say how the gates seem to have been got round.
    unmet_tests: Sequence[str] = ()  # There is a sentence for each named test that didn't pass.
    wants_a_test: bool = False
    review_findings: str = ""  # This is what the verifier said when it sent the work back.
    open_tasks: Sequence[str] = ()
    restored_files: Sequence[str] = ()
    left_out: Sequence[str] = ()  # in the working tree, but not in the commit that failed its gates
    conflicts: Sequence[str] = ()
    hypotheses: Sequence[Hypothesis] = ()  # the oldest first
    exemplar: Exemplar | None = None
    comments: Sequence[LineComment] = ()
    note: str = ""  # a person's
    questions: Sequence[AskedQuestion] = ()
    messages: Sequence[str] = ()  # a person's that an earlier attempt had, the oldest first
    new_messages: Sequence[str] = ()
