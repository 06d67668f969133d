"""One attempt: prompt, agent, gates, and what follows from them."""

from supervision.agents.contract import Ending
from supervision.engine.stages import StageName
from supervision.models import Attempt, Stage
from supervision.runs import spending, stages
from supervision.runs.execution import admission, closing, delegation, groundwork, judging, settling, work
from supervision.runs.execution.briefing import write_prompt
from supervision.runs.execution.job import Job
from supervision.runs.execution.listening import let_agent_work


def attempt_stage(job: Job, stage: Stage) -> None:
    if stage.name == StageName.APPLY and closing.leave_apply_to_a_person(job, stage):
        return
    attempt = stage.attempts.filter(outcome=Attempt.Outcome.PENDING).first() or _first_attempt(job, stage)
    ground = groundwork.lay(job, attempt)
    prompt = write_prompt(job, attempt, ground) if ground.needs_agent else ""
    attempt.prompt = job.masker.mask(prompt)
    spend = spending.spend_of(job.run, stage)
    if not admission.admit(job, attempt, spend):
        return
    allowance = spending.allowance(job.run, spend)
    result = let_agent_work(job, attempt, prompt, allowance) if ground.needs_agent else None
    work.keep(job, attempt, result, finished=result is None or result.ending is Ending.SUCCEEDED)
    job.stop_if_interrupted()
    if result and not attempt.agent_finished:
        verdict = judging.judge_failure(attempt, result, allowance)
    else:
        verdict = judging.judge_work(job, attempt, result, ground)
    settling.settle(job, attempt, verdict)


def _first_attempt(job: Job, stage: Stage) -> Attempt:
    """On entering the stage. Coming back to verify is free: it is apply's count that bounds the rounds."""
    with job.fenced() as run:
        entry, delegate = delegation.opener(job, run, stage)
        is_first = not stages.attempts_spent(stage)
        return stages.queue_attempt(run, stage, entry, counted=is_first, delegate=delegate)
