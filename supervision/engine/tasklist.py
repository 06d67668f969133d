"""tasks.md: a change's checklist."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supervision.engine.text import counted, one_line, printable

MAX_TASKS_NAMED = 5
TESTS_PASS = "tests-pass"

_LINE_BREAK = re.compile(r"(\r\n|\r|\n)")
# OpenSpec counts a list item whose box holds at most one mark, unless the box is a link's label.
_TASK = re.compile(
    r"(?:[\s\ufeff\u200b]|\x1b\[[0-9;]*m)*+(?:[-*+]|[0-9]{1,9}[.)])\s*+"
    r"\[(?P<box>\s*+[^\]\s]?\s*+(?=\](?![(\[]))|\s++)\](?P<text>.*)"
)
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)*(?=[.):]?(?:\s|$))")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_DELEGATED = re.compile(r"Delegated to `?([A-Za-z0-9][\w.-]*)`?", re.IGNORECASE)
_CLOSING_CHECK = re.compile(r"`check\(([^`,]*)(?:,([^`]*))?\)`$")
# Naming tests is too plain in meaning, and too costly to miss, to depend on backticks.
_BARE_NAMED_TESTS = re.compile(rf"(?<!\S)check\(({TESTS_PASS}),([^`]*)\)\.?$")
# Commas part the ids of tests, but not inside quotes or a row's brackets.
_QUOTED_ID = re.compile(r"""\s*(?:"((?:[^"]|"")*+)"|'([^']*+)')(?=[\s,]|$)""")
_PLAIN_ID = re.compile(r"(?:\[[^\]]*+\]|[^,])++")
_WORD_OF_ID = re.compile(r"(?:\[[^\]]*+\]|\S)++")
_WHOLE_ID = re.compile(r"[^:]+::\w+(?:::\w+)*(?:\[.*\])?|(?:\S*[./])?(?:test_|Test[A-Z_])\S*")


@dataclass(frozen=True)
class Check:
    """A built-in check whose result, rather than an agent's word, sets a task's box."""

    name: str
    param: str | None = None

    @property
    def tests(self) -> list[str]:
        """These are the ids that `check(tests-pass, ID...)` names."""
        if self.name != TESTS_PASS:
            return []
        ids = []
        rest = self.param or ""
        while rest := rest.lstrip(", \t"):
            if found := _QUOTED_ID.match(rest):
                ids.append(found[2] or (found[1] or "").replace('""', '"'))
            elif found := _PLAIN_ID.match(rest):
                # A JavaScript test's name has spaces, so they part only words that are each a whole id.
                words = _WORD_OF_ID.findall(found[0])
                ids += words if all(map(_WHOLE_ID.fullmatch, words)) else [found[0].strip()]
            rest = rest[found.end() :] if found else ""
        return list(filter(None, ids))


@dataclass(frozen=True)
class Task:
    line: int  # from 1
    text: str  # all that follows the box, the number included
    done: bool
    number: str = ""
    human_only: bool = False
    delegated_to: str | None = None
    check: Check | None = None


def parse_tasks(text: str) -> list[Task]:
    lines = _LINE_BREAK.split(text)[::2]
    return [_task(number, found) for number, line in enumerate(lines, 1) if (found := _TASK.match(line))]


def set_box(text: str, line: int, done: bool) -> str:
    """The text with one task's box set or cleared, and every other character as it was."""
    pieces = _LINE_BREAK.split(text)
    index = 2 * (line - 1)
    found = _TASK.match(pieces[index]) if 0 <= index < len(pieces) else None
    if found is None:
        raise ValueError(f"line {line} is not a task")
    if _is_ticked(found) != done:
        start, end = found.span("box")
        pieces[index] = pieces[index][:start] + ("x" if done else " ") + pieces[index][end:]
    return "".join(pieces)


def open_tasks(tasks: Sequence[Task]) -> list[Task]:
    return [task for task in tasks if not task.done]


def named_tests(tasks: Sequence[Task]) -> list[str]:
    return list(dict.fromkeys(test for task in tasks if task.check for test in task.check.tests))


def check_for_test(test: str) -> str:
    """Returns the end of a task that names this one test."""
    if Check(TESTS_PASS, test).tests != [test]:
        test = '"' + test.replace('"', '""') + '"'
    return f"`check({TESTS_PASS}, {test})`"


def describe_open(tasks: Sequence[Task]) -> str:
    """Such as '2 tasks still open: "1.1 Add the flag"; "1.2 Test it"'."""
    still_open = open_tasks(tasks)
    named = [
        f'"{one_line(task.text, 100)}"' if task.text else f"line {task.line}"
        for task in still_open[:MAX_TASKS_NAMED]
    ]
    if len(still_open) > MAX_TASKS_NAMED:
        named.append(f"and {len(still_open) - MAX_TASKS_NAMED:,} more")
    return f"{counted(len(still_open), 'task')} still open: {'; '.join(named)}"


def _is_ticked(found: re.Match[str]) -> bool:
    """Any other mark, such as `~` or `-`, leaves the task open."""
    return found["box"].strip() in ("x", "X")


def _task(line: int, found: re.Match[str]) -> Task:
    text = printable(found["text"]).strip()
    bold = [span.strip() for span in _BOLD.findall(text)]
    human_only = any(span.lower().startswith("human-only") for span in bold)
    delegated = _DELEGATED.fullmatch(bold[0]) if bold and not human_only else None
    number = _NUMBER.match(text)
    check = _CLOSING_CHECK.search(text) or _BARE_NAMED_TESTS.search(text)
    return Task(
        line=line,
        text=text,
        done=_is_ticked(found),
        number=number[0] if number else "",
        human_only=human_only,
        delegated_to=delegated[1] if delegated else None,
        check=Check(check[1].strip(), (check[2] or "").strip() or None) if check else None,
    )
