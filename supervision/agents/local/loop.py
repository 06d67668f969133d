"""Ask the model, run the tools that it calls, and ask again until it calls none."""

import itertools
import json
from pathlib import Path

import httpx

from supervision.agents import chat
from supervision.agents.endpoint import Endpoint
from supervision.agents.local.history import ChatHistory
from supervision.agents.local.peer import TOKENS_METHOD, Json, Peer
from supervision.agents.local.tools import TOOLS, ToolError, parse_call
from supervision.engine.text import one_line
from supervision.engine.transcript import Usage

MAX_MALFORMED_IN_A_ROW = 5
_LARGER_CONTEXT = "Give the server a larger one; for Ollama, set OLLAMA_CONTEXT_LENGTH to 32768 or more."


class Conversation:
    def __init__(self, peer: Peer, endpoint: Endpoint, worktree: Path, with_tools: bool) -> None:
        self._peer = peer
        self._endpoint = endpoint
        self._worktree = worktree
        self._tools = [tool.schema() for tool in TOOLS.values()] if with_tools else []
        self._has_warned = False
        self._call_numbers = itertools.count(1)
        self._malformed = 0
        self._usage = Usage()

    def work(self, prompt: str, max_turns: int) -> Json:
        """The result of ACP's session/prompt. Raises ChatError."""
        history = ChatHistory(prompt, self._tools)
        with chat.connect(self._endpoint) as client:
            for turn in range(max_turns):
                reply = self._ask(client, history, is_first=turn == 0)
                if self._fit(history) or history.pad_if_in_doubt():
                    continue  # The reply to a request that the server has cut is not to be trusted.
                if reply.finish_reason == "length" and not _has_whole_calls(reply):
                    return self._result("max_tokens")
                if not (reply.calls and self._tools):
                    return self._result("end_turn")
                history.add_round(self._answer_calls(reply))
                self._fit(history)
        return self._result("max_turn_requests")

    def _ask(self, client: httpx.Client, history: ChatHistory, *, is_first: bool) -> chat.Reply:
        reply = chat.ask(client, self._endpoint.model, history.messages, self._tools, self._peer.say)
        self._count(reply.usage)
        if is_first:  # Ollama loads the model for the first request, and only then tells its context.
            history.context_size = chat.loaded_context_size(client, self._endpoint.model)
        if isinstance(reply.usage.input_tokens, int):
            history.measure(reply.usage.input_tokens)
            if history.context_size:
                self._peer.update("usage_update", used=reply.usage.tokens, size=history.context_size)
        return reply

    def _fit(self, history: ChatHistory) -> bool:
        """Return whether something had to be left out. Raise ChatError if the rest is still too long."""
        has_shrunk = history.fit()
        size = f"about {history.context_size or 0:,} tokens"
        if history.is_too_long:
            raise chat.ChatError(f"The task exceeds the model's context window of {size}. {_LARGER_CONTEXT}")
        if has_shrunk and not self._has_warned:
            self._has_warned = True
            warning = f"The model's context of {size} is full, so older messages and long results are cut."
            self._peer.say(f"Info: {warning} {_LARGER_CONTEXT}", False)
        return has_shrunk

    def _count(self, usage: Usage) -> None:
        self._usage += usage
        counts = {"input": usage.input_tokens, "output": usage.output_tokens}
        self._peer.send(method=TOKENS_METHOD, params=counts)

    def _answer_calls(self, reply: chat.Reply) -> list[Json]:
        """Return the reply's message, followed by the results of its calls."""
        asked: list[Json] = []
        messages: list[Json] = [{"role": "assistant", "content": reply.text, "tool_calls": asked}]
        for call in reply.calls.values():
            # Some servers give no ids, and some give the same one every time.
            own_id = f"call{next(self._call_numbers):05}"
            arguments, outcome = self._perform(call, own_id)
            # Only arguments that parsed go back: a server refuses a history that holds broken JSON.
            function = {"name": call.name or "unnamed", "arguments": json.dumps(arguments)}
            asked.append({"id": call.id or own_id, "type": "function", "function": function})
            messages.append({"role": "tool", "tool_call_id": call.id or own_id, "content": outcome})
        if self._malformed >= MAX_MALFORMED_IN_A_ROW:
            raise chat.ChatError(
                f"The model made {self._malformed} malformed tool calls in a row. Use a larger model."
            )
        return messages

    def _perform(self, call: chat.ToolCall, call_id: str) -> tuple[Json, str]:
        """The call's arguments, and what to tell the model."""
        try:
            tool, arguments = parse_call(call.name, call.arguments)
        except ToolError as error:
            self._malformed += 1
            self._peer.update("tool_call", toolCallId=call_id, title=f"Malformed call: {one_line(call.name)}")
            return {}, self._finish(call_id, "failed", f"Error: {error}")
        self._malformed = 0
        shown = {
            "toolCallId": call_id,
            "title": tool.title(arguments),
            "kind": tool.kind,
            "rawInput": arguments,
        }
        self._peer.update("tool_call", **shown)
        try:
            if tool.needs_permission and not self._peer.is_permitted(shown):
                raise ToolError("Permission to run this was refused. Go on without it.")
            return arguments, self._finish(call_id, "completed", tool.use(self._worktree, arguments))
        except ToolError as error:
            return arguments, self._finish(call_id, "failed", f"Error: {error}")

    def _finish(self, call_id: str, status: str, outcome: str) -> str:
        content = [{"type": "content", "content": {"type": "text", "text": outcome}}]
        self._peer.update("tool_call_update", toolCallId=call_id, status=status, content=content)
        return outcome

    def _result(self, stop_reason: str) -> Json:
        used = self._usage
        if used.tokens is None:
            return {"stopReason": stop_reason}
        counts = {"inputTokens": used.input_tokens or 0, "outputTokens": used.output_tokens or 0}
        return {"stopReason": stop_reason, "usage": {**counts, "totalTokens": used.tokens}}


def _has_whole_calls(reply: chat.Reply) -> bool:
    """A reply that reached its length limit in the middle of a call is cut, not malformed."""
    try:
        for call in reply.calls.values():
            parse_call(call.name, call.arguments)
    except ToolError:
        return False
    return bool(reply.calls)
