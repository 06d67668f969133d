import io
import os

import pytest

from supervision.processes import heartbeat, questions
from zqk_site.cli import main


@pytest.fixture
def beat(tmp_path, monkeypatch):
    file = tmp_path / "tmp" / "heartbeat"
    file.parent.mkdir()
    monkeypatch.setenv(heartbeat.VARIABLE, str(file))
    monkeypatch.setenv(questions.QUESTIONS_LEFT, "3")
    return file


def test_a_turns_questions_are_joined_and_bounded(beat, capsys):
    assert [main(["ask", *words]) for words in (["EUR?"], ["With", "tax?"], ["EUR?"])] == [0, 0, 0]
    assert main(["ask", " "]) == 2
    assert main(["ask", "x" * 3999]) == 2
    assert "the most is 4,000" in capsys.readouterr().err
    assert questions.read_question(beat) == "EUR?\n\nWith tax?"


def test_a_question_is_kept_as_typed_and_may_be_piped(beat, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("€ or ¥?\r\n1. €\r\n".encode("utf-8-sig"))))
    assert [main(["ask", text]) for text in ("-", "- \x1b[1mNet\x1b[0m or “gross”?")] == [0, 0]
    assert questions.read_question(beat) == "€ or ¥?\n1. €\n\n- Net or “gross”?"


def test_a_question_that_cannot_be_saved_says_what_to_do_instead(beat, capsys):
    beat.parent.rmdir()
    assert main(["ask", "EUR?"]) == 2
    assert "End your turn with the question" in capsys.readouterr().err


def test_only_an_agent_with_questions_left_can_ask(beat, monkeypatch, capsys):
    monkeypatch.setenv(questions.QUESTIONS_LEFT, "0")
    assert main(["ask", "EUR?"]) == 2
    assert "as many questions as it may" in capsys.readouterr().err

    monkeypatch.delenv(questions.QUESTIONS_LEFT)
    assert main(["ask", "EUR?"]) == 2
    assert "for an agent inside a run" in capsys.readouterr().err
    assert questions.read_question(beat) == ""


def test_only_a_plain_file_is_read(beat, tmp_path):
    main(["ask", "EUR?"])
    [file] = beat.parent.iterdir()
    (tmp_path / "link").symlink_to(beat.parent)
    assert questions.read_question(tmp_path / "link" / "heartbeat") == ""

    file.symlink_to(file.rename(tmp_path / "elsewhere"))
    assert questions.read_question(beat) == ""

    file.unlink()
    os.mkfifo(file)
    assert questions.read_question(beat) == ""
