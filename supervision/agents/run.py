"""Running one attempt of an agent, from its command line to its result."""

from contextlib import ExitStack
from dataclasses import replace

from supervision.agents.access import agent_sandbox
from supervision.agents.agent import Obstacle
from supervision.agents.codex_key import write_starter
from supervision.agents.contract import AgentRequest, AgentResult, Ending, Listener
from supervision.agents.conversations import Conversations
from supervision.agents.metering import Metering
from supervision.agents.programs import Protocol
from supervision.agents.watch import Watch
from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.text import first_few
from supervision.processes.launcher import LaunchOptions, launch
from supervision.processes.masking import Masker
from supervision.processes.output import pump
from supervision.processes.sandbox.confinement import Confinement, SandboxFailed
from supervision.processes.sandbox.grants import Purpose
from supervision.processes.sandbox.tiers import allows_nesting
from supervision.processes.spawn import ChildProcess
from supervision.processes.stopping import Stopped

_MAY_BE_A_REFUSAL = (Cause.UNKNOWN, Cause.BLOCKED, Cause.NETWORK, Cause.NOT_SIGNED_IN, Cause.NOT_INSTALLED)
_LAST_ERROR_LINES = 20


def run_agent(request: AgentRequest, listener: Listener) -> AgentResult:
    """Returns once the agent and all its descendants are gone. Raises LockBusy, and the listener's errors."""
    result = _run_once(request, listener)
    if request.resume_session and _lost_its_session(request, result):
        return _run_once(replace(request, resume_session=None), listener)
    return result


def _run_once(request: AgentRequest, listener: Listener) -> AgentResult:
    agent = request.agent
    has_own_sandbox = agent.program.unsandboxed_flags or agent.program.unsandboxed_env
    if has_own_sandbox and not allows_nesting(request.sandbox.tier):
        agent = agent.without_own_sandbox()
    environment = agent.environment(request.environment, request.autonomy)
    program = agent.locate(environment, request.worktree)
    if isinstance(program, Obstacle):
        return _never_started(Cause.NOT_INSTALLED, program)
    if obstacle := _oversized_prompt(request):
        return _never_started(Cause.CONTEXT_OVERFLOW, obstacle)
    argv = [str(program), *agent.arguments(request.capped_entry, request.autonomy, request.resume_session)]
    sandbox = agent_sandbox(request.sandbox, agent, request.entry, environment)
    conversations = Conversations(agent, environment, request.worktree, sandbox.tier)
    sandbox = conversations.confine(sandbox)
    environment |= conversations.variables
    if (sign_in := agent.program.key_sign_in) and any(map(environment.get, sign_in.variables)):
        starter = write_starter([str(program), *agent.program.command[1:]], environment, request.worktree)
        sandbox = replace(sandbox, read=(*sandbox.read, starter))
        environment["CODEX_PATH"] = str(starter)
    metering = Metering(request, conversations.log_environment)  # It counts what is logged from now on.
    options = LaunchOptions(environment, sandbox, request.lock_path, listener.should_stop)
    starting = launch(argv, folder=request.worktree, purpose=Purpose.AGENT, options=options)
    with ExitStack() as stack:
        stack.callback(conversations.hand_back)
        try:
            child, confinement = stack.enter_context(starting)
        except Stopped as stop:
            return AgentResult(Ending.STOPPED, str(stop))
        except OSError as error:
            return _failed_to_start(request, argv[0], error)
        masker = request.masker or Masker.for_environment(
            environment, env_files=request.worktree.glob(".env*")
        )
        watch = Watch(request, listener, child, masker, metering)
        exit_code = _drive(request, child, watch)
        watch.collect_question()
    result = replace(watch.result(exit_code), refused_hosts=confinement.refused_hosts)
    return _with_refusals(result, confinement, watch)


def _with_refusals(result: AgentResult, confinement: Confinement, watch: Watch) -> AgentResult:
    """Only the program's own last errors count. One of its tools may be refused much, to no harm."""
    diagnosis = result.diagnosis
    if diagnosis is None or diagnosis.cause not in _MAY_BE_A_REFUSAL:
        return result
    last_errors = "\n".join(watch.turn.latest_stderr.splitlines()[-_LAST_ERROR_LINES:])
    if refusals := confinement.refusals_in(f"{diagnosis.evidence}\n{last_errors}"):
        problem = " ".join(each.problem for each in refusals)
        fix = " ".join(each.fix for each in refusals)
        blocked = Diagnosis(Cause.BLOCKED, f"{problem} {diagnosis.evidence}", fix)
        return replace(result, diagnosis=blocked, detail=blocked.evidence, was_refused=True)
    if diagnosis.cause is Cause.NETWORK and result.refused_hosts:
        fix = (
            f"{diagnosis.fix} The sandbox refused {first_few(result.refused_hosts, 5)}. "
            "If its server is among those, list that in `hosts` in its entry in agents.toml."
        )
        return replace(result, diagnosis=replace(diagnosis, fix=fix))
    return result


def _drive(request: AgentRequest, child: ChildProcess, watch: Watch) -> int | None:
    protocol = request.agent.program.protocol
    if protocol is Protocol.ACP:
        from supervision.agents.acp.driver import drive  # slow to load, so the agent starts meanwhile

        return drive(request, child, watch)
    return pump(
        child,
        stdin=request.agent.standard_input(request.prompt),
        on_output=watch.read,
        should_stop=watch.should_end,
        whole_stdout_lines=protocol is Protocol.JSON_LINES,
    )


def _lost_its_session(request: AgentRequest, result: AgentResult) -> bool:
    """Each program words this differently, but all fail at once, before the model has said anything."""
    is_unexplained = result.diagnosis is not None and result.diagnosis.cause is Cause.UNKNOWN
    return bool(request.agent.program.resume) and is_unexplained and result.was_empty


def _oversized_prompt(request: AgentRequest) -> Obstacle | None:
    limit = request.agent.program.max_prompt_chars
    if limit is None or len(request.prompt) <= limit:
        return None
    return Obstacle(
        f"The prompt has {len(request.prompt):,} characters, and {request.agent.id} takes at most {limit:,}.",
        "Shorten the change's proposal and tasks, or use another agent.",
    )


def _failed_to_start(request: AgentRequest, program: str, error: OSError) -> AgentResult:
    if not request.worktree.is_dir():
        gone = Obstacle(f"The worktree {request.worktree} is gone.", "Run the change again.")
        return _never_started(Cause.UNKNOWN, gone)
    if isinstance(error, SandboxFailed):
        fix = "Check `read`, `write` and `ports` in zqk.toml and agents.toml, and see `zqk doctor`."
        return _never_started(Cause.BLOCKED, Obstacle(f"Can't start {program}: {error.strerror}.", fix))
    if isinstance(error, FileNotFoundError):  # the file itself was just seen
        problem = f"The interpreter on the first line of {program} does not exist."
        return _never_started(Cause.NOT_INSTALLED, Obstacle(problem, "Install it, or reinstall the agent."))
    fix = "Check that it is a program for this machine, and that it may be executed (chmod +x)."
    return _never_started(Cause.BLOCKED, Obstacle(f"Can't start {program}: {error.strerror}.", fix))


def _never_started(cause: Cause, obstacle: Obstacle) -> AgentResult:
    diagnosis = Diagnosis(cause, obstacle.problem, obstacle.fix)
    return AgentResult(Ending.FAILED, obstacle.problem, diagnosis, was_empty=True)
