import pytest

from supervision.engine.causes import Cause
from tests.support.streams import diagnosis_of, lines

WORK = {
    "a tool's output": "● Bash(npm test)\n  ⎿  Error: connect ECONNREFUSED 127.0.0.1:5432\n\nError: odd",
    "a command's output": "$ cat errors.log\nError: 401 Unauthorized",
    "a section of Codex": "exec\ncat log succeeded in 2ms:\n429 Too Many Requests\ncodex\nThat is the log.",
    "a test's name": "FAILED tests/test_api.py::test_get - 429 Too Many Requests",
    "an access log": "GET /health 503 Service Unavailable",
    "a code block": "```\nError: Invalid API key\n```",
    "a diff": "@@ -1 +1 @@\n+raise Error('rate limit exceeded')",
    "prose": "The service returns 503 Service Unavailable when the pool is drained.",
    "prose before a kill": "The log is full of ECONNREFUSED errors from redis.\nKilled",
    "an error that work followed": "API Error: 529 Overloaded\nI'll carry on with the parser.",
    "an error that a crash followed": "API Error: 529 Overloaded\nRangeError: Invalid array length",
    "a removed line": "@@ -1,2 +1 @@\n keep\n-Quota exceeded",
    "a table": "| 401 | Not logged in |\n| 503 | Service Unavailable |",
    "a compiler's error": "src/a.ts(3,1): error TS2304: Cannot find name 'RateLimitError'.",
    "a key that a bug quotes": "KeyError: 'insufficient_quota'",
    "a tool call that a fault quotes": 'Error: bad tool arguments: {"pattern": "ECONNREFUSED"',
    "a path": "Error: could not apply the edit to src/network/proxy.ts",
    "telemetry": "Error sending telemetry: getaddrinfo ENOTFOUND stats.example",
}
ERRORS = {
    "above a wrapper": ("Error: 429 Too Many Requests\nError: retried 5 times", Cause.RATE_LIMITED),
    "spelled out above": ("Error: daily limit reached\nError: status 429", Cause.QUOTA),
    "above advice": ("TypeError: fetch failed\nPlease run /login", Cause.NETWORK),
    "under a retry": ("Reconnecting... 3/5\n  └ Stream disconnected: Too Many Requests", Cause.RATE_LIMITED),
    "straight after prose": (
        "I'll start with the tests and then see what to change\nPrompt is too long",
        Cause.CONTEXT_OVERFLOW,
    ),
    "above a command to run": ("Not logged in\nTo sign in, run:\n  $ agent login", Cause.NOT_SIGNED_IN),
    "under a tool's heading": ("● Read(a.py)\n  ⎿  Read 9 lines\n  ⎿  API Error: 529", Cause.SERVER_ERROR),
    "with its window below": (
        "Error: You exceeded your current quota.\nDetails: quotaId:TokensPerMinute",
        Cause.RATE_LIMITED,
    ),
    "in a box": ("╭──────╮\n│ Invalid API key │\n╰──────╯", Cause.NOT_SIGNED_IN),
    "in PowerShell": (
        "The term 'claude' is not recognized as a cmdlet.\nAt line:1 char:1\n+ claude\n+ ~~~~~~\n"
        "    + CategoryInfo : ObjectNotFound",
        Cause.NOT_INSTALLED,
    ),
    "with a web page": ("Error: 502 <html>\n<script>\nconst a = 1\n</script>\n</html>", Cause.SERVER_ERROR),
}


@pytest.mark.parametrize("name", WORK)
def test_the_agents_work_names_no_cause(name):
    assert diagnosis_of(WORK[name]).cause is Cause.UNKNOWN


@pytest.mark.parametrize(
    "answer",
    [
        "Uploads over the limit get 413 Payload Too Large.",
        "The disk was overloaded, so the job ran late.",
        "Error handling for ECONNREFUSED is done.",
    ],
)
def test_an_answer_that_speaks_of_an_error_is_a_success(answer):
    assert diagnosis_of(answer, exit_code=0).cause is Cause.UNKNOWN


def test_a_tools_output_that_is_logged_again_names_no_cause():
    output = "The build failed\nError: connect ECONNREFUSED 127.0.0.1:6379"
    result = {"type": "tool_result", "tool_id": "1", "status": "error", "error": {"message": output}}
    assert diagnosis_of(f"{lines(result)}\nError executing tool shell: {output}").cause is Cause.UNKNOWN


@pytest.mark.parametrize("name", ERRORS)
def test_the_programs_error_is_found(name):
    output, cause = ERRORS[name]
    assert diagnosis_of(output).cause is cause


@pytest.mark.parametrize("filler", ["a", " ", "\\", "/a", "error ", '{"type":'])
def test_an_error_is_found_after_a_huge_line(filler):
    found = diagnosis_of(filler * 200_000 + "\n\nAPI Error: 529 Overloaded\n")
    assert (found.cause, found.evidence) == (Cause.SERVER_ERROR, "API Error: 529 Overloaded")
