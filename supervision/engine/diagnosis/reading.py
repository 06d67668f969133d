"""Finding the program's own messages in plain text, among the agent's work and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from supervision.engine.diagnosis.messages import STAMP, Message
from supervision.engine.streams.plain import RETRY
from supervision.engine.streams.record import MAX_REPORT_CHARS, clip

MAX_MESSAGES = 40
# An agent's failure is at the end of its output. Reading only that bounds the time, however long the lines.
MAX_READ_CHARS = 100_000
_WRAPPED_WIDTH = 60  # a line with room for the next word within this was not broken by a terminal

_OPENER = re.compile(rf"{STAMP}|[●•⏺✦]|warn(?:ing)?\b|attempt \d|reconnecting|thread '", re.IGNORECASE)
_CONTINUATION = re.compile(
    r"[\s\]})\"*|]|(?:Please|Caused by|Suggested|Check|Try|To|See|Visit|Run|Retry-After)\b"
)
_LOWER_CASE_WORD = re.compile(r"[a-z]+ ")
_FRESH_START = re.compile(r"[^a-z\s]|\w+: | *⎿")
_BORDER = re.compile(r"^[ \t]*[│┃║] ?|[│┃║][ \t]*$|^[ \t]*[╭╰┌╔╚][─═].*$", re.MULTILINE)
# PowerShell underlines the failed command on lines that look like a diff's.
_POWERSHELL_ECHO = re.compile(r"^\+ .*\n\+ +~.*$|^ +\+(?= (?:CategoryInfo|FullyQualified))", re.MULTILINE)
_ERROR_PAGE = re.compile(r"(\b[45]\d\d\b[^\n<]{0,40})<(?:!DOCTYPE|html).{0,20000}?</html>", re.DOTALL)
_CARRIES_ON = re.compile(
    r"falling back to|approaching|\b\d\d% of your|skipping|proceeding|continuing", re.IGNORECASE
)

# A line of the agent's work: a test's result, a command and its output, a diff, source code.
_WORK = re.compile(
    r"\s*(?:[✓✔√] |(?:PASS(?:ED)?|FAIL(?:ED)?|ERROR) +[\w/-]+(?:\.\w+)+(?:::| -|$| \()"
    r"|(?:Passed|Failed) \w+ \[|\((?:pass|fail)\) |.{0,200}expected: ?<.{0,200}but was|(?:not )?ok +\S"
    r"|--- (?:PASS|FAIL|SKIP)|=== RUN|test \S+ \.\.\. |\S+::\S+ (?:PASSED|FAILED)|\S+ \(\S+\) \.\.\. "
    r"|E {3,}\S"
    r"|(?:=+ |Tests?:? +)?\d+ (?:passed|failed|passing|failing)\b|[✕×✗] .*\(?\d+ ?ms\)?$"
    r"|● .* › |\d{1,3}\) [a-z]|raise \w|throw new |diff --git |\+\+\+ |\|.*\|.*\|$"
    r"|(?:[\d.:]+ - .{0,60}\")?(?:GET|POST|PUT|PATCH|DELETE) /\S* (?:HTTP\S+ )?\d{3}\b"
    r"|\+(?:\s|\w)|\S+\(\d+,\d+\): |[\w./-]+\.(?!sh:)[a-z]{1,4}:\d+:(?!\d+$)"
    r"|(?:def|class|assert|import|const|let|func|fn|return|if|elif|except) .*[(=:]|(?:#+|//) "
    r"|[0-9a-f]{7,10} [A-Z]"
    r"|[A-Za-z_][\w.]* = \S|\"(?:response|content|output)\": )"
    r"|.*\"(?:tool_result|tool_use_id|aggregated_output|toolCallId|callID)\""
)
# A tool's heading. The indented lines under it are its output.
_TOOL_HEADING = re.compile(
    r"[●•⏺✓✗✔|→←✱] +(?:Read|Edit|Write|Create|Update|Bash|Grep|Glob|Search|List|Ran|Run|Explored|Edited"
    r"|Shell|(?:Web)?Fetch|View|Task)\b"
)
_COMMAND = re.compile(r"\s+[$❯] \S")
_OWN_ERROR = re.compile(r"\s*⎿\s+API Error")
_HUNK_LINE = re.compile(r"[-+ \\]")
# What follows one of these, up to a blank line, is a tool's output even where it isn't indented.
_OUTPUT_HEADING = re.compile(
    r"\W{0,2}(?:Tool (?:result|output)|Contents? of \S+:|Observation:|Command output)"
    r"|\| +(?:Bash|Shell) |[$>] \./(?!.*(?:claude|codex|gemini|copilot|opencode))"
    r"|[$>] (?:cat|tail|head|grep|rg|curl|git|gh|ls|ssh|psql|pytest|make|cargo|go|mvn|dotnet|python3?"
    r"|(?:npm|pnpm|yarn) (?:run|test))\b",
    re.IGNORECASE,
)
# Codex without --json heads each part with a word: the prompt, a command and its output, the model's words.
_SECTION = re.compile(
    rf"{STAMP}?(?:user|User instructions:|codex|thinking|exec|file update:?)$"
    rf"|.* (?:succeeded|exited -?\d+) in [\d.]+m?s:$"
)
_SECTION_END = re.compile(
    rf"{STAMP}?(?:ERROR:? |Reconnecting|stream (?:error|disconnected)|tokens used|thread '|■)"
)


@dataclass(frozen=True)
class ParsedOutput:
    messages: tuple[Message, ...]  # those that no work has followed
    has_work: bool


@lru_cache(maxsize=64)  # a running agent's output is read again and again, mostly unchanged
def read_messages(text: str) -> ParsedOutput:
    messages: list[Message] = []
    has_work = False
    for paragraph in _paragraphs(_undecorated(_end(text)).split("\n")):
        message = Message(clip(paragraph, MAX_REPORT_CHARS))
        if not paragraph or message.is_prose:
            # A sentence of advice under an error is not the model carrying on.
            if not paragraph or not messages or _is_narration(paragraph):
                messages, has_work = [], True
        elif message.flat and not (message.is_aside or _CARRIES_ON.search(message.flat, 0, 160)):
            messages.append(message)
    return ParsedOutput(tuple(messages[-MAX_MESSAGES:]), has_work)


def _end(text: str) -> str:
    return text if len(text) <= MAX_READ_CHARS else text[-MAX_READ_CHARS:].partition("\n")[2]


def _undecorated(text: str) -> str:
    text = _POWERSHELL_ECHO.sub(" ", _BORDER.sub("", text))
    return _ERROR_PAGE.sub(r"\1", text) if "</html>" in text else text


def _is_narration(paragraph: str) -> bool:
    return re.match(r"\W{0,4}(?:I\b|Let me|Done|Now\b|[A-Z][a-z]+ed (?:the|a|an)\b)", paragraph) is not None


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """Each message with its wrapped and indented lines; an empty string for each line of work."""
    held: list[str] = []
    for line, is_work in _mark_work(lines):
        if held and (is_work or not _continues(held[-1], line) or _interrupts(held, line)):
            yield "\n".join(held)
            held = []
        if is_work:
            yield ""
        elif line.strip():
            held.append(line)
    if held:
        yield "\n".join(held)


def _interrupts(held: list[str], line: str) -> bool:
    """Whether an error breaks in on the model's words. After a colon, the model is quoting one."""
    starts_afresh = _FRESH_START.match(line) is not None or Message(line.lstrip()).is_labelled
    return starts_afresh and not held[-1].endswith(":") and Message(held[0]).is_prose


