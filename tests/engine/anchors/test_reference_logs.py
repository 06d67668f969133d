import json
import re

import pytest

from supervision.engine.anchors.findings import find
from tests.support.needs import shared

DISGUISES = {
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "colour": lambda log: re.sub(r"\w+", "\x1b[1;31m\\g<0>\x1b[0m", log),
    "trailing spaces": lambda log: log.replace("\n", "  \n"),
    "github": lambda log: re.sub(r"(?m)^(?=.|\n)", "2026-01-02T03:04:05.1234567Z ", log),
    "jenkins": lambda log: re.sub(r"(?m)^(?=.|\n)", "[03:04:05] ", log),
    "compose": lambda log: re.sub(r"(?m)^(?=.|\n)", "tests-1  | ", log),
}


@pytest.fixture(scope="module")
def cases():
    return [*cases_in(shared("anchors")), *cases_in(shared("cases/anchors"))]


def cases_in(folder):
    listed = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    return [case | {"log": (folder / "logs" / f"{case['id']}.log").read_text()} for case in listed]


def findings(case, disguise=str):
    return find([disguise(case["log"])], command=case["command"], exit_code=case["exit_code"])


def is_right(anchor, case):
    if not case["accept"]:
        return anchor.file is None
    return any(
        place["line"] in (None, anchor.line)
        and (f"/{anchor.file}".endswith(f"/{place['file']}") or place["file"].endswith(f"/{anchor.file}"))
        for place in case["accept"]
    )


def test_each_failing_log_gives_its_place_code_test_and_message(cases):
    for case in (case for case in cases if case["exit_code"]):
        found = findings(case)
        first = found.anchors[0]
        assert is_right(first, case), case["id"]
        assert first.test == case["test"], case["id"]
        assert case["code"] in (None, first.code), case["id"]
        assert (case["message_contains"] or "") in first.message, case["id"]
        assert bool(found.narrow) == bool(case["narrow"]), case["id"]


def test_no_passing_log_gives_an_anchor(cases):
    assert {findings(case).anchors for case in cases if case["id"].startswith("pass-")} == {()}


@pytest.mark.parametrize("name", DISGUISES)
def test_what_terminals_and_ci_add_changes_nothing(cases, name):
    plain = [case for case in cases if "\x1b" not in case["log"] and not case["id"].startswith("long-")]
    assert [case["id"] for case in plain if findings(case, DISGUISES[name]) != findings(case)] == []
