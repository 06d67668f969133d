"""The handler of each stage. All of one stage's rules are in its own file."""

from collections.abc import Callable

from supervision.engine.stages import StageName
from supervision.models import Stage
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.apply import Apply
from supervision.runs.execution.stages.archive import run_archive
from supervision.runs.execution.stages.base import AgentStage
from supervision.runs.execution.stages.propose import Propose
from supervision.runs.execution.stages.publish import run_publish
from supervision.runs.execution.stages.review import Review
from supervision.runs.execution.stages.verify import Verify

AGENT_STAGES: dict[str, AgentStage] = {
    StageName.PROPOSE: Propose(),
    StageName.REVIEW: Review(),
    StageName.APPLY: Apply(),
    StageName.VERIFY: Verify(),
}
OTHER_STAGES: dict[str, Callable[[RunContext, Stage], None]] = {
    StageName.ARCHIVE: run_archive,
    StageName.GIT: run_publish,
}
