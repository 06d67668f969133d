"""The line that ends a review: how it is asked for, and how it is read."""

import re
from enum import StrEnum

# An opening and the request bracket a review's prompt, so that an echo of it can be told from the answer.
REVIEW_OPENING = "Judge the plan below before anyone builds it."
VERIFY_OPENING = "Verify this change, as its second reader."
VERDICT_REQUEST = (
    "End your answer with one line that holds only `Verdict: approved` or only `Verdict: changes-needed`.\n"
    "Nothing after that line is read."
)

_LAST_WORDS_OF_REQUEST = VERDICT_REQUEST.rpartition("\n")[2]
_VERDICT_LINE = re.compile(
    r"(?:^[ \t#*_`-]*+(?:(?:final|review|my) )?|[.!] [*_`]*+)verdict[ *_`]*+[:=-][\s*_`]*+"
    r"(?:(?P<approved>approved?)|changes[ _-](?:needed|requested|required)|needs[ _-]changes)"
    r"(?![a-z])(?![ *_`]*+(?:or\b|[|/?]))",
    re.IGNORECASE | re.MULTILINE,
)


class Verdict(StrEnum):
    APPROVED = "approved"
    CHANGES_NEEDED = "changes-needed"


def read_verdict(text: str) -> Verdict | None:
    """The last verdict that the agent itself gave. One inside an echo of the prompt is not its own."""
    verdicts = list(_VERDICT_LINE.finditer(_without_echo(text)))
    if not verdicts:
        return None
    return Verdict.APPROVED if verdicts[-1]["approved"] else Verdict.CHANGES_NEEDED


def read_findings(text: str) -> str:
    """Returns the agent's own words, without any line that holds only its verdict."""
    lines = _without_echo(text).split("\n")
    return "\n".join(line for line in lines if not _VERDICT_LINE.fullmatch(line.rstrip(" .*_`"))).strip()


def _without_echo(text: str) -> str:
    echo, found, answer = text.rpartition(_LAST_WORDS_OF_REQUEST)
    for opening in (REVIEW_OPENING, VERIFY_OPENING):
        if found and opening in echo:
            return f"{echo.partition(opening)[0]}\n{answer}"
    return answer
