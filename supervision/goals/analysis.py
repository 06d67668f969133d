"""The analysis asks the project's model for a task, and falls back on the rule."""

import shutil
import threading
import time
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace

from supervision.agents.chat import ChatError, ReplyCutOff, complete
from supervision.agents.contract import AgentRequest, CostReport, Ending, PermissionRequest
from supervision.agents.endpoint import Endpoint
from supervision.agents.run import run_agent
from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.goals.analysis import GoalFacts, analysis_prompt, retry_prompt, rule_correction
from supervision.engine.goals.answer import BadAnswer, Correction, read_answer
from supervision.engine.prices import list_price
from supervision.engine.profiles import LOCAL_PROVIDER, AgentEntry, AgentProfile
from supervision.engine.stages import Autonomy
from supervision.engine.text import one_line
from supervision.engine.transcript import Entry, TokenCount, Usage
from supervision.goals.analysis_spending import ModelCall, metered_call
from supervision.goals.context import GoalContext
from supervision.processes.locks import LockBusy
from supervision.processes.stopping import Stopped
from supervision.runs.config import registry_for
from supervision.runs.reservations import is_on_subscription
from supervision.workspace.git.worktree import throwaway

ANSWER_SECONDS = 300


@dataclass(frozen=True)
class AnalysisResult:
    correction: Correction
    model: str = ""  # empty where the rule wrote it
    why_no_model: str = ""


def analyse(context: GoalContext, facts: GoalFacts, task_id: int) -> AnalysisResult:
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


def _ask_model(context: GoalContext, prompt: str, task_id: int) -> str:
    analysis = context.settings.analysis
    assert analysis is not None
    if analysis.agent:
        return _ask_agent(context, analysis.agent, prompt, task_id)
    endpoint = Endpoint(analysis.base_url or "", analysis.model, analysis.api_key_env)
    # A server that asks for no key can't bill anyone.
    profile = AgentProfile(
        one_line(endpoint.model or ""), "endpoint" if endpoint.api_key_env else LOCAL_PROVIDER
    )
    with metered_call(context, profile) as call:
        try:
            text, usage = _ask_endpoint(context, endpoint, prompt, call)
        except ChatError as error:
            if not isinstance(error, ReplyCutOff):
                call.charge(Usage(), CostReport.NO_REPLY, has_finished=False)
            raise
        if not profile.is_free:
            usage = _priced(usage, profile.id)
        is_known = profile.is_free or usage.cost_usd is not None
        call.charge(usage, CostReport.REPORTED if is_known else CostReport.UNREPORTED, has_finished=True)
    return text


def _priced(usage: Usage, model: str) -> Usage:
    if usage.tokens is None:
        return usage
    price = list_price(model, TokenCount(usage.input_tokens, usage.output_tokens), is_one_request=True)
    return replace(usage, cost_usd=price, is_estimate=price is not None)


def _ask_endpoint(
    context: GoalContext, endpoint: Endpoint, prompt: str, call: ModelCall
) -> tuple[str, Usage]:
    """Asks on its own thread, so that a server that hangs holds up neither the goal nor a shutdown."""
    reply: Future[tuple[str, Usage]] = Future()

    def fetch() -> None:
        try:
            reply.set_result(complete(endpoint, [{"role": "user", "content": prompt}]))
        except ChatError as error:
            reply.set_exception(error)
        except Exception as error:
            reply.set_exception(ChatError(str(error)))

    threading.Thread(target=fetch, name="analysis", daemon=True).start()
    deadline = time.monotonic() + ANSWER_SECONDS
    while not wait([reply], timeout=0.2).done:
        call.keep_reservation()
        if context.should_stop():
            raise Stopped
        if time.monotonic() > deadline:
            raise ReplyCutOff(f"It took over {format_duration(ANSWER_SECONDS)}.")
    return reply.result()


def _ask_agent(context: GoalContext, name: str, prompt: str, task_id: int) -> str:
    """The agent may read a copy of the main branch, which is thrown away with all that it writes."""
    agent = registry_for(context.project)[name]
    folder = context.folder / f"analysis-{task_id}"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        worktree = stack.enter_context(throwaway(context.repository, folder / "main", context.tip()))
        environment = context.environment(worktree.folder)
        on_subscription = is_on_subscription(agent, environment, Autonomy.ASSISTED)
        call = stack.enter_context(metered_call(context, agent.profile, on_subscription=on_subscription))
        request = AgentRequest(
            agent=agent,
            entry=AgentEntry(name),
            prompt=prompt,
            worktree=worktree.folder,
            lock_path=folder / "lock",
            environment=environment,
            sandbox=context.sandbox(worktree.path),
            autonomy=Autonomy.ASSISTED,
            timeout_seconds=ANSWER_SECONDS,
            max_cost_usd=call.allowance.cost_usd,
            max_tokens=call.allowance.tokens,
            overdraft=lambda: call.overdraft,
        )
        result = run_agent(request, _SilentListener(context, call))
        call.charge(result.usage, result.cost_report, has_finished=result.ending is Ending.SUCCEEDED)
    if result.ending is Ending.STOPPED:
        raise Stopped
    if result.ending is not Ending.SUCCEEDED:
        raise Refused(f"{name}: {result.detail}")
    return result.said


@dataclass(frozen=True)
class _SilentListener:
    """Only the agent's final message matters, and it is granted nothing."""

    context: GoalContext
    call: ModelCall

    def entries(self, entries: list[Entry]) -> None: ...

    def usage(self, usage: Usage) -> None:
        self.call.note_usage(usage)

    def silence(self, seconds: float, busy: bool) -> None: ...

    def permission(self, request: PermissionRequest) -> bool:
        return False

    def should_stop(self) -> bool:
        self.call.keep_reservation()
        return self.context.should_stop()
