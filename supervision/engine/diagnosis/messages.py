"""Finding the program's own messages in plain text, among the agent's work and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from supervision.engine.streams.plain import RETRY
from supervision.engine.streams.record import MAX_REPORT_CHARS, clip

MAX_MESSAGES = 40
_WRAPPED_WIDTH = 60  # a line shorter than this was not broken by a terminal

_STAMP = r"(?:\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]?\s*)"
_LABEL = re.compile(
    rf"\W{{0,4}}{_STAMP}?\W{{0,3}}(?:(?:[\w.]+ ){{0,3}}[\w.]*(?:error|exception|fatal|failed)(?: ?[:(\]\[]| \d{{3}}\b)"
    r"|(?-i:ERROR|FATAL)\b|(?:failed|unable) to |error (?:when|while|running|during) )|\s*[■✕×✗✖⚠]|\s*\[?\{",
    re.IGNORECASE,
)
_OPENER = re.compile(rf"{_STAMP}|[●•⏺✦]|warn(?:ing)?\b|attempt \d|reconnecting|thread '", re.IGNORECASE)
_CONTINUATION = re.compile(
    r"[\s\]})\"*|]|(?:Please|Caused by|Suggested|Check|Try|To|See|Visit|Run|Retry-After)\b"
)
_BORDER = re.compile(r"^[ \t]*[│┃║] ?|[│┃║][ \t]*$|^[ \t]*[╭╰┌╔╚][─═].*$", re.MULTILINE)
_WRAPPER = re.compile(
    r"exited|exit (?:code|status)|retr(?:y|ie[sd])|attempts|disconnected|closed|(?:internal|unknown|unexpected"
    r"(?: critical)?) error|failed to (?:get|start|run|launch|initiali[sz]e)|(?:request|turn|execution) failed",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r'\s+at \S.*(?::\d+:\d|\.\w{1,4}:\d|<anonymous>|\(native|\(index )|\s+File ".*", line \d|\s*\d+ \| '
)

# A line of the agent's work: a test's result, a command and its output, a diff, source code.
_WORK = re.compile(
    r"\s*(?:[✓✔√] |(?:PASS(?:ED)?|FAIL(?:ED)?|ERROR) +\S+(?:\.\w+|::)|(?:Passed|Failed) \w+ \[|(?:not )?ok +\S"
    r"|--- (?:PASS|FAIL|SKIP)|=== RUN|test \S+ \.\.\. |\S+::\S+ (?:PASSED|FAILED)|\S+ \(\S+\) \.\.\. |E {3,}\S"
    r"|(?:=+ |Tests?:? +)?\d+ (?:passed|failed|passing|failing)\b|[✕×✗] .*\(?\d+ ?ms\)?$"
    r"|[└↪] |● .* › |(?:GET|POST|PUT|PATCH|DELETE) /\S* \d{3}\b|raise \w|throw new |diff --git |@@ -\d|\+\+\+ |\+(?:\s|\w)|[\w./-]+\.(?!sh:)[a-z]{1,4}:\d+:(?!\d+$)"
    r"|(?:def|class|assert|import|const|let|func|fn|return|if|elif|except) .*[(=:]|(?:#+|//) |[0-9a-f]{7,10} [A-Z]"
    r"|[A-Za-z_][\w.]* = \S|\"(?:response|content|output)\": )"
    r"|.*\"(?:tool_result|tool_use_id|aggregated_output|toolCallId|callID)\""
)
# A tool's heading. The indented lines under it are its output.
_TOOL_HEADING = re.compile(
    r"[●•⏺✓✗✔|→←✱] +(?:Read|Edit|Write|Create|Update|Bash|Grep|Glob|Search|List|Ran|Run|Explored|Edited|Shell)\b"
)
_COMMAND = re.compile(r"\s+[$❯] \S")
# What follows one of these, up to a blank line, is a tool's output even where it isn't indented.
_OUTPUT_HEADING = re.compile(
    r"\W{0,2}(?:Tool (?:result|output)|Contents? of \S+:|Observation:|Command output)"
    r"|[$>] (?:cat|tail|head|grep|rg|curl|git|pytest|make|cargo|go|python3?|(?:npm|pnpm|yarn) (?:run|test))\b",
    re.IGNORECASE,
)
# Codex without --json heads each part with a word: the prompt, a command and its output, the model's words.
_SECTION = re.compile(
    rf"{_STAMP}?(?:user|User instructions:|codex|thinking|exec|file update:?)$|.* (?:succeeded|exited -?\d+) in [\d.]+m?s:$"
)
_SECTION_END = re.compile(
    rf"{_STAMP}?(?:ERROR:? |Reconnecting|stream (?:error|disconnected)|tokens used|thread '|■)"
)

# The model telling of its work, as no error message does.
_PROSE = re.compile(
    r"\b(?:I|I'(?:ll|ve|m|d)|[Ll]et me|[Ll]et's)\b(?![/-])"
    r"|^\W{0,4}(?:Add|Fix|Implement|Updat|Creat|Handl|Refactor|Renam|Remov|Document|Review|Test|Cover|Chang|Mapp?|Mock"
    r"|Simulat|Reproduc|Investigat|Look|Edit|Finish|Complet|Verifi|Replac|Improv)(?:e?d|ing|e?s)?\b(?! your)"
    r"|^\W{0,4}(?:Wrote|Writing|Reading|Done|Summary|Next|Now|Note|TODO|Task|Step|Plan(?=:)|When(?! using)|If|Here|Both)\b"
    r"|\b(?:returns|throws|raises|responds|answers|catches|retries on|(?:is|are) (?:now|caught|logged|retried|handled)"
    r"|now (?!draws)\w+s\b|should(?! be)|instead of|tests?|test cases?|fixtures?|proposal|spec|README|handl(?:es|er|ing)"
    r"|middleware|callers?|the (?:new|old|code|app|client|function|page|form)|looks? (?:good|fine|right)|means)\b"
    r"|^\s*(?:[-*] \[[ x]\]|\d+\. |\*\*)"
)

# Trouble beside the turn: a tool, an MCP server, telemetry. The agent goes on without them.
_ASIDE = re.compile(
    r"\br?mcp(?:\b|_)|error executing tool|tools::router|telemetry|otel\b|opentelemetry|analytics|clearcut|statsig|sentry"
    r"|(?:check(?:ing)? for|auto-?) ?updates?|update check|\bhook\b|\bplugin\b|\blsp\b|IDEClient|ImportProcessor"
    r"|refresh available models|shell.snapshot|could not update PATH|bundled bubblewrap|DeprecationWarning|\bnpm warn",
    re.IGNORECASE,
)
_CARRIES_ON = re.compile(
    r"falling back to|approaching|\b\d\d% of your|skipping|proceeding|continuing", re.IGNORECASE
)
_PATH = re.compile(r"(?<!\S)\S*[/\\@]\S*")
_HYPHENATED = re.compile(r"\b\w+(?:-\w+)+")
_SENTENCE_END = re.compile(r"(?<=[a-z]{2})[.!] | [·∙] ")
_ESCAPE = re.compile(r'\\+(?:u([0-9a-fA-F]{4})|([nrt])(?![a-z_]+\\)|(["/]))')


@dataclass(frozen=True)
class Message:
    """One thing that the program said, which may run over several lines."""

    text: str

    @cached_property
    def lines(self) -> list[str]:
        """Its lines, with nested JSON unescaped and without the frames of a stack trace."""
        lines = (line for line in self.text.split("\n") if not _FRAME.match(line))
        plain = (_ESCAPE.sub(_unescape, line).replace("’", "'") for line in lines)
        return [" ".join(line.split()) for line in plain if line.strip()]

    @cached_property
    def flat(self) -> str:
        return " ".join(self.lines)

    @property
    def is_labelled(self) -> bool:
        """Whether it opens as an error does: "API Error: ...", "✗ ..."."""
        return _LABEL.match(self.text) is not None

    @property
    def is_retry(self) -> bool:
        return RETRY.search(self.flat) is not None

    @property
    def is_wrapper(self) -> bool:
        """Whether it says only that the agent gave up, so that the cause is in the lines above."""
        return _WRAPPER.search(self.flat, 0, 200) is not None

    @property
    def is_aside(self) -> bool:
        return _ASIDE.search(self._opening) is not None

    @property
    def is_prose(self) -> bool:
        """Only the first sentence tells: an error's advice reads like prose too."""
        first_sentence = _SENTENCE_END.split(self._opening, 1)[0]
        return not self.is_labelled and _PROSE.search(_HYPHENATED.sub("", first_sentence)) is not None

    @cached_property
    def _opening(self) -> str:
        return _PATH.sub("", self.flat[:200])

    def line_at(self, start: int, end: int) -> str:
        """The lines that hold that span of `flat`, from shortly before it."""
        first = position = 0
        for line in self.lines:
            if position <= start:
                first = position
            position += len(line) + 1
            if position > end:
                break
        if end - first > 280:
            return "…" + self.flat[max(start - 60, first) : position].strip()
        return self.flat[first:position].strip()


