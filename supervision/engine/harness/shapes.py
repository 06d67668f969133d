"""The parts that the schema is built from. A shape looks at one value and yields its problems."""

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
    """Where a value stands."""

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
        return self.problem(f"is {quoted(value)}", f"It must be {wanted}{', without quotes' * in_quotes}.")


Shape = Callable[[Any, KeyPath], Iterator[Problem]]


def quoted(value: object) -> str:
    if isinstance(value, dict | list) and value:
        return "an object" if isinstance(value, dict) else "a list"
    return one_line(json.dumps(value, ensure_ascii=False), 60)


def is_positive(value: Any) -> bool:
    """Not a boolean, NaN, or a number too large for JavaScript."""
    return type(value) in (int, float) and 0 < value <= sys.float_info.max


def is_whole(value: Any) -> bool:
    """JSON has one kind of number, so 2.0 is whole."""
    return is_positive(value) and value == int(value)


def satisfying(holds: Callable[[Any], object], wanted: str) -> Shape:
    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if not holds(value):
            yield place.wrong(value, wanted)

    return shape


BOOLEAN = satisfying(lambda value: isinstance(value, bool), "true or false, without quotes")
NUMBER = satisfying(is_positive, "a number above zero")
WHOLE_NUMBER = satisfying(is_whole, "a whole number above zero")
TEXT = satisfying(lambda value: isinstance(value, str) and value, "text that is not empty")


def one_of(*choices: str) -> Shape:
    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if value not in choices:
            written = value if isinstance(value, str) else ""
            yield place.problem(f"can't be {quoted(value)}", correction(written, choices))

    return shape


def then(*shapes: Shape) -> Shape:
    """Each in turn until one finds an error, so that a later one may rely on the earlier."""

    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        for each in shapes:
            problems = list(each(value, place))
            yield from problems
            if errors_in(problems):
                return

    return shape


def change_only(inner: Shape, *values: object) -> Shape:
    """Refused in the global file: the key itself, or just these values of it."""

    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if place.scope is Scope.GLOBAL and (not values or value in values):
            what = f"can't be {quoted(value)}" if values else "is not allowed"
            yield place.problem(f"{what} in the global file", MOVE_TO_CHANGE)

    return then(inner, shape) if values else then(shape, inner)


def record(fields: Mapping[str, Shape], *, needs: Sequence[str] = (), lenient: bool = False) -> Shape:
    """An object with known keys. A lenient one only warns of others, as OpenSpec-UI lets them pass."""

    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, dict):
            yield place.wrong(value, f"an object, with keys such as {', '.join(list(fields)[:3])}")
            return
        for name, inner in value.items():
            if name in fields:
                yield from fields[name](inner, place.at(name))
            elif lenient:
                cause = "is not a known key, so it has no effect"
                yield place.at(name).problem(cause, correction(name, fields), Severity.WARNING)
            else:
                yield place.at(name).problem("is not a known key", correction(name, fields))
        for name in needs:
            if name not in value:
                yield place.at(name).problem("is missing", f"Add it, or remove {place.key}.")

    return shape


def mapping(key_holds: Callable[[str], object], key_wanted: str, inner: Shape) -> Shape:
    """An object whose keys the user chooses."""

    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, dict):
            yield place.wrong(value, f"an object in which each key is {key_wanted}")
            return
        for name, each in value.items():
            if not key_holds(name):
                yield place.at(name).problem(f"is not {key_wanted}", "Rename the key.")
            yield from inner(each, place.at(name))

    return shape


def list_of(inner: Shape, *, may_be_empty: bool = False) -> Shape:
    def shape(value: Any, place: KeyPath) -> Iterator[Problem]:
        if not isinstance(value, list):
            yield place.wrong(value, "a list, in square brackets")
        elif not value and not may_be_empty:
            yield place.problem("is an empty list", "Add an item, or remove the key.")
        else:
            for index, each in enumerate(value):
                yield from inner(each, place.item(index))

    return shape


def distinct(names: list[str], place: KeyPath) -> Iterator[Problem]:
    for name in dict.fromkeys(names):
        if names.count(name) > 1:
            yield place.problem(f"lists {quoted(name)} more than once", "Keep the first.")


def not_above(part: str, whole: str) -> Shape:
    def shape(limits: dict[str, float], place: KeyPath) -> Iterator[Problem]:
        if part in limits and whole in limits and limits[part] > limits[whole]:
            cause = f"is {limits[part]}, above {place.key}.{whole} ({limits[whole]})"
            yield place.at(part).problem(cause, f"Lower it, or raise {whole}.")

    return shape
