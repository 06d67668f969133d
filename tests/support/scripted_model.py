"""A model server on loopback that says what a test tells it to, in four providers' wire formats.

    with ScriptedModel(Call("write", {"path": "a.txt", "content": "hi"}), Say("Done.")) as model:
        ...  # point an agent at model.url (OpenAI-style clients: model.url + "/v1")
        model.requests[0].text

Steps are used in order and the last one repeats. A step may be a function of the request.
"""

import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str  # text goes out as it is, so it can be broken JSON

    @property
    def spelled(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass(frozen=True)
class Raw:
    """An HTTP answer exactly as given: a failure, or a stream that stops short."""

    status: int
    body: dict | str
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Everything that the model was sent, to search in."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def offers_tools(self):
        return bool(self.body.get("tools"))

    @property
    def holds_a_tool_result(self):
        marks = ('"role": "tool"', '"functionResponse"', '"function_call_output"', '"tool_result"')
        return any(mark in self.text for mark in marks)


def call_then_say(call, text="Done."):
    """A step for real agents, which also make side requests (for a title, say) that offer no tools."""
    return lambda request: call if request.offers_tools and not request.holds_a_tool_result else Say(text)


def closed_url():
    """An address on loopback where nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return f"http://127.0.0.1:{unused.getsockname()[1]}"


def _pieces(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _chat_completions(step, number):
    if isinstance(step, Say):
        deltas = [{"role": "assistant", "content": piece} for piece in _pieces(step.text)]
    else:
        first, rest = _pieces(step.spelled)
        opening = {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": step.name, "arguments": first},
        }
        deltas = [
            {"role": "assistant", "tool_calls": [{"index": 0, **opening}]},
            {"tool_calls": [{"index": 0, "function": {"arguments": rest}}]},
        ]
    head = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    finish = "stop" if isinstance(step, Say) else "tool_calls"
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
    yield {**head, "choices": [], "usage": usage}
    yield "[DONE]"


def _responses(step, number):
    if isinstance(step, Say):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{number}",
            "name": step.name,
            "arguments": step.spelled,
        }
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def _gemini(step, number):
    is_text = isinstance(step, Say)
    part = {"text": step.text} if is_text else {"functionCall": {"name": step.name, "args": step.arguments}}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _anthropic(step, number):
    if isinstance(step, Say):
        block, delta, stop = (
            {"type": "text", "text": ""},
            {"type": "text_delta", "text": step.text},
            "end_turn",
        )
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": step.spelled}, "tool_use"
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    yield {
        "type": "message_start",
        "message": {**message, "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0}},
    }
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


_FORMATS = {
    "/chat/completions": _chat_completions,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/messages": _anthropic,
}


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answer(Request(self.path, dict(self.headers), body))
        is_stream = isinstance(answer.body, str)
        content = (answer.body if is_stream else json.dumps(answer.body)).encode()
        headers = {"Content-Type": "text/event-stream" if is_stream else "application/json", **answer.headers}
        self.send_response(answer.status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, *steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = steps
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        route = request.path.partition("?")[0]
        events = next((events for ending, events in _FORMATS.items() if route.endswith(ending)), None)
        if events is None:
            return Raw(404, {"error": {"message": f"No such route: {route}"}})
        self.requests.append(request)
        number = len(self.requests)
        step = self.steps[min(number, len(self.steps)) - 1]
        step = step(request) if callable(step) else step
        return step if isinstance(step, Raw) else Raw(200, "".join(map(_event, events(step, number))))
