"""Every prompt that ZQK gives an agent."""

from dataclasses import replace

from supervision.engine.prompts.brief import (
    AskedQuestion,
    FailedGate,
    LastAttempt,
    LineComment,
    ProjectGuidance,
    RetryNotes,
    StageBrief,
)
from supervision.engine.prompts.retry import retry_parts
from supervision.engine.prompts.stages import stage_parts
from supervision.engine.prompts.verdict import VERDICT_REQUEST, Verdict, read_findings, read_verdict
from supervision.engine.stages import StageName

__all__ = [
    "AskedQuestion",
    "FailedGate",
    "LastAttempt",
    "LineComment",
    "ProjectGuidance",
    "RetryNotes",
    "StageBrief",
    "Verdict",
    "build_prompt",
    "read_findings",
    "read_verdict",
    "resume_prompt",
]


def build_prompt(brief: StageBrief, retry: RetryNotes | None = None) -> str:
    """The task comes first and never varies, so a provider can cache it; what is new comes last."""
    parts = [*stage_parts(brief), *(retry_parts(retry) if retry else ())]
    if brief.stage in (StageName.REVIEW, StageName.VERIFY) and not brief.review_remarks:
        parts.append(VERDICT_REQUEST)
    return "\n\n".join(parts) + "\n"


def resume_prompt(brief: StageBrief, retry: RetryNotes | None = None) -> str:
    """For an agent's own conversation after a wait. Short, yet whole, in case the conversation was lost."""
    return (
        "You were paused, and the files are as you left them. Carry on from where you stopped, without "
        f"redoing what is done. As a reminder:\n\n{build_prompt(replace(brief, compact=True), retry)}"
    )
