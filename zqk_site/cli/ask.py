"""`zqk ask`: an agent's question to a person. It loads no Django, and needs no database."""

import argparse
import os
import sys
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.processes import heartbeat, questions
from supervision.workspace.files.text import MAX_TEXT_BYTES, decode_text
from zqk_site.cli.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", nargs="+", metavar="TEXT", help="the question and its choices, or - for standard input"
    )


def run(args: argparse.Namespace) -> int:
    heartbeat_file = os.environ.get(heartbeat.VARIABLE)
    questions_left = os.environ.get(questions.QUESTIONS_LEFT)
    if not heartbeat_file or not questions_left:
        raise Refused(
            "`zqk ask` is for an agent inside a run: it pauses the run with a question for a person. "
            "To reply to one, use `zqk answer RUN TEXT`. To tell an agent something, use `zqk say RUN TEXT`."
        )
    if questions_left == "0":
        raise Refused(
            "This run has asked as many questions as it may. Choose the most reasonable reading and say what "
            "you assumed, or stop and say why."
        )
    text = printable(_standard_input() if args.text == ["-"] else " ".join(args.text)).strip()
    if not text:
        raise Refused('The question is empty. Give it in quotes: zqk ask "Which currency?"')
    questions.add_question(Path(heartbeat_file), text)
    say("Your question is saved. End your turn now: your work is kept, and you will be given the answer.")
    return 0


def _standard_input() -> str:
    return decode_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "Standard input")
