"""Whose each open task is: the apply stage's own agent's, another agent's, or a person's."""

from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, open_tasks
from supervision.models import Attempt, Run, Stage
from supervision.runs import stages
from supervision.runs.execution.job import Job


def share_of(job: Job, tasks: list[Task], delegate: str) -> tuple[list[Task], list[Task]]:
    """The open tasks that are this delegate's (the stage's own agent's, if blank), and the others."""
    still_open = open_tasks(tasks)
    own = [task for task in still_open if not task.human_only and _delegate(job, task) == delegate]
    return own, [task for task in still_open if task not in own]


def opener(job: Job, run: Run, stage: Stage) -> tuple[AgentEntry, str]:
    """Who begins the stage, and as which delegate: one does where apply's own agent has nothing to do."""
    tasks = job.change_files().tasks if stage.name == StageName.APPLY else []
    part = None if share_of(job, tasks, "")[0] else next(iter(_delegates(job, tasks)), None)
    return (part, part.agent) if part else (stages.own_entry(run, stage), "")


def next_part(job: Job, attempt: Attempt) -> AgentEntry | None:
    """A delegate with open tasks that has not had its turn since the work last came back from verify."""
    waiting = _delegates(job, job.change_files().tasks)
    if not waiting:
        return None
    last_verify = job.run.attempts.filter(stage__name=StageName.VERIFY).values_list("pk", flat=True).last()
    had_a_turn = attempt.stage.attempts.filter(pk__gt=last_verify or 0).values_list("delegate", flat=True)
    return next((entry for entry in waiting if entry.agent not in set(had_a_turn)), None)


def _delegates(job: Job, tasks: list[Task]) -> list[AgentEntry]:
    return list(filter(None, map(job.harness.delegate_for, open_tasks(tasks))))


def _delegate(job: Job, task: Task) -> str:
    entry = job.harness.delegate_for(task)
    return entry.agent if entry else ""
