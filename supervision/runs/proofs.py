"""A run's proof and review, as JSON and in words. Each is given only for the work as it is now."""

from typing import Any

from supervision.engine.text import counted, first_few, one_line
from supervision.models import Run
from supervision.proof.wording import MEANINGS, concern_with_place


def report(run: Run) -> dict[str, Any] | None:
    proof = run.current_proof
    if proof is None:
        return None
    return {
        "level": proof["level"],
        "tests": proof["tests"],
        "concerns": proof["concerns"],
        "reasons": [*proof["reasons"], *proof["unmet"]],
        "notes": proof["notes"],
        "accepted_by": run.proof_accepted_by or None,
    }


def headline(run: Run) -> str:
    """Returns the level and what goes with it, such as "proven, 1 concern", or nothing with no proof."""
    proof = run.current_proof
    if proof is None:
        return ""
    parts = [proof["level"]]
    if run.proof_accepted_by:
        parts.append(f"accepted by {run.proof_accepted_by}")
    if proof["concerns"]:
        parts.append(counted(len(proof["concerns"]), "concern"))
    return ", ".join(parts)


def summary(run: Run) -> str:
    """Returns a sentence or two for the log and for notifications."""
    proof = run.current_proof
    if proof is None:
        return ""
    sentences = [f"Proof: {headline(run)}."]
    if proof["tests"]:
        sentences.append(f"Red before, green after: {first_few(proof['tests'], 2)}.")
    if proof["concerns"]:
        sentences.append(f"Concern: {one_line(proof['concerns'][0]['text'], 200)}")
    return " ".join(sentences)


def findings(run: Run) -> list[tuple[str, str]]:
    """Returns all that proof found, each line with a label."""
    proof = report(run)
    if proof is None:
        return []
    return [
        ("Proof", f"{headline(run)}. {MEANINGS[proof['level']]}"),
        *(("Proven by", test) for test in proof["tests"]),
        *(("Finding", reason) for reason in proof["reasons"]),
        *(
            ("Concern", concern_with_place(each["text"], each["file"], each["line"]))
            for each in proof["concerns"]
        ),
        *(("Note", note) for note in proof["notes"]),
    ]
