import pytest

from supervision.engine.replies import closing_question, read_assumptions


@pytest.mark.parametrize(
    "reply",
    [
        "Which currency?",
        "I read the code.\n\n**Should totals round up or down?**\n",
        "Which do you want?\n\n1. Round up\n2. Round down",
        "Which one?\n- a) EUR\n- b) USD\n",
        "Is it EUR or USD? Let me know, and I'll go on.",
        "Is it EUR or USD?\n\nPlease tell me which.",
        "Which file? (I found two.)",
    ],
)
def test_a_reply_that_ends_in_a_question(reply):
    assert closing_question(reply) == reply.strip()


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Nothing to add.",
        "Was it broken? No: it already works.",
        "?? notes.txt",
        "Why?\nIt works.\n- a\n- b",
    ],
)
def test_a_reply_that_does_not(reply):
    assert closing_question(reply) == ""


def test_a_long_reply_keeps_its_question():
    question = closing_question("words " * 2000 + "Which currency?")
    assert question.endswith("Which currency?") and len(question) == 2000


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Done.\nAssumed: prices are in cents.\nAssumed: no tax.", ["prices are in cents.", "no tax."]),
        ("- **Assumed:** UTC\n- Added a test", ["UTC"]),
        ("Assumption: UTC\nAssumption: UTC", ["UTC"]),
        ("## Assumptions\n\n- UTC\n2. cents\n\nChanges:\n- cart.py", ["UTC", "cents"]),
        ("Fixed it. I assumed that `n` is never 0. Tests pass.", ["I assumed that `n` is never 0."]),
        ("Fixed it. Assumed: no tax.", ["no tax."]),
        ("Assumptions: none.\nI assumed nothing.", []),
        ("The old code assumed a list.\n```\nAssumed: in a log\n```", []),
    ],
)
def test_assumptions(reply, expected):
    assert read_assumptions(reply) == expected


def test_an_echo_of_the_prompt_is_no_assumption():
    prompt = "# Change\nAssumed: the reader knows Python\n"
    assert read_assumptions(f"{prompt}Assumed: Python", prompt) == ["Python"]
