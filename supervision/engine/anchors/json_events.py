"""`go test -json` and `cargo --message-format json`, as the text that they wrap."""

import json
from collections import defaultdict
from typing import Any

_EVENT_STARTS = ('{"Time"', '{"Action"', '{"ImportPath"')


def without_json(text: str) -> str:
    """Go interleaves its packages' events, so each package's output is put together."""
    if '"Action":"' not in text and '{"reason":"compiler-' not in text:
        return text
    output: defaultdict[str, list[str]] = defaultdict(list)
    speaking: dict[str, str] = {}
    for line in text.split("\n"):
        event = _event(line)
        package, test = str(event.get("Package", "")), str(event.get("Test", ""))
        if test and speaking.get(package) != test:
            speaking[package] = test
            output[package].append(f"=== NAME  {test}\n")
        output[package].append(str(event.get("Output", "")) if event else _rendered(line) + "\n")
    return "".join(piece for pieces in output.values() for piece in pieces)


def _event(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line)) if line.startswith(_EVENT_STARTS) else {}
    except (ValueError, RecursionError):
        return {}


def _rendered(line: str) -> str:
    """Cargo's events are long enough to have been cut, so only the one string is decoded."""
    _, found, rest = line.partition('"rendered":"') if line.startswith('{"reason"') else ("", "", "")
    try:
        return str(json.JSONDecoder().raw_decode('"' + rest)[0]) if found else line
    except ValueError:
        return line
