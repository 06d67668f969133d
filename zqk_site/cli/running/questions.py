"""Asking the person at the terminal, who may also answer in the browser."""

import select
import sys
import termios
from contextlib import suppress
from datetime import datetime

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Run
from supervision.runs import actions
from zqk_site.cli.terminal import has_terminal, local_actor

_QUESTIONS = {
    Run.Need.CHECKPOINT: "Start {stage}? No cancels the run.",
    Run.Need.PERMISSION: "Allow it, once?",
    Run.Need.HUMAN_TASKS: "Are those done?",
    Run.Need.NO_CHANGE: "Go on with no change?",
    Run.Need.HELD: "Start without that run's work?",
    Run.Need.SUSPECT: "Accept it as it is?",
    Run.Need.SET_UP: "Start anyway?",
    Run.Need.RED_BASE: "Go on in spite of the failures from before this run?",
}

QuestionId = tuple[int, datetime]


class TerminalQuestions:
    """Asks one question at a time, and never blocks while it waits for the answer."""

    def __init__(self) -> None:
        self._has_input = has_terminal()
        self._asked: QuestionId | None = None
        self._request_id: int | None = None
        self._declined: set[QuestionId] = set()

    def is_unanswerable(self, run: Run) -> bool:
        """Says whether the run needs a person for something that can't be settled here."""
        return _needs_person(run) and not self._can_ask(run)

    def ask(self, runs: list[Run]) -> None:
        waiting = [run for run in runs if _needs_person(run) and self._can_ask(run)]
        for run in waiting:
            if _question_id(run) == self._asked:
                self._read_answer(run)
                return
        if waiting:
            self._print_question(waiting[0])

    def _can_ask(self, run: Run) -> bool:
        return self._has_input and run.need in _QUESTIONS and _question_id(run) not in self._declined

    def _print_question(self, run: Run) -> None:
        if self._asked:
            # The last question was answered elsewhere, so what was typed for it must not answer this one.
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        self._asked = _question_id(run)
        question = _QUESTIONS[Run.Need(run.need)].format(stage=run.stage)
        if run.need == Run.Need.PERMISSION:
            request = run.permission_requests.latest("pk")
            self._request_id = request.pk
            question = f"{request.detail}\n{question}"
        print(printable(f"{run.change.name}: {question} [y/n] "), end="", file=sys.stderr, flush=True)

    def _read_answer(self, run: Run) -> None:
        if not select.select([sys.stdin], [], [], 0)[0]:
            return
        line = sys.stdin.readline()
        self._has_input = bool(line)
        self._asked = None
        answer = line.strip().lower()
        if answer in ("y", "yes", "n", "no"):
            with suppress(Refused):  # Someone has just answered elsewhere.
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
            self._declined.add(_question_id(run))


def _needs_person(run: Run) -> bool:
    """A run that is being cancelled or taken over waits for its worker, not for an answer."""
    return bool(run.need) and not run.order


def _question_id(run: Run) -> QuestionId:
    return run.pk, run.state_since
