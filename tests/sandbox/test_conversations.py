"""In the full tier an agent sees its own worktree's conversations alone, and the user gets them too."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from supervision.agents.conversations import take_over_command
from tests.support.agents import attempt, registry_of
from tests.support.repos import write_files

SAVED = {
    "claude-cli": (".claude", "projects/-other/a.jsonl", "history.jsonl", "file-history/a/b"),
    "codex-cli": (".codex", "sessions/2026/01/02/a.jsonl", "history.jsonl", "state_5.sqlite-wal"),
    "gemini-cli": (".gemini", "tmp/other/chats/a.jsonl", "history/other/a"),
    "copilot-cli": (".copilot", "session-state/a/events.jsonl", "session-store.db"),
    "opencode-cli": (".local/share/opencode", "opencode.db", "storage/message/a.json", "snapshot/a/b"),
}


def work(machine, script, name="codex-cli"):
    write_files(machine.home, {"bin/mine.sh": f"{script}\ntrue"})
    entry = f'[agents.{name}]\ncommand = ["sh", "{machine.home}/bin/mine.sh"]\nprotocol = "text"'
    agent, shell = registry_of(machine.folder, entry)[name], machine.shell()
    attempt(agent, machine.folder, worktree=shell.worktree, environment=shell.env, sandbox=shell.sandbox)
    return registry_of(machine.folder, "")[name]


def seen(machine):
    return (machine.worktree / "seen").read_text()


@pytest.mark.parametrize("name", SAVED)
def test_other_conversations_are_hidden_and_the_sign_in_is_shared(full, name):
    folder, *saved = SAVED[name]
    write_files(full.home / folder, {"auth.json": "word: token\n"} | dict.fromkeys(saved, "word: private\n"))
    work(full, f"grep -rh word: ~/{folder} > seen; cd ~/{folder}; echo new > a; mv a auth.json", name)

    assert seen(full) == "word: token\n"
    assert (full.home / folder / "auth.json").read_text() == "new\n"
    assert {(full.home / folder / path).read_text() for path in saved} == {"word: private\n"}


def test_a_conversation_goes_on_between_the_agent_and_a_person(full):
    transcript = full.home / ".codex/sessions/day/a.jsonl"
    work(full, "cd ~/.codex/sessions; mkdir day; echo agent > day/a.jsonl")
    with transcript.open("a") as file:
        file.write("person\n")
    work(full, "cat ~/.codex/sessions/day/a.jsonl > seen")
    assert seen(full) == "agent\nperson\n"


def test_on_another_disk_a_copy_grows_until_a_person_has_added_to_it(full, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    transcript = full.home / ".codex/sessions/a.jsonl"
    for _ in range(2):
        work(full, "echo agent >> ~/.codex/sessions/a.jsonl")
    with transcript.open("a") as file:
        file.write("person\n")
    work(full, "echo agent >> ~/.codex/sessions/a.jsonl")
    assert transcript.read_text() == "agent\nagent\nperson\n"


def test_only_new_transcripts_reach_the_users_folder(full):
    sessions = full.home / ".codex/sessions"
    write_files(sessions, {"a.jsonl": "the user's"})
    (sessions / "linked").symlink_to(full.home)
    script = "mkdir linked; for f in a.jsonl b.jsonl c.md linked/d.json; do echo agent > $f; done"
    work(full, f"cd ~/.codex/sessions; {script}; ln -s ~/notes.txt e.jsonl")

    assert sorted(path.name for path in sessions.iterdir()) == ["a.jsonl", "b.jsonl", "linked"]
    assert (sessions / "a.jsonl").read_text() == "the user's"
    assert not (full.home / "d.json").exists()


def test_opencode_is_taken_over_with_the_worktrees_database(full):
    agent = work(full, 'touch "$OPENCODE_DB" && echo "$OPENCODE_DB" > seen', "opencode-cli")
    command = take_over_command(agent, "s1", full.worktree)
    assert command == f"OPENCODE_DB={seen(full).strip()} opencode --session s1"


def test_opencode_keeps_a_database_that_holds_its_sign_in(full):
    folder = full.home / ".local/share/opencode"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database:
        database.executescript("CREATE TABLE credential (value); INSERT INTO credential VALUES ('made-up')")
    agent = work(full, f'grep -c made-up "${{OPENCODE_DB:-{folder}/opencode.db}}" > seen', "opencode-cli")
    assert (seen(full), take_over_command(agent, "s1", full.worktree)) == ("1\n", "opencode --session s1")
