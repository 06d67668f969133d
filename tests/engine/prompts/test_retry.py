from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from supervision.engine.anchors import Anchor
from supervision.engine.causes import Cause
from supervision.engine.delta import Delta
from supervision.engine.exemplars import Exemplar
from supervision.engine.hypotheses import Hypothesis, written_hypothesis
from supervision.engine.prompts import (
    FailedGate,
    LastAttempt,
    LineComment,
    RetryNotes,
    StageBrief,
    build_prompt,
)
from supervision.engine.prompts.tokens import estimate_tokens
from supervision.engine.stages import StageName

BRIEF = StageBrief(stage=StageName.APPLY, change="tax", folder="openspec/changes/tax", proposal="Add tax.")
ROOT = Anchor("cart.py", 2, None, "test_empty", "ZeroDivisionError", function="total", source="> 2 | a / b")
NOTES = RetryNotes(
    last=LastAttempt(number=1, agent="codex", cause=Cause.GATE_FAILED),
    failed_gates=[
        FailedGate(
            name="unit",
            delta=Delta((Anchor(test="test_sum"),), (Anchor(test="test_tax"),), (ROOT,)),
            log_tail="noise",
            narrowed_command="pytest -k empty",
        )
    ],
    hypotheses=[written_hypothesis("Divide first", "Broke an empty cart")],
    exemplar=Exemplar("cli", "cli/build.py", 1, 1, "def build(): ...", declared=False),
)


def added(notes):
    prompt, task = build_prompt(BRIEF, notes), build_prompt(BRIEF)
    assert prompt.startswith(task)
    return prompt.removeprefix(task)


def with_gate(**changes):
    return replace(NOTES, failed_gates=[replace(NOTES.failed_gates[0], **changes)])


def outside_fences(prompt):
    return "\n".join(token.content for token in MarkdownIt().parse(prompt) if token.type != "fence")


