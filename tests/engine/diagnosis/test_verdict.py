import pytest

from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Diagnosis, Signal, diagnose_running, failed
from tests.support.streams import (
    ACP_END,
    NOW,
    acp_error,
    acp_says,
    acp_update,
    claude_result,
    claude_tool_result,
    diagnosis_of,
    lines,
    turn_of,
)


def retries(status, count):
    event = {"type": "system", "subtype": "api_retry", "error": "unknown", "error_status": status}
    return lines(*({**event, "attempt": number} for number in range(count)))


def cause_while_running(stdout="", stderr=""):
    found = diagnose_running(turn_of(stdout, stderr), now=NOW)
    return found and found.cause


def test_limit_wording_in_a_tool_result_is_no_rate_limit():
    found = diagnosis_of(lines(claude_tool_result("429 rate limit, try again in 20s")))
    assert (found.cause, found.retry_after_seconds) == (Cause.UNKNOWN, None)


@pytest.mark.parametrize(
    "words",
    [
        "fixed the not-logged-in error",
        "Rate limit exceeded errors are retried three times.",
        "Permission denied was caused by a missing executable bit.",
        'New messages: "Not logged in" and "Invalid API key".',
    ],
)
def test_a_good_turn_may_speak_of_errors(words):
    for output in (words, lines(claude_result(words)), lines(acp_says(words), ACP_END)):
        assert not failed(turn_of(output), 0)
        assert diagnosis_of(output, exit_code=0) == Diagnosis(Cause.UNKNOWN)


def test_an_error_with_exit_0_is_a_failure():
    words = "Not logged in · Please run /login"
    copilot = lines({"type": "session.error", "data": {"message": words}}, {"type": "result", "exitCode": 0})
    for output in (words, lines(acp_says(words), ACP_END), lines(claude_result(words)), copilot):
        assert failed(turn_of(output), 0)
        assert diagnosis_of(output, exit_code=0).cause is Cause.NOT_SIGNED_IN


def test_an_acp_agents_words_after_work_are_not_diagnosed():
    work = acp_update("tool_call", toolCallId="1", title="Read", status="completed")
    assert not failed(turn_of(lines(work, acp_says("Not logged in"), ACP_END)), 0)


def test_an_empty_acp_turn_fails_as_unknown():
    found = diagnosis_of(lines(ACP_END), exit_code=0)
    assert failed(turn_of(lines(ACP_END)), 0)
    assert (found.cause, found.evidence) == (Cause.UNKNOWN, "The turn ended with no text, tool call or edit.")


def test_an_agent_stopped_after_its_success_did_not_fail():
    assert not failed(turn_of(lines(claude_result("Done."))), 143)


def test_exit_127_is_a_missing_agent_only_if_it_never_ran():
    assert diagnosis_of(stderr="acme: okänt kommando", exit_code=127).cause is Cause.NOT_INSTALLED
    assert diagnosis_of("I'll run the linter.", exit_code=127).cause is Cause.UNKNOWN


def test_an_unknown_failure_shows_what_the_agent_said():
    assert diagnosis_of(stderr="bad flag\n", exit_code=2).evidence == "bad flag"
    assert diagnosis_of(lines(claude_result("bad flag", is_error=True)), exit_code=2).evidence == "bad flag"


def test_the_evidence_is_the_line_that_shows_the_cause():
    found = diagnosis_of("Starting.\nError: EROFS: read-only file system\n    at open (fs.js:1:2)\n")
    assert found.evidence == "Error: EROFS: read-only file system"


def test_a_users_signal_comes_first_with_its_fix():
    signal = Signal(Cause.QUOTA, r"^acme: code 429$", "Top up at Acme.")
    found = diagnosis_of("starting\nACME: code 429\n", signals=[signal])
    assert (found.cause, found.fix) == (Cause.QUOTA, "Top up at Acme.")


def test_a_users_signal_does_not_read_tool_results():
    output = lines(claude_tool_result("seat taken"))
    assert diagnosis_of(output, signals=[Signal(Cause.QUOTA, "seat taken")]).cause is Cause.UNKNOWN


def test_an_expired_token_is_certain_while_the_agent_hangs():
    assert cause_while_running(stderr="Error: OAuth token has expired\n") is Cause.NOT_SIGNED_IN


def test_a_retried_401_is_certain_the_second_time():
    assert [cause_while_running(retries(401, count)) for count in (1, 2)] == [None, Cause.NOT_SIGNED_IN]


def test_a_dead_endpoint_is_certain_the_third_time():
    line = "Attempt 1 failed. Retrying with backoff... TypeError: fetch failed\n"
    assert [cause_while_running(stderr=line * count) for count in (2, 3)] == [None, Cause.NETWORK]


def test_requests_that_get_no_status_are_a_dead_endpoint_the_fifth_time():
    assert [cause_while_running(retries(None, count)) for count in (4, 5)] == [None, Cause.NETWORK]


@pytest.mark.parametrize(
    ("message", "code", "cause"),
    [
        ("exception TypeError: fetch failed sending request", 500, Cause.NETWORK),
        ("Something broke.", 500, Cause.SERVER_ERROR),
        ("Not now.", 429, Cause.RATE_LIMITED),
        ("No.", -32000, Cause.NOT_SIGNED_IN),
    ],
)
def test_an_acp_errors_code_counts_only_where_its_words_say_nothing(message, code, cause):
    assert diagnosis_of(lines(acp_error(message, code))).cause is cause


@pytest.mark.parametrize("work", [[], [acp_update("tool_call", toolCallId="1", status="completed")]])
def test_copilots_notices_over_acp_are_not_a_success(work):
    retry = acp_says("Info: Request failed due to a transient API error. Retrying...")
    output = lines(*work, retry, retry, acp_says("Error: Authentication failed (HTTP 401)."), ACP_END)
    assert diagnosis_of(output, exit_code=0).cause is Cause.NOT_SIGNED_IN


def test_an_agent_is_left_to_retry_what_may_pass():
    assert cause_while_running(retries(429, 9)) is None


def test_work_after_an_error_clears_it():
    assert cause_while_running(retries(401, 3) + lines(claude_tool_result("ok"))) is None
