"""Streamed chat completions from any OpenAI-compatible server."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx

from supervision.agents.endpoint import Endpoint
from supervision.engine.hosts import LOOPBACK_HOSTS
from supervision.engine.text import one_line
from supervision.engine.transcript import Usage

Message = dict[str, Any]
OnText = Callable[[str, bool], None]  # a piece of the reply, and whether it is a thought

CHECK_SECONDS = 3
CONNECT_SECONDS = 10
READ_SECONDS = 1800  # a model on a CPU can take many minutes to read a long prompt
MAX_ERROR_CHARS = 1000


class ChatError(Exception):
    """The server gave no whole reply. The message keeps its status and words, for diagnosis."""


class ReplyCutOff(ChatError):
    """The server took the request, so it may bill it, and did not finish its reply."""


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""  # JSON, if the model got it right


@dataclass
class Reply:
    text: str = ""
    calls: dict[int, ToolCall] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    finish_reason: str | None = None


def complete(endpoint: Endpoint, messages: Sequence[Message]) -> tuple[str, Usage]:
    """One answer, with no tools. Raises ChatError."""
    with connect(endpoint) as client:
        reply = ask(client, endpoint.model, messages)
    return reply.text, reply.usage


def check(endpoint: Endpoint, environment: Mapping[str, str]) -> None:
    """Raises ChatError unless the server is up and takes the key. It costs no tokens."""
    with connect(endpoint, environment) as client:
        try:
            with client.stream("GET", "models", timeout=CHECK_SECONDS) as response:
                if response.status_code in (401, 403, 502, 503):
                    raise ChatError(_refusal(_server(client), response))
        except httpx.RequestError as error:
            raise ChatError(f"{_server(client)} can't be reached: {error}") from error


def loaded_context_size(client: httpx.Client, model: str | None) -> int | None:
    """Return the context that Ollama has loaded the model with. Other servers have no such route."""
    try:
        loaded = client.get(client.base_url.join("../api/ps"), timeout=CHECK_SECONDS).json()["models"]
        return next(
            int(each["context_length"]) for each in loaded if each["name"] in (model, f"{model}:latest")
        )
    except (httpx.RequestError, ValueError, TypeError, LookupError, StopIteration):
        return None


def connect(endpoint: Endpoint, environment: Mapping[str, str] = os.environ) -> httpx.Client:
    address = urlsplit(endpoint.base_url)
    return httpx.Client(
        base_url=endpoint.base_url,
        headers=_authorization(endpoint, environment),
        timeout=httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS),
        # Loading the certificates is slow, and plain HTTP on loopback never needs them.
        verify=address.scheme == "https" or address.hostname not in LOOPBACK_HOSTS,
        trust_env=address.hostname not in LOOPBACK_HOSTS,  # a proxy can't reach this machine's own ports
    )


def ask(
    client: httpx.Client,
    model: str | None,
    messages: Sequence[Message],
    tools: Sequence[Message] = (),
    on_text: OnText = lambda text, is_thought: None,
) -> Reply:
    body = {"messages": messages, "stream": True, "stream_options": {"include_usage": True}}
    body |= {key: value for key, value in {"model": model, "tools": tools}.items() if value}
    server = _server(client)
    try:
        # json.dumps, unlike httpx, escapes the half characters that a model can send and get back.
        with client.stream(
            "POST", "chat/completions", content=json.dumps(body), headers={"Content-Type": "application/json"}
        ) as response:
            if not response.is_success:
                raise ChatError(_refusal(server, response))
            return _gather(_chunks(response), on_text)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise ChatError(f"Connection error: {server} can't be reached: {error}") from error
    except (httpx.RequestError, EOFError) as error:
        raise ReplyCutOff(f"Server error: {server} stopped before the end of its reply.") from error
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise ChatError(f"{server} did not answer as an OpenAI-compatible one. Check base_url.") from error


def _server(client: httpx.Client) -> str:
    return f"The model server at {client.base_url.netloc.decode()}"


def _authorization(endpoint: Endpoint, environment: Mapping[str, str]) -> dict[str, str]:
    if not endpoint.api_key_env:
        return {}
    key = environment.get(endpoint.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ChatError(f"Missing API key: set {endpoint.api_key_env}, which api_key_env names, to the key.")
    return {"Authorization": f"Bearer {key}"}


def _refusal(server: str, response: httpx.Response) -> str:
    words = one_line(next(response.iter_text(MAX_ERROR_CHARS * 8), ""), MAX_ERROR_CHARS)
    wait = response.headers.get("Retry-After", "")
    stated = f" Retry after {wait} seconds." if wait.isdigit() else ""
    return f"{server} answered HTTP {response.status_code} {response.reason_phrase}: {words}{stated}"


def _chunks(response: httpx.Response) -> Iterator[Message]:
    if "json" in response.headers.get("Content-Type", ""):  # a server that doesn't stream
        yield json.loads(response.read())
        return
    if "html" in response.headers.get("Content-Type", ""):
        raise ValueError("a web page")
    for line in _lines(response.iter_text()):
        name, _, value = line.partition(":")
        if value.strip() == "[DONE]":
            yield {"choices": [{"finish_reason": "done"}]}
        elif name in ("data", "error") and value.strip():
            yield json.loads(value) if name == "data" else {"error": value}


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    """httpx's own iter_lines also splits at U+2028, which JSON may hold unescaped."""
    unfinished = ""
    for piece in pieces:
        *lines, unfinished = (unfinished + piece).split("\n")
        yield from lines


def _gather(chunks: Iterable[Message], on_text: OnText) -> Reply:
    reply = Reply()
    for chunk in chunks:
        if error := chunk.get("error"):
            raise ChatError(f"API Error: {one_line(json.dumps(error), MAX_ERROR_CHARS)}")
        if used := chunk.get("usage"):
            reply.usage = Usage(used.get("prompt_tokens"), used.get("completion_tokens"))
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if thought := delta.get("reasoning_content") or delta.get("reasoning"):
                on_text(thought, True)
            if text := delta.get("content"):
                reply.text += text
                on_text(text, False)
            for position, piece in enumerate(delta.get("tool_calls") or []):
                _add_to_call(reply.calls.setdefault(piece.get("index", position), ToolCall()), piece)
            reply.finish_reason = reply.finish_reason or choice.get("finish_reason")
    if reply.finish_reason is None:
        raise EOFError
    return reply


def _add_to_call(call: ToolCall, piece: Message) -> None:
    function = piece.get("function") or {}
    arguments = function.get("arguments") or ""
    call.id = call.id or piece.get("id") or ""
    call.name = call.name or function.get("name") or ""
    call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