def _continues(previous: str, line: str) -> bool:
    if not line.strip() or (_OPENER.match(line) and not previous.endswith(":")):
        return False
    if _CONTINUATION.match(line) or previous.endswith((":", ",", "{", "[")):
        return True
    if Message(line).is_labelled or previous.startswith(("WARN", "Warn", "warn")):
        return False
    if previous[-1].isalpha() and _LOWER_CASE_WORD.match(line):
        return True
    next_word = line.partition(" ")[0]
    return len(previous) + len(next_word) >= _WRAPPED_WIDTH and (
        (not previous.endswith((".", "!", ")")) and not line[0].isupper()) or previous[-1].islower()
    )


def _mark_work(lines: list[str]) -> Iterator[tuple[str, bool]]:
    in_fence = in_section = in_output = in_hunk = under_tool = False
    for previous, line in pairwise(["", *lines]):
        is_fence = line.lstrip().startswith("```")
        in_fence ^= is_fence
        in_section = bool(_SECTION.match(line)) or (in_section and not _SECTION_END.match(line))
        in_output = bool(_OUTPUT_HEADING.match(line)) or (in_output and bool(line.strip()))
        in_hunk = line.startswith("@@ -") or (in_hunk and bool(_HUNK_LINE.match(line)))
        is_work = in_hunk or bool(_WORK.match(line) or _TOOL_HEADING.match(line))
        # After a colon, a command is an error's advice.
        is_work |= bool(_COMMAND.match(line)) and not previous.endswith(":")
        # A branch holds a tool's result, or the reason for a retry.
        is_work |= line.lstrip().startswith(("└ ", "↪ ")) and not RETRY.search(previous)
        # Claude Code prints its own errors under the last tool's heading.
        under_tool = is_work or (under_tool and line[:1].isspace() and not _OWN_ERROR.match(line))
        yield line, is_fence or in_fence or in_section or in_output or under_tool
