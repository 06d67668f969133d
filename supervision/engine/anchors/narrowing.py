"""The command that reruns only what failed."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from supervision.engine.anchors.failure import Rerun
from supervision.engine.anchors.runners import RUNNERS, Runner
from supervision.engine.anchors.scanning import matches
from supervision.engine.anchors.shell import ASSIGNMENT, SimpleCommand, simple_commands

_MAX_TESTS = 20
# How make, npm, yarn, tox and `sh -x` show the command that they are about to run.
_ECHO = r"^(?:[>$+] |[\w.-]+: commands\[\d+\]> )?([\w./][\w ./=:,@%+*'\"^&-]*)$"
_CARGO_TARGET = r"(?:-p \w[\w-]* )?(?:--lib|--doc|--(?:bin|test|example|bench) \w[\w-]*)?"
_ECHO_LINES = 40
_LAUNCHER = rf"{ASSIGNMENT}.*|(?:\S*/)?(?:python[\d.]*|uv|poetry|npx|node|bundle|coverage|cross-env|c8|nyc)"


@dataclass(frozen=True)
class _Call:
    lead: tuple[SimpleCommand, ...]  # the steps before it that it may depend on
    program: tuple[str, ...]  # up to and with the runner's own name
    arguments: tuple[str, ...]


def narrow(reruns: Sequence[Rerun], *, command: str, log: str) -> str | None:
    """Names come from the log, which the code under test writes, so they only ever enter as quoted words."""
    usable = [rerun for rerun in dict.fromkeys(reruns) if _is_plain_data(rerun)]
    if not usable:
        return None
    runner = RUNNERS[usable[0].runner]
    chosen = [rerun for rerun in usable if rerun.runner == usable[0].runner][:_MAX_TESTS]
    steps = simple_commands(command)
    call = _call_in(steps, runner) or _call_behind_wrapper(steps, runner, log)
    if call is None:
        return None
    options, passed_on = _split_arguments(call.arguments, runner, keep_paths=not chosen[0].target)
    selection = [shlex.quote(word) for word in runner.select(chosen)]
    if passed_on and "--" not in selection:
        selection.append("--")
    last = [*call.program, *options, *selection, *passed_on]
    return " && ".join(" ".join(words) for words in [*(step.words for step in call.lead), last])


def _is_plain_data(rerun: Rerun) -> bool:
    """Quoting stops the shell, but not a runner that takes a word for an option or a file of options."""
    if rerun.runner == "cargo":  # its target is an option, and its names are paths in the code
        return bool(re.fullmatch(_CARGO_TARGET, rerun.target) and re.fullmatch(r"\w[\w:./]*", rerun.name))
    return (rerun.target + rerun.name).isprintable() and not rerun.target.startswith(("-", "@"))


def _call_in(steps: Sequence[SimpleCommand], runner: Runner) -> _Call | None:
    for position, step in enumerate(steps):
        for end in range(1, len(step.words) + 1):
            if "install" not in step.words and re.search(runner.named, " ".join(step.words[:end])):
                lead = tuple(earlier for earlier in steps[:position] if earlier.then in ("&&", ";", "\n"))
                return _Call(lead, step.words[:end], step.words[end:])
    return None


def _call_behind_wrapper(steps: Sequence[SimpleCommand], runner: Runner, log: str) -> _Call | None:
    """For `make test` and the like: the call that the wrapper echoed, or else the runner's usual one."""
    lead = tuple(takewhile(lambda step: step.prepares, steps))
    wrapper = steps[len(lead)].words if len(steps) > len(lead) else ()
    settings = tuple(takewhile(lambda word: re.match(ASSIGNMENT, word), wrapper))
    call = next(_echoed_calls(log, runner), _Call((), tuple(runner.usual.split()), ()))
    if not call.program:
        return None
    program = call.program
    if runner.usual.startswith("npx") and "npx" not in program:  # a script has node_modules/.bin on its PATH
        own = tuple(takewhile(lambda word: re.match(ASSIGNMENT, word), program))
        if "/" not in program[len(own)] and program[len(own)] != "node":
            program = (*own, "npx", *program[len(own) :])
    return _Call((*lead, *call.lead), (*settings, *program), call.arguments)


def _echoed_calls(log: str, runner: Runner) -> Iterator[_Call]:
    start = "\n".join(line[0] for line in islice(matches(r"^.+", log), _ECHO_LINES))
    for echo in matches(_ECHO, start):
        call = _call_in(simple_commands(echo[1]), runner)
        if not call or echo[1].count("'") % 2 or echo[1].count('"') % 2:
            continue
        if re.search(runner.named, " ".join(call.program[1:])) and not re.fullmatch(
            _LAUNCHER, call.program[0]
        ):
            continue  # a sentence that happens to name the runner
        yield _Call(tuple(step for step in call.lead if step.words[0] == "cd"), call.program, call.arguments)


def _split_arguments(
    words: Sequence[str], runner: Runner, *, keep_paths: bool
) -> tuple[list[str], list[str]]:
    """The options that still apply: the runner's own, and those that it passes on after `--`."""
    kept: tuple[list[str], list[str]] = ([], [])
    side = 0
    pending = list(words)
    while pending:
        word = pending.pop(0)
        name = word.partition("=")[0]
        if word == "--":
            side = int(runner.passes_on)
        elif not word.startswith("-"):
            if re.fullmatch(runner.keeps, word) or (keep_paths and runner.takes_paths):
                kept[side].append(word)
        else:
            has_value = "=" not in word and pending and _is_value(pending[0], name, runner)
            option = [word, pending.pop(0)] if has_value else [word]
            if not re.fullmatch(runner.drops, name):
                kept[side].extend(option)
    return kept


def _is_value(word: str, option: str, runner: Runner) -> bool:
    if word.startswith("-") or re.fullmatch(runner.switches, option):
        return False
    # For an option that the table doesn't know, such as a plugin's, go by the look of the next word.
    return bool(re.fullmatch(runner.valued, option)) or not re.search(r"/|^\W*\.|test|spec|^\$", word)
