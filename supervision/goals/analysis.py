"""The analysis asks the project's model for a task, and falls back on the rule."""

import shutil
import threading
import time
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass

from supervision.agents.chat import ChatError, complete
from supervision.agents.contract import AgentRequest, Ending, PermissionRequest
from supervision.agents.endpoint import Endpoint
from supervision.agents.run import run_agent
from supervision.engine import budgets
from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.goals.analysis import GoalFacts, analysis_prompt, retry_prompt, rule_correction
from supervision.engine.goals.answer import BadAnswer, Correction, read_answer
from supervision.engine.harness import Harness
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import Autonomy
from supervision.engine.text import one_line
from supervision.engine.transcript import Entry, Usage
from supervision.goals.context import Context
from supervision.processes.locks import LockBusy
from supervision.processes.stopping import Stopped
from supervision.runs.config import registry_for
from supervision.runs.connections import release_connection
from supervision.runs.spending import spent_today
from supervision.workspace.git.worktree import throwaway

ANSWER_SECONDS = 300


@dataclass(frozen=True)
class AnalysisResult:
    correction: Correction
    model: str = ""  # empty where the rule wrote it
    why_no_model: str = ""


def analyse(context: Context, facts: GoalFacts, task_id: int) -> AnalysisResult:
    """A failure of the model falls back on the rule. Only Stopped is raised."""
    analysis = context.settings.analysis
    if analysis is None:
        return AnalysisResult(
            rule_correction(facts), why_no_model="zqk.toml names no model under [analysis]."
        )
    prompt = analysis_prompt(facts)
    try:
        for _ in range(2):
            answer = context.masker.mask(_ask_model(context, prompt, task_id))
            try:
                correction = read_answer(answer, facts.roles, facts.priority)
                return AnalysisResult(correction, one_line(analysis.agent or analysis.model or ""))
            except BadAnswer as problem:
                prompt = retry_prompt(facts, answer, str(problem))
                why = f"The model's answer could not be used, twice. {problem}"
    except (ChatError, Refused, LockBusy) as error:
        why = f"The model gave no answer. {error}"
    return AnalysisResult(rule_correction(facts), why_no_model=one_line(context.masker.mask(why), 600))


def _ask_model(context: Context, prompt: str, task_id: int) -> str:
    analysis = context.settings.analysis
    allowance = _allowance(context)
    assert analysis is not None
    release_connection()
    if analysis.agent:
        return _ask_agent(context, analysis.agent, prompt, allowance, task_id)
    return _ask_endpoint(
        context, Endpoint(analysis.base_url or "", analysis.model, analysis.api_key_env), prompt
    )


def _allowance(context: Context) -> budgets.Allowance:
    daily = context.settings.budget
    limits = (Harness.from_merged({}), budgets.Spend(today=spent_today(context.project)))
    if ceiling := budgets.reached_ceiling(*limits, daily.daily_usd, daily.daily_tokens):
        raise Refused(f"It was not asked: {ceiling}.")
    return budgets.allowance(*limits, daily.daily_usd, daily.daily_tokens)


def _record_usage(context: Context, usage: Usage) -> None:
    context.project.analysis_usage.create(
        input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cost_usd=usage.cost_usd
    )


def _ask_endpoint(context: Context, endpoint: Endpoint, prompt: str) -> str:
    """Asks on its own thread, so that a server that hangs holds up neither the goal nor a shutdown."""
    reply: Future[tuple[str, Usage]] = Future()

    def fetch() -> None:
        try:
            reply.set_result(complete(endpoint, [{"role": "user", "content": prompt}]))
        except Exception as error:
            reply.set_exception(ChatError(str(error)))

    threading.Thread(target=fetch, name="analysis", daemon=True).start()
    deadline = time.monotonic() + ANSWER_SECONDS
    while not wait([reply], timeout=0.2).done:
        if context.should_stop():
            raise Stopped
        if time.monotonic() > deadline:
            raise ChatError(f"It took over {format_duration(ANSWER_SECONDS)}.")
    text, usage = reply.result()
    _record_usage(context, usage)
    return text


def _ask_agent(context: Context, name: str, prompt: str, allowance: budgets.Allowance, task_id: int) -> str:
    """The agent may read a copy of the main branch, which is thrown away with all that it writes."""
    agent = registry_for(context.project)[name]
    folder = context.folder / f"analysis-{task_id}"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        worktree = stack.enter_context(throwaway(context.repository, folder / "main", context.tip()))
        request = AgentRequest(
            agent=agent,
            entry=AgentEntry(name),
            prompt=prompt,
            worktree=worktree.path,
            lock_path=folder / "lock",
            environment=context.environment(worktree.path),
            autonomy=Autonomy.ASSISTED,
            timeout_seconds=ANSWER_SECONDS,
            max_cost_usd=allowance.cost_usd,
            max_tokens=allowance.tokens,
        )
        result = run_agent(request, _SilentListener(context))
        _record_usage(context, result.usage)
    if result.ending is Ending.STOPPED:
        raise Stopped
    if result.ending is not Ending.SUCCEEDED:
        raise Refused(f"{name}: {result.detail}")
    return result.said


@dataclass(frozen=True)
class _SilentListener:
    """Only the agent's final message matters, and it is granted nothing."""

    context: Context

    def entries(self, entries: list[Entry]) -> None: ...

    def usage(self, usage: Usage) -> None: ...

    def silence(self, seconds: float, busy: bool) -> None: ...

    def permission(self, request: PermissionRequest) -> bool:
        return False

    def should_stop(self) -> bool:
        return self.context.should_stop()
