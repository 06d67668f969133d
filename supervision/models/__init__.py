from supervision.models.attempts import Attempt, Decision, PermissionRequest, Stage
from supervision.models.audit import AuditEntry, AuditHead
from supervision.models.conversation import Message, Question
from supervision.models.events import Event
from supervision.models.feedback import Comment, Hypothesis
from supervision.models.fleet import AgentHealth, Worker
from supervision.models.forge import ForgeWatch, Issue, PullRequest
from supervision.models.gates import GateResult
from supervision.models.goals import AnalysisUsage, CorrectiveTask, Goal, Lesson, Measurement
from supervision.models.merges import MergeEntry, MergeQueue
from supervision.models.notifications import Delivery, NotificationTarget
from supervision.models.projects import Change, Project
from supervision.models.runs import Run, RunDiff

__all__ = [
    "AgentHealth",
    "AnalysisUsage",
    "Attempt",
    "AuditEntry",
    "AuditHead",
    "Change",
    "Comment",
    "CorrectiveTask",
    "Decision",
    "Delivery",
    "Event",
    "ForgeWatch",
    "GateResult",
    "Goal",
    "Hypothesis",
    "Issue",
    "Lesson",
    "Measurement",
    "MergeEntry",
    "MergeQueue",
    "Message",
    "NotificationTarget",
    "PermissionRequest",
    "Project",
    "PullRequest",
    "Question",
    "Run",
    "RunDiff",
    "Stage",
    "Worker",
]
