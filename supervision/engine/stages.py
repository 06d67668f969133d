from enum import StrEnum


class StageName(StrEnum):
    """The stages of a change, in the order that they run."""

    PROPOSE = "propose"
    REVIEW = "review"
    APPLY = "apply"
    VERIFY = "verify"
    ARCHIVE = "archive"
    GIT = "git"


AGENT_STAGES = (StageName.PROPOSE, StageName.REVIEW, StageName.APPLY, StageName.VERIFY)


class Autonomy(StrEnum):
    ASSISTED = "assisted"
    SEMI_AUTONOMOUS = "semi-autonomous"
    AUTONOMOUS = "autonomous"