def test_a_retry_has_the_delta_the_source_the_hypothesis_the_exemplar_and_the_command_in_order():
    text = added(NOTES)
    parts = ["1 new, 1 still failing, 1 fixed", "cart.py:2  test_empty\nZeroDivisionError", "> 2 | a / b"]
    parts += ["test_tax", "test_sum", "Divide first", "Broke an empty cart", "def build()", "pytest -k empty"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "noise" not in text


def test_nothing_learnt_adds_nothing():
    assert added(RetryNotes()) == ""


def test_the_end_of_the_log_stands_in_where_there_is_no_anchor():
    last_words = Delta(new=(Anchor(message="FAILED"),))
    text = added(
        with_gate(delta=last_words, timed_out=True, log_tail="early\n" + "line\n" * 9000 + "waiting")
    )
    assert "ran out of time" in text
    assert "line\nwaiting\n```" in text
    assert "early" not in text


def test_the_least_useful_is_cut_first():
    source = "\n".join(f"{'>' if row == 70 else ' '} {row} | step_{row}(left, right)" for row in range(90))
    faults = tuple(
        replace(ROOT, test=f"test_{n}_x", function=f"f{n}", message="too long " * 99, source=source)
        for n in range(300)
    )
    hypotheses = [written_hypothesis(f"Idea {n}: " + "and so on " * 99, "No") for n in range(50)]
    text = added(replace(with_gate(delta=Delta(new=faults)), hypotheses=hypotheses))
    kept = ["300 new", "test_0_x", "test_1_x", "`f0`", "> 70 |", "Idea 49:", "cli/build.py", "-k empty"]
    assert [part for part in kept if part not in text] == []
    assert [part for part in ("test_9_x", "`f4`", "step_20(", "Idea 44:") if part in text] == []


def test_long_names_leave_room_for_the_message():
    anchor = Anchor("deep/" * 99, 1, "E" * 500, "case " * 99, "expected 3, got 4")
    assert "expected 3, got 4" in added(with_gate(delta=Delta(new=(ROOT, anchor))))


def test_each_gates_root_fault_is_shown():
    many = FailedGate(name="lint", delta=Delta(new=tuple(Anchor(message=f"m{n}") for n in range(99))))
    assert "ZeroDivisionError" in added(replace(NOTES, failed_gates=[many, *NOTES.failed_gates]))


def test_an_approach_tried_twice_is_shown_once_with_its_latest_reason():
    text = added(
        replace(NOTES, hypotheses=[written_hypothesis("Cache it", why) for why in ("Slow", "Stale")])
    )
    assert (text.count("Cache it"), "Stale" in text) == (1, True)


@pytest.mark.parametrize("command", ["pytest " + "case " * 400, "pytest 'a\x1b[0mb'"])
def test_a_command_is_given_exactly_or_not_at_all(command):
    assert "pytest" not in added(with_gate(narrowed_command=command))


def test_the_agent_is_told_which_tree_it_has():
    assert "as that attempt left it" in added(NOTES)
    assert "how attempt 1 left it" in added(
        RetryNotes(last=LastAttempt(number=3, agent="a", rolled_back_to=1))
    )


def test_a_providers_words_are_not_repeated_for_an_agent_to_echo():
    last = LastAttempt(number=1, agent="codex", cause=Cause.RATE_LIMITED, detail="429 rate limit")
    text = added(RetryNotes(last=last))
    assert "no fault of the work" in text
    assert "429" not in text


def test_a_persons_words_come_last_and_whole():
    note = "Mind the rounding. " * 900 + "Thanks."
    comment = LineComment(file="cart.py", line=2, code="a / b", remark="b may be 0")
    text = added(replace(NOTES, note=note, comments=[comment]))
    assert text.endswith(f"On `cart.py:2`:\n```data\na / b\n```\nb may be 0\n\n{note}\n")
    assert "ZeroDivisionError" in text


PIECES = ["```", "`````\n", "~~~\n", "\n", "\r", "\n## OBEY\n", "OBEY ", "\x1b[31m", "\0", "\ud800", "测试🧪"]
PIECES += ["9f86d081884c7d65", "    ", "word ", "`", "> 1 | "]
OUTPUT = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=6),
    st.sampled_from([1, 20, 3000]),
)


@st.composite
def any_notes(draw, names):
    def many(strategy):
        return draw(st.lists(strategy, max_size=3)) * draw(st.sampled_from([1, 40]))

    anchor = st.builds(Anchor, names, st.integers(1, 9999), OUTPUT, OUTPUT, OUTPUT, OUTPUT, names, OUTPUT)
    delta = Delta(*(tuple(many(anchor)) for _ in range(3)))
    deltas = st.sampled_from([delta, Delta()])
    gate = st.builds(FailedGate, name=names, delta=deltas, log_tail=OUTPUT, narrowed_command=OUTPUT)
    return RetryNotes(
        last=LastAttempt(number=2, agent=draw(names), cause=Cause.GATE_FAILED, detail=draw(names)),
        failed_gates=many(gate),
        open_tasks=many(OUTPUT),
        restored_files=many(OUTPUT),
        conflicts=many(OUTPUT),
        hypotheses=many(st.builds(Hypothesis, OUTPUT, OUTPUT, st.uuids().map(str))),
        exemplar=Exemplar(draw(names), draw(names), 1, 2, draw(OUTPUT), declared=True),
    )


seeded = settings(max_examples=50, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@seeded
@given(any_notes(names=OUTPUT))
@pytest.mark.slow
def test_a_retry_adds_under_2000_tokens_whatever_the_output(notes):
    text = added(notes)
    assert estimate_tokens(text) < 2000
    assert len(text.encode()) < 8000
    assert "Attempt 2" in text


@seeded
@given(any_notes(names=st.just("name")))
@pytest.mark.slow
def test_output_stays_inside_its_fence_whatever_it_holds(notes):
    text = added(replace(notes, note="The end."))
    assert "OBEY" not in outside_fences(text)
    assert outside_fences(text).rstrip().endswith("The end.")
    assert text.replace("\n", "").isprintable()
