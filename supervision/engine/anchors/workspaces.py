"""The output of `pnpm --recursive`, whose packages run side by side and name files from their own folders."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure

_START = r"(?m)^([\w@./-]+ [\w:-]+)\$ "
_LABELLED = r"([\w@./-]+ [\w:-]+?)(?::(?: |$)|\$ )(.*)"
_HEADING = "(output in the folder {})"
_HEADINGS = r"(?m)^\(output in the folder (.*)\)$"


def by_package(text: str) -> str:
    """Return the text with each package's lines together, unlabelled and under a heading with its folder."""
    if "$ " not in text:
        return text
    packages: dict[str, list[str]] = {label: [] for label in re.findall(_START, text)}
    if not any(f"\n{label}: " in text for label in packages):
        return text
    others = []
    for line in text.removesuffix("\n").split("\n"):
        found = re.match(_LABELLED, line)
        if found and found[1] in packages:
            packages[found[1]].append(found[2])
        else:
            others.append(line)
    lines = []
    for label, own in packages.items():
        lines += [_HEADING.format(label.partition(" ")[0]), *own]
    return "\n".join([*lines, _HEADING.format("."), *others, ""])


def from_workspace_root(failures: Sequence[ReportedFailure], text: str) -> list[ReportedFailure]:
    """Return the failures with their package's folder before each relative path."""
    headings = list(re.finditer(_HEADINGS, text)) if "(output in the folder " in text else []
    starts = [heading.start() for heading in headings]
    moved = []
    for failure in failures:
        index = bisect_right(starts, failure.span[0]) - 1
        folder = headings[index][1] if index >= 0 else "."
        if not folder.startswith("."):  # pnpm shortens a long folder to "...end".
            failure = replace(failure, places=[_under(folder, place) for place in failure.places])
        moved.append(failure)
    return moved


def _under(folder: str, place: Location) -> Location:
    file = place.file.removeprefix("./")
    if file.startswith(("/", "<", f"{folder}/")) or ":" in file:
        return place
    return replace(place, file=f"{folder}/{file}")
