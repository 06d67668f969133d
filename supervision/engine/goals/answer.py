"""Only a task's words, a role and a priority are read from the analysis model's answer."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from supervision.engine.goals.priority import Priority, clamp_to_one_step
from supervision.engine.settings import Role
from supervision.engine.text import one_line, printable, shorten

MAX_ANSWER_CHARS = 200_000

_NAME_CHARS = 120
_CAUSE_CHARS = 2000
_DESCRIPTION_CHARS = 8000
_MAX_OBJECTS_TRIED = 200
_PRIORITIES = {priority.label: priority for priority in Priority}


class BadAnswer(ValueError):
    """The message goes back to the model."""


@dataclass(frozen=True)
class Correction:
    root_cause: str
    name: str
    description: str
    role: str
    priority: Priority


def read_answer(text: str, roles: Sequence[Role], rule: Priority) -> Correction:
    """The JSON may stand in a code fence, among words, or after a model's thinking."""
    objects = list(_objects_in(text[-MAX_ANSWER_CHARS:].rpartition("</think>")[2]))
    answers = [each for each in objects if "corrective_task" in each]
    if not answers:
        raise BadAnswer('It holds no valid JSON object with "root_cause" and "corrective_task".')
    if any(other != answers[0] for other in answers) or isinstance(answers[0]["corrective_task"], list):
        raise BadAnswer("It holds several tasks, or a list of them. Give one single task.")
    answer = answers[0]
    task = answers[0]["corrective_task"]
    if not isinstance(task, dict):
        raise BadAnswer('"corrective_task" must be an object.')
    return Correction(
        root_cause=shorten(_text(answer, "root_cause"), _CAUSE_CHARS),
        name=one_line(_text(task, "name"), _NAME_CHARS),
        description=shorten(_text(task, "description"), _DESCRIPTION_CHARS),
        role=_choice(task, "assigned_to_role", [role.name for role in roles]),
        priority=clamp_to_one_step(_PRIORITIES[_choice(task, "priority", list(_PRIORITIES))], rule),
    )


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)  # models put bare line breaks in strings
    end = 0
    for opening in islice(re.finditer(r'\{\s*"', text), _MAX_OBJECTS_TRIED):
        if opening.start() >= end:
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield found


def _text(holder: dict[str, Any], key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str) or not (text := printable(value).strip()):
        raise BadAnswer(f'"{key}" must be text, and not empty.')
    return text


def _choice(holder: dict[str, Any], key: str, options: Sequence[str]) -> str:
    given = _text(holder, key)
    alike = [option for option in options if option.casefold() == given.casefold()]
    if not alike:
        raise BadAnswer(f'"{key}" is "{one_line(given, 60)}", and must be one of: {", ".join(options)}.')
    return given if given in alike else alike[0]
