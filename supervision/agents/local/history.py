"""The local agent's conversation, kept within the model's context.

Ollama reports no error when a request is too long. It drops the oldest messages, except the system
message, and then cuts what is left. So the task goes in the system message, and once the size of the
context is known, the agent itself chooses what to leave out.
"""

import json

from supervision.agents.local.peer import Json

INSTRUCTIONS = (
    "You are a coding agent working in a git repository. Do the task below with the tools. Paths are "
    "relative to the repository's root. Read a file before you edit it. Don't commit. When the task is "
    "done, reply with a short summary and no tool call."
)
_START = "Do the task in the system message."
_PADDING = "\n(end of the message)"
_CUT = "\n(cut to fit the context; ask for a smaller part, with start_line or a command)"

_USABLE_SHARE = 0.75  # The rest of the context is left for the reply.
_SMALLEST_CONTEXT = 2048
_SMALLEST_RESULT_CHARS = 400
_MOST_CHARS_PER_TOKEN = 5
_LEAST_TELLING_TOKENS = 300  # A smaller addition can't be estimated well enough to be missed.


class ChatHistory:
    def __init__(self, task: str, tools: list[Json]) -> None:
        self.context_size: int | None = None
        self._opening: list[Json] = [{"role": "user", "content": task}]
        if tools:
            system = {"role": "system", "content": f"{INSTRUCTIONS}\n\n{task}"}
            self._opening = [system, {"role": "user", "content": _START}]
        self._tools = tools
        self._rounds: list[list[Json]] = []  # Each is a reply with the results of its calls.
        self._tokens_per_char = 0.0
        self._last_tokens = 0
        self._last_chars = 0

    @property
    def messages(self) -> list[Json]:
        return [*self._opening, *(message for messages in self._rounds for message in messages)]

    def add_round(self, messages: list[Json]) -> None:
        self._rounds.append(messages)

    def measure(self, prompt_tokens: int) -> None:
        """Learn from the size that the server gives for `messages`, which shows if it left some out."""
        chars = self._chars()
        if not self._tokens_per_char:
            self._tokens_per_char = prompt_tokens / chars
        if self.context_size is None and self._was_cut(prompt_tokens, chars):
            self.context_size = max(prompt_tokens, self._last_tokens, _SMALLEST_CONTEXT)
        self._last_tokens = prompt_tokens
        self._last_chars = chars

    def pad_if_in_doubt(self) -> bool:
        """Return whether to ask again, with a few more words, to see if the server's count still grows.

        A request that was cut has a power of two of tokens, or one fewer. Another may have that by chance.
        """
        tokens = self._last_tokens
        is_round = tokens >= _SMALLEST_CONTEXT - 1 and 1 in (tokens.bit_count(), (tokens + 1).bit_count())
        if self.context_size is not None or not is_round:
            return False
        self.messages[-1]["content"] += _PADDING
        return True

    def fit(self) -> bool:
        """Leave out the oldest rounds, then the ends of the latest results. Return whether it had to."""
        chars = self._chars()
        while self._excess_chars() > 0 and len(self._rounds) > 1:
            del self._rounds[0]
        results = self._rounds[-1][1:] if self._rounds else []
        for result in sorted(results, key=lambda each: len(each["content"]), reverse=True):
            while self._excess_chars() > 0 and len(result["content"]) > _SMALLEST_RESULT_CHARS:
                keep = max(len(result["content"]) - self._excess_chars(), _SMALLEST_RESULT_CHARS)
                result["content"] = result["content"][: keep - len(_CUT)] + _CUT
        return self._chars() < chars

    @property
    def is_too_long(self) -> bool:
        """Whether it leaves no room for a reply."""
        return self.context_size is not None and self._chars() * self._rate() > 0.95 * self.context_size

    def _was_cut(self, prompt_tokens: int, chars: int) -> bool:
        expected_growth = (chars - self._last_chars) * self._tokens_per_char
        growth = prompt_tokens - self._last_tokens
        if growth < 0 or (expected_growth > _LEAST_TELLING_TOKENS and 0 < growth < 0.4 * expected_growth):
            return True
        return growth == 0 and chars > self._last_chars and prompt_tokens >= _SMALLEST_CONTEXT - 1

    def _excess_chars(self) -> int:
        if self.context_size is None:
            return 0
        return self._chars() - int(self.context_size * _USABLE_SHARE / self._rate())

    def _rate(self) -> float:
        """Return the tokens per character. A first request that was cut gives too low a measure."""
        return max(self._tokens_per_char, 1 / _MOST_CHARS_PER_TOKEN)

    def _chars(self) -> int:
        return len(json.dumps([self.messages, self._tools], ensure_ascii=False))