@dataclass(frozen=True)
class Reading:
    messages: tuple[Message, ...]  # those that no work has followed
    has_work: bool


@lru_cache(maxsize=64)  # a running agent's output is read again and again, mostly unchanged
def read_messages(text: str) -> Reading:
    messages: list[Message] = []
    has_work = False
    for paragraph in _paragraphs(_BORDER.sub("", text).split("\n")):
        message = Message(clip(paragraph, MAX_REPORT_CHARS))
        if not paragraph or message.is_prose:
            # A sentence of advice under an error is not the model carrying on.
            if not paragraph or not messages or _is_narration(paragraph):
                messages, has_work = [], True
        elif message.flat and not (message.is_aside or _CARRIES_ON.search(message.flat, 0, 160)):
            messages.append(message)
    return Reading(tuple(messages[-MAX_MESSAGES:]), has_work)


def _is_narration(paragraph: str) -> bool:
    return re.match(r"\W{0,4}(?:I\b|Let me|Done|Now\b|[A-Z][a-z]+ed (?:the|a|an)\b)", paragraph) is not None


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """Each message with its wrapped and indented lines; an empty string for each line of work."""
    held: list[str] = []
    for line, is_work in _mark_work(lines):
        if held and (is_work or not _continues(held[-1], line)):
            yield "\n".join(held)
            held = []
        if is_work:
            yield ""
        elif line.strip():
            held.append(line)
    if held:
        yield "\n".join(held)


