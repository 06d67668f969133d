"""One thing that a program said, and what kind of thing it is."""

import re
from dataclasses import dataclass
from functools import cached_property

from supervision.engine.streams.plain import RETRY

STAMP = r"(?:\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]?\s*)"
_LABEL = re.compile(
    rf"\W{{0,4}}{STAMP}?\W{{0,3}}(?:(?:[\w.]+ ){{0,3}}[\w.]*(?:error|exception|fatal|failed)"
    rf"(?: ?[:(\]\[]| \d{{3}}\b)"
    r"|(?-i:ERROR|FATAL)\b|(?:failed|unable) to "
    r"|error (?:when|while|in|from|(?!handling|logging|reporting)[a-z]+ing|failed) "
    r"|unexpected status|(?-i:E[A-Z]{4,}: )"
    r"|stream (?:disconnected|error))|\s*[■✕×✗✘✖❌⚠]|\s*\[?\{",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"\W{0,4}(?:Please|Check|Try|To|See|Visit|Run|Use|Update|Install|Your?)\b|(?:Node\.js|Bun) v\d"
)
_WRAPPER = re.compile(
    r"exited|exit (?:code|status)|retr(?:y|ie[sd])|attempts|disconnected|closed"
    r"|(?:internal|unknown|unexpected"
    r"(?: critical)?) error|failed to (?:get|start|run|launch|initiali[sz]e)"
    r"|(?:request|turn|execution) failed",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r'\s+at \S.*(?::\d+:\d|\.\w{1,4}:\d|<anonymous>|\(native|\(index )|\s+File ".*", line \d|\s*\d+ \| '
)

# The model telling of its work, as no error message does.
_PROSE = re.compile(
    r"\b(?:I|I'(?:ll|ve|m|d)|[Ll]et me|[Ll]et's)\b(?![/-])"
    r"|^✦ |^\W{0,4}(?:Add|Fix|Implement|Updat|Creat|Handl|Refactor|Renam|Remov|Document|Review|Test|Cover"
    r"|Chang"
    r"|Mapp?|Mock"
    r"|Simulat|Reproduc|Investigat|Look|Edit|Finish|Complet|Verifi|Replac|Improv)(?:e?d|ing|e?s)?\b(?! your)"
    r"|^\W{0,4}(?:Found|Wrote|Writing|Reading|Done|Summary|Next|Now|Note|TODO|Task|Step|Plan(?=:)"
    r"|When(?! using)|If|Here|Both|Everything|Root cause|We(?= (?!are|have|could|were)))\b"
    r"|\b(?:returns|throws|raises|responds|answers|gives|shows|says|catches|retries on"
    r"|(?:is|are) (?:now|caught|logged|retried|handled)"
    r"|now (?!draws)\w+s\b|should(?! be)|instead of|tests?|test cases?|checks pass|fixtures?|proposal|spec"
    r"|README"
    r"|handl(?:es|er|ing)|suite"
    r"|middleware|the (?:new|old|code|app|client|function|page|form)|looks? (?:good|fine|right)|means)\b"
    r"|^\s*(?:[-*] \[[ x]\]|\d+\. |\*\*)"
)

# A program that explains itself speaks to "you".
_EXPLANATION = re.compile(
    r", (?:so|but|as|which) |; [a-z]| because | covers | (?:was|were|is|are) caused by | in place\b"
    r"| already (?:exists in|has)| no changes"
    r"| tasks? (?:is|are) (?:now )?(?:complete|done)| (?:used to|whenever|anymore)\b"
)
_ADDRESS = re.compile(r"\b(?:your?|please|sorry|cannot|unable)\b", re.IGNORECASE)

# Trouble beside the turn: a tool, an MCP server, telemetry. The agent goes on without them.
_ASIDE = re.compile(
    r"\br?mcp(?:\b|_)|error executing tool|\btool \S{1,40} (?:call )?failed|tools::router|telemetry|otel\b"
    r"|opentelemetry|analytics|clearcut|statsig|sentry"
    r"|(?:check(?:ing)? for|auto-?) ?updates?|update check|\bhook\b|\bplugin\b|\blsp\b|IDEClient"
    r"|ImportProcessor"
    r"|refresh available models|getting folder structure|could not read directory|shell.snapshot"
    r"|could not update PATH|bundled bubblewrap|DeprecationWarning"
    r"|\bnpm warn",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?<!\S)\S*[/\\@]\S*")
_HYPHENATED = re.compile(r"\b\w+(?:-\w+)+")
_SENTENCE_END = re.compile(r"(?<=[a-z]{2})[.!] | [·∙] ")
# Escapes of JSON nested to any depth, but not the folders of a Windows path.
_ESCAPE = re.compile(r'(?<!\\)\\++(?:u([0-9a-fA-F]{4})|([nrt])(?![a-z_]{1,40}\\|ode\.exe)|(["/]))')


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
    def is_death(self) -> bool:
        """Whether it is a shell's word for a signal."""
        return self.flat.startswith(("Killed", "Terminated", "Aborted", "Bus error", "Illegal instruction"))

    @property
    def is_advice(self) -> bool:
        return _ADVICE.match(self.flat) is not None

    @property
    def is_aside(self) -> bool:
        return _ASIDE.search(self._opening) is not None

    @property
    def is_prose(self) -> bool:
        """Only the first sentence tells: an error's advice reads like prose too."""
        return not self.is_labelled and _PROSE.search(self._first_sentence) is not None

    @property
    def explains(self) -> bool:
        """Whether it reads like the model's account of something, as some errors do too."""
        return bool(_EXPLANATION.search(self._first_sentence) and not _ADDRESS.search(self._opening))

    @cached_property
    def _first_sentence(self) -> str:
        return _HYPHENATED.sub("", _SENTENCE_END.split(self._opening, 1)[0])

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


def _unescape(escape: re.Match[str]) -> str:
    code, space, mark = escape.groups()
    return chr(int(code, 16)) if code else " " if space else mark
