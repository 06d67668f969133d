"""Compare three ways to retry, on seeded bugs, against an OpenAI-compatible server.

The model's code is run on this machine. Use a container unless you trust the model.
"""

import argparse
import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from supervision.agents.agent import Endpoint
from supervision.agents.chat import ChatError, complete
from supervision.engine.anchors import Findings
from supervision.engine.causes import Cause
from supervision.engine.delta import compare
from supervision.engine.hypotheses import form_hypothesis
from supervision.engine.patches import parse_patch
from supervision.engine.prompts import FailedGate, LastAttempt, RetryNotes, StageBrief, build_prompt
from supervision.engine.prompts.quoting import fenced
from supervision.engine.stages import StageName
from supervision.engine.text import printable
from supervision.workspace.commands.gate_logs import read_findings
from tests.benchmarks.seeded_bugs import TASKS
from tests.support.repos import write_files

GATE = "python -m pytest"
GATE_SECONDS = 30
TAIL_CHARACTERS = 7000  # about the 2,000 tokens that a contrastive retry may add
CODE_BLOCK = re.compile(r"^ *```\w*[ \r]*\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Checked:
    """A version of the task's file, and what the gate made of it."""

    code: str
    passed: bool
    timed_out: bool
    log_tail: str
    findings: Findings


@dataclass(frozen=True)
class Attempt:
    result: Checked
    words: str = ""
    tokens_in: int | None = 0  # None where the server doesn't say
    tokens_out: int | None = 0


@dataclass(frozen=True)
class Score:
    style: str
    tasks: int
    solved: int
    solved_by_retry: int
    attempts: int
    tokens_in: int | None
    tokens_out: int | None


def check(task, code):
    with tempfile.TemporaryDirectory() as name:
        folder, log = Path(name), Path(name, "gate.log")
        write_files(folder, {task.file: code, f"test_{task.file}": task.tests, "pytest.ini": ""})
        status = run_gate(folder, log)
        findings = read_findings(log, command=GATE, exit_code=1 if status is None else status, repo=folder)
        tail = printable(log.read_bytes()[-TAIL_CHARACTERS:].decode(errors="replace"))
    # Code that exits on import ends the gate with 0 as well.
    passed = status == 0 and f" {len(task.checks)} passed" in tail
    return Checked(code, passed, status is None, tail, findings)


def run_gate(folder, log):
    """Its exit status, or None if it ran out of time. It gets none of the environment, and so no key."""
    with log.open("wb") as output:
        try:
            return subprocess.call(
                [sys.executable, *GATE.split()[1:]],
                cwd=folder,
                env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=GATE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return None


def same_prompt(task, history):
    return build_prompt(brief(task))


def log_tail(task, history):
    tail = fenced(history[-1].result.log_tail)
    return f"{build_prompt(brief(task))}\nThe last attempt failed. The end of its output:\n\n{tail}\n"


def contrastive(task, history):
    """`history` starts with the seeded code, which stands for the base."""
    hypotheses = []
    for before, after in pairwise(history):
        delta = compare(before.result.findings.anchors, after.result.findings.anchors)
        patch = patch_of(task.file, before.result.code, after.result.code)
        hypotheses.append(form_hypothesis(parse_patch(patch), after.words, {"tests": delta}))
    last = history[-1].result
    gate = FailedGate(
        name="tests",
        delta=delta,
        timed_out=last.timed_out,
        log_tail=last.log_tail,
        narrowed_command=last.findings.narrow or "",
    )
    ending = LastAttempt(number=len(history) - 1, agent="model", cause=Cause.GATE_FAILED)
    return build_prompt(brief(task), RetryNotes(last=ending, failed_gates=[gate], hypotheses=hypotheses))


STYLES = {"same prompt": same_prompt, "log tail": log_tail, "contrastive": contrastive}


def brief(task):
    return StageBrief(
        stage=StageName.APPLY,
        change=f"fix-{task.name}",
        folder=f"openspec/changes/fix-{task.name}",
        proposal=task.report,
        tasks=f"- [ ] 1.1 Fix {task.file}",
        gate_commands=[GATE],
    )


def patch_of(file, before, after):
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{file}", f"b/{file}")
    return f"diff --git a/{file} b/{file}\n{''.join(lines)}" if before != after else ""


def attempt(endpoint, task, code, prompt):
    """A new conversation each time, as in a run. An answer with no code leaves the file as it was."""
    request = (
        f"{prompt}\nYou have no tools here, and needn't tick the task. `{task.file}` now holds:\n\n"
        f"{fenced(code, 'python')}\n\nAnswer with the whole new file in one code block."
    )
    answer, usage = complete(endpoint, [{"role": "user", "content": request}])
    answer = printable(answer.rpartition("</think>")[2])
    written = max(CODE_BLOCK.findall(answer), key=len, default=code)
    return Attempt(check(task, written), CODE_BLOCK.sub("", answer), usage.input_tokens, usage.output_tokens)


def solve(endpoint, task, most_attempts):
    """Each style's attempts. They share the first, so that only their retries tell them apart."""
    base = Attempt(check(task, task.seeded))
    first = attempt(endpoint, task, task.seeded, build_prompt(brief(task)))
    histories = {style: [base, first] for style in STYLES}
    for style, history in histories.items():
        while not history[-1].result.passed and len(history) <= most_attempts:
            history.append(attempt(endpoint, task, history[-1].result.code, STYLES[style](task, history)))
    return {style: history[1:] for style, history in histories.items()}


def score(style, outcomes):
    runs = [outcome[style] for outcome in outcomes]
    solved = [run for run in runs if run[-1].result.passed]
    attempts = [one for run in runs for one in run]
    return Score(
        style,
        tasks=len(runs),
        solved=len(solved),
        solved_by_retry=sum(len(run) > 1 for run in solved),
        attempts=len(attempts),
        tokens_in=total([one.tokens_in for one in attempts]),
        tokens_out=total([one.tokens_out for one in attempts]),
    )


def total(counts):
    return None if None in counts else sum(counts)


def table(scores):
    rows = [("style", "solved", "by a retry", "attempts", "tokens in", "tokens out")]
    for one in scores:
        tokens = ("unknown" if count is None else f"{count:,}" for count in (one.tokens_in, one.tokens_out))
        rows.append((one.style, f"{one.solved}/{one.tasks}", one.solved_by_retry, one.attempts, *tokens))
    return "\n".join(f"{style:<12}" + "".join(f"{cell:>12}" for cell in cells) for style, *cells in rows)


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def parse_options(argv):
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind, default, meaning in (
        ("base-url", str, "", "the part before /chat/completions"),
        ("model", str, None, "the model's name"),
        (
            "api-key-env",
            str,
            "ZQK_BENCH_API_KEY" if os.getenv("ZQK_BENCH_API_KEY") else None,
            "the key's variable",
        ),
        ("attempts", positive, 3, "the most attempts at a task, 3 unless given"),
        ("repeats", positive, 1, "how many times to run each task"),
    ):
        variable = f"ZQK_BENCH_{name.upper().replace('-', '_')}"
        given = os.getenv(variable) or default
        parser.add_argument(f"--{name}", type=kind, default=given, help=f"{meaning} (or set {variable})")
    parser.add_argument(
        "--task", action="append", choices=[task.name for task in TASKS], help="only this one"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    options = parser.parse_args(argv)
    if not is_address(options.base_url):
        parser.error("give the server's http:// or https:// address with --base-url or ZQK_BENCH_BASE_URL")
    return options


def is_address(text):
    try:
        address = urlsplit(text)
        return address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        return False


def main(argv=None):
    options = parse_options(argv)
    endpoint = Endpoint(options.base_url, options.model, options.api_key_env)
    tasks = [task for task in TASKS if not options.task or task.name in options.task] * options.repeats
    outcomes = []
    try:
        for number, task in enumerate(tasks, start=1):
            print(f"{number}/{len(tasks)} {task.name}", file=sys.stderr)
            outcomes.append(solve(endpoint, task, options.attempts))
    except (ChatError, KeyboardInterrupt) as error:
        print(f"Stopped after {len(outcomes)} of {len(tasks)} tasks. {error}", file=sys.stderr)
    if outcomes:
        scores = [score(style, outcomes) for style in STYLES]
        print(json.dumps([asdict(one) for one in scores]) if options.json else table(scores))
    return 0 if len(outcomes) == len(tasks) else 1


if __name__ == "__main__":
    sys.exit(main())
