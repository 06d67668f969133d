"""Asking the person at the terminal, who may as well answer in the browser."""

import select
import sys
import termios
from contextlib import suppress

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Run
from supervision.runs import actions
from zqk_site.cli.terminal import local_actor

_QUESTIONS = {
    Run.Need.CHECKPOINT: "Start {stage}? No cancels the run.",
    Run.Need.PERMISSION: "Allow it, once?",
    Run.Need.HUMAN_TASKS: "Are those done?",
    Run.Need.NO_CHANGE: "Go on with no change?",
    Run.Need.HELD: "Start without that run's work?",
}


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


class Asker:
    """One question at a time, and it never blocks."""

    def __init__(self) -> None:
        self._is_heard = has_terminal()
        self._asked: tuple[int, object] | None = None
        self._request_id: int | None = None
        self._declined: set[tuple[int, object]] = set()

    def is_stuck(self, run: Run) -> bool:
        can_ask = self._is_heard and run.need in _QUESTIONS and _occasion(run) not in self._declined
        return bool(run.need) and not can_ask

    def ask(self, runs: list[Run]) -> None:
        waiting = [run for run in runs if run.need and not self.is_stuck(run)]
        if run := next((run for run in waiting if _occasion(run) == self._asked), None):
            self._listen(run)
        elif waiting:
            self._put_question(waiting[0])

    def _put_question(self, run: Run) -> None:
        if self._asked:  # answered elsewhere: a late answer typed here is not one to this question
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        self._asked = _occasion(run)
        question = _QUESTIONS[Run.Need(run.need)].format(stage=run.stage)
        if run.need == Run.Need.PERMISSION:
            request = run.permission_requests.latest("pk")
            self._request_id, question = request.pk, f"{request.detail}\n{question}"
        print(printable(f"{run.change.name}: {question} [y/n] "), end="", file=sys.stderr, flush=True)

    def _listen(self, run: Run) -> None:
        if not select.select([sys.stdin], [], [], 0)[0]:
            return
        line = sys.stdin.readline()
        self._is_heard, self._asked = bool(line), None
        answer = line.strip().lower()
        if answer in ("y", "yes", "n", "no"):
            with suppress(Refused):  # someone has just answered elsewhere
                self._act(run, answer.startswith("y"))

    def _act(self, run: Run, agreed: bool) -> None:
        if run.need == Run.Need.PERMISSION:
            actions.answer_permission(
                run_id=run.pk, actor=local_actor(), granted=agreed, request_id=self._request_id
            )
        elif agreed:
            actions.approve(run_id=run.pk, actor=local_actor(), seen=run.token)
        elif run.need == Run.Need.CHECKPOINT:
            actions.reject(run_id=run.pk, actor=local_actor())
        else:
            self._declined.add(_occasion(run))


def what_next(run: Run) -> str:
    """The command that takes the run on from where this one leaves it."""
    if run.state == Run.State.FAILED:
        decision = run.decisions.last()
        offer = decision.explanation.get("offer") if decision else None
        agent = f" --agent {offer}" if decision and offer not in (None, decision.from_agent) else ""
        return f"For one more attempt: zqk retry {run.pk}{agent}"
    if run.need in _QUESTIONS:
        return f"Run {run.pk} needs a person. Open the dashboard, or: zqk approve {run.pk}"
    if run.is_live and not run.need:
        return f"Run {run.pk} is not over. `zqk serve`, or this command again, carries it on."
    return ""


def _occasion(run: Run) -> tuple[int, object]:
    return run.pk, run.state_since
