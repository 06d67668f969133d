"""The agent's end of ACP, on standard input and output.

This agent does one thing at a time, so it needs little of the protocol. The SDK would add more
than a second and 20 MB to every attempt, all spent building its schema.
"""

import itertools
import json
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

SESSION_ID = "local"
# ACP gives tokens only with a finished turn, too late for a budget. This method gives each reply's.
TOKENS_METHOD = "_zqk/tokens"


class Peer:
    def __init__(self) -> None:
        self._request_ids = itertools.count()

    def messages(self) -> Iterator[Json]:
        return (json.loads(line) for line in sys.stdin.buffer if line.strip())

    def send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def update(self, kind: str, /, **fields: Any) -> None:
        update = {"sessionUpdate": kind, **fields}
        self.send(method="session/update", params={"sessionId": SESSION_ID, "update": update})

    def say(self, text: str, is_thought: bool) -> None:
        kind = "agent_thought_chunk" if is_thought else "agent_message_chunk"
        self.update(kind, content={"type": "text", "text": text})

    def is_permitted(self, tool_call: Json) -> bool:
        request_id = next(self._request_ids)
        options = [{"optionId": kind, "kind": kind, "name": kind} for kind in ("allow_once", "reject_once")]
        params = {"sessionId": SESSION_ID, "toolCall": tool_call, "options": options}
        self.send(id=request_id, method="session/request_permission", params=params)
        for message in self.messages():
            if message.get("id") == request_id and "method" not in message:
                return message.get("result", {}).get("outcome", {}).get("optionId") == "allow_once"
        raise SystemExit  # the client has gone
