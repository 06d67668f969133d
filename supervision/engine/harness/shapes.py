"""The schema is built from shapes. A shape looks at one value and yields its problems."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from supervision.engine.harness.problems import Problem, Scope, Severity, errors_in
from supervision.engine.profiles import Profiles
from supervision.engine.spelling import correction
from supervision.engine.text import one_line

MOVE_TO_CHANGE = "Set it in a change's own harness.json instead."


@dataclass(frozen=True)
class KeyPath:
    """A key path says where a value stands in its file."""

    scope: Scope
    profiles: Profiles
    key: str = ""

    def at(self, name: str) -> "KeyPath":
        shown = one_line(name, 60)
        shown = shown if shown == name and name else quoted(name)
        return replace(self, key=f"{self.key}.{shown}" if self.key else shown)

    def item(self, index: int) -> "KeyPath":
        return replace(self, key=f"{self.key}[{index}]")

    def problem(self, cause: str, fix: str, severity: Severity = Severity.ERROR) -> Problem:
        return Problem(self.key, cause, fix, severity)

    def wrong(self, value: object, wanted: str) -> Problem:
        in_quotes = isinstance(value, str) and "number" in wanted and value.replace(".", "").isdigit()
        if in_quotes:
            wanted += ", without quotes"
        return self.problem(f"is {quoted(value)}", f"It must be {wanted}.")


Shape = Callable[[Any, KeyPath], Iterator[Problem]]


def quoted(value: object) -> str:
    if isinstance(value, dict | list) and value:
        return "an object" if isinstance(value, dict) else "a list"
    return one_line(json.dumps(value, ensure_ascii=False), 60)


def is_positive(value: Any) -> bool:
    """A boolean, NaN, or a number too large for JavaScript does not count."""
    return type(value) in (int, float) and 0 < value <= sys.float_info.max


def is_whole(value: Any) -> bool:
    """JSON has one kind of number, so 2.0 is whole."""
    return is_positive(value) and value == int(value)


def satisfying(holds: Callable[[Any], object], wanted: str) -> Shape:
    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if not holds(value):
            yield path.wrong(value, wanted)

    return shape


BOOLEAN = satisfying(lambda value: isinstance(value, bool), "true or false, without quotes")
NUMBER = satisfying(is_positive, "a number above zero")
WHOLE_NUMBER = satisfying(is_whole, "a whole number above zero")
TEXT = satisfying(lambda value: isinstance(value, str) and value, "text that is not empty")


def one_of(*choices: str) -> Shape:
    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if value not in choices:
            written = value if isinstance(value, str) else ""
            yield path.problem(f"can't be {quoted(value)}", correction(written, choices))

    return shape


def in_sequence(*shapes: Shape) -> Shape:
    """Tries each shape until one finds an error, so that a later one may rely on the earlier."""

    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        for each in shapes:
            problems = list(each(value, path))
            yield from problems
            if errors_in(problems):
                return

    return shape


def change_only(inner: Shape, *values: object) -> Shape:
    """Refuses the key in the global file, or just these values of it."""

    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if path.scope is Scope.GLOBAL and (not values or value in values):
            what = f"can't be {quoted(value)}" if values else "is not allowed"
            yield path.problem(f"{what} in the global file", MOVE_TO_CHANGE)

    return in_sequence(inner, shape) if values else in_sequence(shape, inner)


def record(fields: Mapping[str, Shape], *, required: Sequence[str] = (), lenient: bool = False) -> Shape:
    """A record has known keys. A lenient one only warns of others, as OpenSpec-UI lets them pass."""

    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, dict):
            yield path.wrong(value, f"an object, with keys such as {', '.join(list(fields)[:3])}")
            return
        for name, inner in value.items():
            if name in fields:
                yield from fields[name](inner, path.at(name))
            elif lenient:
                cause = "is not a known key, so it has no effect"
                yield path.at(name).problem(cause, correction(name, fields), Severity.WARNING)
            else:
                yield path.at(name).problem("is not a known key", correction(name, fields))
        for name in required:
            if name not in value:
                yield path.at(name).problem("is missing", f"Add it, or remove {path.key}.")

    return shape


def mapping(key_holds: Callable[[str], object], key_wanted: str, inner: Shape) -> Shape:
    """A mapping is an object whose keys the user chooses."""

    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, dict):
            yield path.wrong(value, f"an object in which each key is {key_wanted}")
            return
        for name, each in value.items():
            if not key_holds(name):
                yield path.at(name).problem(f"is not {key_wanted}", "Rename the key.")
            yield from inner(each, path.at(name))

    return shape


def list_of(inner: Shape, *, may_be_empty: bool = False) -> Shape:
    def shape(value: Any, path: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, list):
            yield path.wrong(value, "a list, in square brackets")
        elif not value and not may_be_empty:
            yield path.problem("is an empty list", "Add an item, or remove the key.")
        else:
            for index, each in enumerate(value):
                yield from inner(each, path.item(index))

    return shape


def distinct(names: list[str], path: KeyPath) -> Iterator[Problem]:
    for name in dict.fromkeys(names):
        if names.count(name) > 1:
            yield path.problem(f"lists {quoted(name)} more than once", "Keep the first.")


def not_above(part: str, whole: str) -> Shape:
    def shape(limits: dict[str, float], path: KeyPath) -> Iterator[Problem]:
        if part in limits and whole in limits and limits[part] > limits[whole]:
            cause = f"is {limits[part]}, above {path.key}.{whole} ({limits[whole]})"
            yield path.at(part).problem(cause, f"Lower it, or raise {whole}.")

    return shape
