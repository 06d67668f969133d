"""The words for a proof, which `zqk prove`, a run's page and its status share."""

from supervision.proof.result import Level

MEANINGS: dict[str, str] = {
    Level.PROVEN: "A test fails without this change, and passes with it.",
    Level.NOTHING_BROKE: "The gates pass, but no test shows what this change does.",
    Level.SUSPECT: "The gates pass, but not with the original tests.",
    Level.UNTESTED: "There are no gates, so nothing checked this change.",
}


def concern_with_place(text: str, file: str | None, line: int | None) -> str:
    place = f"{file}:{line}"
    return f"{text} ({place})" if line and place not in text else text