def _continues(previous: str, line: str) -> bool:
    if not line.strip() or _OPENER.match(line):
        return False
    if _CONTINUATION.match(line) or previous.endswith((":", ",", "{", "[")):
        return True
    if _LABEL.match(line) or previous.startswith(("WARN", "Warn", "warn")):
        return False
    return len(previous) >= _WRAPPED_WIDTH and (
        (not previous.endswith((".", "!", ")")) and not line[0].isupper()) or previous[-1].islower()
    )


def _mark_work(lines: list[str]) -> Iterator[tuple[str, bool]]:
    in_fence = in_section = in_output = under_tool = False
    for line in lines:
        is_fence = line.lstrip().startswith("```")
        in_fence ^= is_fence
        in_section = bool(_SECTION.match(line)) or (in_section and not _SECTION_END.match(line))
        in_output = bool(_OUTPUT_HEADING.match(line)) or (in_output and bool(line.strip()))
        is_work = bool(_WORK.match(line) or _TOOL_HEADING.match(line) or _COMMAND.match(line))
        under_tool = is_work or (under_tool and line[:1].isspace())
        yield line, is_fence or in_fence or in_section or in_output or under_tool


def _unescape(escape: re.Match[str]) -> str:
    code, space, mark = escape.groups()
    return chr(int(code, 16)) if code else " " if space else mark
