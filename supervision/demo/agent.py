"""The demo's agent is the real local tool loop, talking to a scripted model on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from supervision.agents.local import serve
from supervision.demo.script import ScriptedReply, replies_to

_THINKING_SECONDS = 1.5  # slow enough to watch


class _ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        replies = replies_to(messages[0]["content"])
        turn = sum(message["role"] == "assistant" for message in messages)
        time.sleep(_THINKING_SECONDS)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        chunk = _chunk(replies[min(turn, len(replies) - 1)], turn)
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        """Standard error is the agent's, and would show on the run's page."""


def _chunk(reply: ScriptedReply, turn: int) -> dict[str, Any]:
    delta: dict[str, Any] = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": f"call-{turn}", "type": "function", "function": function}]
    return {
        "choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls" if reply.tool else "stop"}]
    }


if __name__ == "__main__":
    model = ThreadingHTTPServer(("127.0.0.1", 0), _ScriptedModel)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    serve(base_url=f"http://127.0.0.1:{model.server_port}/v1", model="scripted")
