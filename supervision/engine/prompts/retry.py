"""What a retry is told beyond its task: what failed, what not to repeat, and what to run next."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, zip_longest

from supervision.engine.anchors import Anchor
from supervision.engine.causes import Cause
from supervision.engine.exemplars import Exemplar
from supervision.engine.hypotheses import Hypothesis
from supervision.engine.prompts.brief import FailedGate, LastAttempt, LineComment, RetryNotes
from supervision.engine.prompts.budget import Note, Worth, fit
from supervision.engine.prompts.conversation import conversation_parts
from supervision.engine.prompts.quoting import excerpt, fenced, listing, name
from supervision.engine.prompts.tokens import estimate_tokens, keep_end, keep_start
from supervision.engine.text import one_line, printable, shorten

MOST_ADDED_TOKENS = 2000
_MARGIN = 50
_LEAST_TOKENS = 600  # left for the failures, however much a person wrote
_MOST_GATES, _MOST_FAULTS, _MOST_HYPOTHESES = 4, 8, 6
_FACT_TOKENS, _SOURCE_TOKENS = 70, 380
_LONGEST_COMMAND = 1200

_SITUATION = "## Where things stand"
_REVIEW = "## What the verifier found"
_FAULTS = "## What fails now"
_HYPOTHESES = (
    "## Don't repeat these\n\nEach was tried on this change and did not pass; the latest comes first. "
    "Don't try one again: work out why it failed, and do that part differently."
)
_EXEMPLAR = "## How this repository does it"
_NARROWED = (
    "## Run this first\n\nIt reruns only what failed, so use it after each edit. Once it passes, run the "
    "full commands above: only they decide."
)

_SUSPECT = (
    "The gates passed, but the original tests were bypassed or still fail. Put the tests and what runs them "
    "back, and fix the code. If a test itself is wrong, leave your correction as it is and say why: a person "
    "will then decide. This is what was seen:"
)
_WANTS_A_TEST = (
    "The gates pass, but no test shows the change, and this project asks for one. Add a test that fails "
    "without your change and passes with it. If none can, as for a refactoring, change nothing and say why."
)
_PREDATES = (
    "A failure that predates this run was there before you began, so your work did not cause it. Fix it if "
    "the change covers it. Otherwise leave it and its test alone, keep your work, and say so."
)

# An agent may echo its prompt into the output that is diagnosed. So nothing here quotes a provider's
# message, or names the trouble as a provider would.
_ENDINGS = {
    None: "has ended",
    Cause.GATE_FAILED: "did not pass",
    Cause.STALLED: "was stopped before it finished. Run nothing that waits for input or never ends",
    Cause.CONTEXT_OVERFLOW: "took in more text than it could hold. Read less at a time",
}
_CUT_SHORT = "was cut short, through no fault of the work"


def retry_parts(notes: RetryNotes) -> Iterator[str]:
    from_a_person = "\n\n".join(_from_a_person(notes))
    spent = estimate_tokens(from_a_person[: MOST_ADDED_TOKENS * 4])
    everything = [
        *_situation(notes),
        *_review(notes.review_findings),
        *_faults(notes.failed_gates[:_MOST_GATES]),
        *_hypotheses(notes.hypotheses),
        *(_exemplar(notes.exemplar) if notes.exemplar else ()),
        *_narrowed_commands(notes.failed_gates[:_MOST_GATES]),
    ]
    fitted = fit(everything, max(MOST_ADDED_TOKENS - _MARGIN - spent, _LEAST_TOKENS))
    return filter(None, (fitted, *conversation_parts(notes), from_a_person))


def _from_a_person(notes: RetryNotes) -> Iterator[str]:
    if notes.comments or notes.note.strip():
        yield "## From the person in charge\n\nAct on all of this. It outranks the notes above."
        yield from map(_comment, notes.comments)
    if notes.note.strip():
        yield printable(notes.note).strip()


def _comment(comment: LineComment) -> str:
    place = name(f"{comment.file}:{comment.line}") + (", since removed" if comment.on_removed_line else "")
    quoted = f"{excerpt(comment.code, 80)}\n" if comment.code.strip() else ""
    return f"On {place}:\n{quoted}{printable(comment.remark).strip()}"


def _situation(notes: RetryNotes) -> Iterator[Note]:
    if notes.last:
        yield Note(_SITUATION, Worth.SITUATION, f"{_ending(notes.last)} {_tree(notes.last)}")
    if notes.suspicions:
        yield Note(_SITUATION, Worth.SITUATION, f"{_SUSPECT}\n{_sentences(notes.suspicions)}")
    if notes.unmet_tests:
        words = "The change is done only when the tests that it names pass:"
        yield Note(_SITUATION, Worth.SITUATION, f"{words}\n{_sentences(notes.unmet_tests)}")
    if notes.wants_a_test:
        yield Note(_SITUATION, Worth.SITUATION, _WANTS_A_TEST)
    lists = (
        (
            notes.conflicts,
            Worth.SITUATION,
            "Merging the base branch left conflicts. Resolve them first: keep the intent of both sides, and "
            "remove every conflict marker. They are in:",
        ),
        (
            notes.restored_files,
            Worth.SITUATION,
            "It changed protected files, which were put back. Make the work pass with them as they are:",
        ),
        (
            notes.left_out,
            Worth.SITUATION,
            "The gates failed on a clean checkout of the commit, which lacks what git ignores and any edit "
            "inside a submodule. If the work needs one of these, move it or `git add -f` it:",
        ),
        (notes.open_tasks, Worth.OPEN_TASKS, "These tasks are still open. Finish and tick them:"),
    )
    for items, worth, words in lists:
        if items:
            yield Note(_SITUATION, worth, f"{words}\n{listing(items, 140)}")


def _sentences(sentences: Sequence[str]) -> str:
    return excerpt("\n".join(sentences), 350)


def _review(findings: str) -> Iterator[Note]:
    if findings.strip():
        words = "Another agent read the work and sent it back. Fix each fault, or say why it is none."
        yield Note(
            _REVIEW, Worth.REVIEW, f"{words}\n{fenced(keep_end(printable(findings), 900), 'markdown')}"
        )


def _ending(last: LastAttempt) -> str:
    ending = f"Attempt {last.number}, by {name(last.agent)}, {_ENDINGS.get(last.cause, _CUT_SHORT)}."
    if last.detail and last.cause in (None, Cause.GATE_FAILED, Cause.STALLED):
        return f"{ending} Why: {keep_start(one_line(last.detail, 400), 100).rstrip('.')}."
    return ending


def _tree(last: LastAttempt) -> str:
    if last.rolled_back_to in (None, last.number):
        return "The working tree is as that attempt left it. Keep what works there, and undo what doesn't."
    return (
        f"The working tree was put back to how attempt {last.rolled_back_to} left it, the best so far. "
        "The changes made since then are gone."
    )


def _faults(gates: Sequence[FailedGate]) -> Iterator[Note]:
    for gate in gates:
        yield Note(_FAULTS, Worth.SITUATION, _tally(gate))
        is_placed = any(anchor.file or anchor.test for anchor in gate.delta.new + gate.delta.still_failing)
        if not is_placed and gate.log_tail.strip():
            tail = keep_end(printable(gate.log_tail[-4000:]).rstrip(), 400)
            yield Note(
                _FAULTS, Worth.ROOT_FAULT, f"The end of the output of {name(gate.name)}:\n{fenced(tail)}"
            )
    if any(anchor.identity in gate.on_base for gate in gates for anchor in gate.delta.still_failing):
        yield Note(_FAULTS, Worth.SITUATION, _PREDATES)
    sources_shown: set[tuple[str | None, str]] = set()
    for place, (label, anchor) in enumerate(islice(_in_turn(gates), _MOST_FAULTS)):
        worth = _by_place(place, Worth.ROOT_FAULT, Worth.NEXT_FAULT, Worth.MORE_FAULTS)
        yield Note(_FAULTS, worth, f"{label}:\n{_anchor(anchor, 80 if place else 160)}")
        if anchor.source and (code := (anchor.file, anchor.function or anchor.source)) not in sources_shown:
            worth = _by_place(len(sources_shown), Worth.ROOT_SOURCE, Worth.NEXT_SOURCE, Worth.MORE_SOURCE)
            sources_shown.add(code)
            yield Note(_FAULTS, worth, _source(anchor))
    if fixed := [_subject(anchor) for gate in gates for anchor in gate.delta.fixed]:
        yield Note(_FAULTS, Worth.FIXED, f"No longer failing; keep it so:\n{listing(fixed, 80)}")


def _subject(anchor: Anchor) -> str:
    """No line number: it was that of an earlier tree."""
    return anchor.test or ": ".join(filter(None, (anchor.file, anchor.message)))


def _tally(gate: FailedGate) -> str:
    counts = {"new": gate.delta.new, "still failing": gate.delta.still_failing, "fixed": gate.delta.fixed}
    tally = ", ".join(f"{len(anchors):,} {label}" for label, anchors in counts.items() if anchors)
    outcome = "ran out of time; look for a hang" if gate.timed_out else "failed"
    return f"The gate {name(gate.name)} {outcome}{': ' if tally else ''}{tally}."


def _in_turn(gates: Sequence[FailedGate]) -> Iterator[tuple[str, Anchor]]:
    """New failures first, and each gate's root fault before any gate's second."""
    queues = [
        [("New failure", anchor) for anchor in gate.delta.new[:_MOST_FAULTS]]
        + [(_old_label(gate, anchor), anchor) for anchor in gate.delta.still_failing[:_MOST_FAULTS]]
        for gate in gates
    ]
    return (fault for turn in zip_longest(*queues) for fault in turn if fault)


def _old_label(gate: FailedGate, anchor: Anchor) -> str:
    return "Still failing, and it predates this run" if anchor.identity in gate.on_base else "Still failing"


def _by_place(place: int, first: Worth, next_two: Worth, rest: Worth) -> Worth:
    return first if place == 0 else next_two if place <= 2 else rest


def _anchor(anchor: Anchor, tokens: int) -> str:
    facts = (anchor.place, anchor.test, anchor.code)
    heading = "  ".join(keep_start(one_line(fact), _FACT_TOKENS) for fact in facts if fact)
    return fenced(f"{heading}\n{keep_start(printable(anchor.message[:4000]), tokens)}")


def _source(anchor: Anchor) -> str:
    """A function that is too long loses the lines furthest from the failing one, which is marked `>`."""
    lines = [shorten(line, 160) for line in printable(anchor.source[:20_000]).split("\n")]
    failing = next((index for index, line in enumerate(lines) if line.startswith(">")), 0)
    nearest = sorted(range(len(lines)), key=lambda index: abs(index - failing) if index else 0.5)
    costs = accumulate(estimate_tokens(lines[index]) + 1 for index in nearest)
    kept = sorted(nearest[: max(sum(cost <= _SOURCE_TOKENS for cost in costs), 1)])
    shown = excerpt("\n".join(lines[index] for index in kept), _SOURCE_TOKENS + 20)
    title = name(anchor.function) if anchor.function else "The code"
    return f"{title} at {name(anchor.place)}:\n{shown}"


def _hypotheses(hypotheses: Sequence[Hypothesis]) -> Iterator[Note]:
    latest_first: dict[str, Hypothesis] = {}
    for hypothesis in reversed(hypotheses):
        latest_first.setdefault(hypothesis.fingerprint, hypothesis)
    for place, hypothesis in enumerate(islice(latest_first.values(), _MOST_HYPOTHESES)):
        approach = keep_start(printable(hypothesis.invalidated_approach[:2000]), 130 if place else 220)
        reason = keep_start(one_line(hypothesis.failure_reason, 800), 70 if place else 120)
        worth = _by_place(place, Worth.LATEST_HYPOTHESIS, Worth.RECENT_HYPOTHESIS, Worth.OLD_HYPOTHESIS)
        yield Note(_HYPOTHESES, worth, fenced(f"Invalidated approach: {approach}\nWhy it failed: {reason}"))


def _exemplar(exemplar: Exemplar) -> Iterator[Note]:
    place = f"{name(exemplar.path)}, lines {exemplar.first_line}-{exemplar.last_line}"
    yield Note(
        _EXEMPLAR, Worth.EXEMPLAR_PLACE, f"For {name(exemplar.category)} code, follow the style of {place}."
    )
    yield Note(_EXEMPLAR, Worth.EXEMPLAR_CODE, excerpt(exemplar.excerpt, 380))


def _narrowed_commands(gates: Sequence[FailedGate]) -> Iterator[Note]:
    """A command is given exactly or not at all: part of one would run something else."""
    for command in dict.fromkeys(gate.narrowed_command for gate in gates):
        if 0 < len(command) <= _LONGEST_COMMAND and printable(command) == command:
            worth = Worth.NARROWED_COMMAND if estimate_tokens(command) <= 300 else Worth.MORE_FAULTS
            yield Note(_NARROWED, worth, fenced(command, "sh"))
