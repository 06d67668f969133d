"""A line of an agent's output as each protocol carries it, and a scripted agent that floods with them."""

import json
import sys

from tests.support.streams import acp_says, claude_result

KEY = "sk-ant-api03-" + "aB3x" * 12
MARK = "of the build"

# It answers ACP's three requests, and copies the file to its output before the last answer.
_ACP_AGENT = """
import json, subprocess, sys
for result in ({"protocolVersion": 1}, {"sessionId": "s1"}, {"stopReason": "end_turn"}):
    request = json.loads(sys.stdin.readline())
    if "stopReason" in result:
        subprocess.run(["/bin/cat", sys.argv[1]])
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def _message(text, **more):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}], **more}}


def _priced_reply(text):
    usage = {"input_tokens": 12, "cache_read_input_tokens": 9000, "output_tokens": 40}
    return _message(text, id="msg_NUMBER", model="claude-sonnet-4-6", usage=usage)


def _tool_result(text):
    result = {"type": "tool_result", "tool_use_id": "call_NUMBER", "content": text}
    return {"type": "user", "message": {"content": [result]}}


FORMATS = {
    "plain": lambda text: text,
    "json": lambda text: json.dumps(_message(text)),
    "acp": lambda text: json.dumps(acp_says(text + "\n")),
    "priced-replies": lambda text: json.dumps(_priced_reply(text)),
    "tool-results": lambda text: json.dumps(_tool_result(text)),
}


def flooding_agent(path, name, count):
    """Writes that many lines to the file, a key on every thousandth. Returns a table of agents.toml."""
    ordinary, secret = (
        FORMATS[name](f"line NUMBER {MARK}: {words}") + "\n"
        for words in ("compiled src/parts/module.py with no warnings", f"token {KEY}")
    )
    with path.open("w") as file:
        file.writelines(
            (ordinary if number % 1000 else secret).replace("NUMBER", f"{number:09}")
            for number in range(count)
        )
        if name not in ("plain", "acp"):
            file.write(json.dumps(claude_result("")) + "\n")
    if name == "acp":
        return {"command": [sys.executable, "-IS", "-c", _ACP_AGENT, str(path)], "protocol": "acp"}
    return {"command": ["/bin/cat", str(path)], "protocol": "text"}
