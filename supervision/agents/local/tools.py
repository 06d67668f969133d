"""The local agent's tools. The file tools stay inside the worktree; `run` can't, so it asks first."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.workspace.files.paths import inside

MAX_RESULT_CHARS = 16_000  # local models have small contexts
MAX_FILE_BYTES = 8 * 1024 * 1024
RUN_SECONDS = 900

_TYPES = {"start_line": int}  # every other parameter is text
_JSON_TYPES = {int: "integer", str: "string"}


class ToolError(Exception):
    """Goes back to the model, which may try again."""


@dataclass(frozen=True)
class Tool:
    function: Callable[..., str]
    name: str
    kind: str  # as ACP names it
    description: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def needs_permission(self) -> bool:
        return self.kind == "execute"

    @property
    def parameters(self) -> dict[str, type]:
        return {name: _TYPES.get(name, str) for name in self.required + self.optional}

    def schema(self) -> dict[str, Any]:
        properties = {name: {"type": _JSON_TYPES[kind]} for name, kind in self.parameters.items()}
        parameters = {"type": "object", "properties": properties, "required": self.required}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def title(self, arguments: Mapping[str, Any]) -> str:
        subject = arguments.get("path") or arguments.get("command") or "."
        return f"{self.name.capitalize()} {one_line(subject)}"

    def use(self, worktree: Path, arguments: Mapping[str, Any]) -> str:
        try:
            return self.function(worktree, **arguments)
        except OSError as error:
            raise ToolError(f"{error.strerror}.") from error
        except UnicodeError as error:
            raise ToolError("That is not UTF-8 text.") from error
        except (Refused, ValueError) as error:
            raise ToolError(str(error)) from error


def parse_call(name: str, spelled: str) -> tuple[Tool, dict[str, Any]]:
    if (tool := TOOLS.get(name)) is None:
        raise ToolError(f'There is no tool "{one_line(name)}". The tools are {", ".join(TOOLS)}.')
    try:
        given = json.loads(spelled or "{}", strict=False)  # small models leave newlines unescaped
    except (ValueError, RecursionError) as error:
        raise ToolError(f"The arguments are not valid JSON: {error}. Call the tool again.") from error
    if not isinstance(given, dict):
        raise ToolError("The arguments must be a JSON object. Call the tool again.")
    arguments = {key: given[key] for key in tool.parameters if given.get(key) is not None}
    for key, kind in tool.parameters.items():
        if (key in arguments or key in tool.required) and not isinstance(arguments.get(key), kind):
            raise ToolError(f'{name} needs "{key}" ({_JSON_TYPES[kind]}). Call the tool again.')
    return tool, arguments


def _confined(worktree: Path, path: str) -> Path:
    target = inside(worktree, path)
    if any(part.lower() == ".git" for part in target.relative_to(worktree.resolve()).parts):
        raise ToolError(".git is git's own. Leave it alone.")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise ToolError(f"{path} is not a regular file.")
    return target


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ToolError(f"The file is over {MAX_FILE_BYTES >> 20} MB. Use run to look at a part of it.")
    return file.read_bytes().decode()


def _read(worktree: Path, path: str, start_line: int = 1) -> str:
    first = max(start_line, 1)
    text = "\n".join(_text_of(_confined(worktree, path)).split("\n")[first - 1 :])
    if len(text) <= MAX_RESULT_CHARS:
        return text or "(empty)"
    shown = text[:MAX_RESULT_CHARS].rsplit("\n", 1)[0]
    following = first + shown.count("\n") + 1
    return f"{shown}\n(cut here; read again with start_line {following} for more)"


def _write(worktree: Path, path: str, content: str) -> str:
    file, encoded = _confined(worktree, path), content.encode()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(encoded)
    return f"Wrote {path}."


def _edit(worktree: Path, path: str, old: str, new: str) -> str:
    file = _confined(worktree, path)
    text = _text_of(file)
    if text.count("\r\n") * 2 > text.count("\n"):  # models write \n whatever the file has
        old, new = (part.replace("\r\n", "\n").replace("\n", "\r\n") for part in (old, new))
    if (found := text.count(old)) != 1:
        raise ToolError(f'"old" must occur exactly once in {path}, and occurs {found} times.')
    file.write_bytes(text.replace(old, new).encode())
    return f"Edited {path}."


def _list(worktree: Path, path: str = ".") -> str:
    children = sorted(child for child in _confined(worktree, path).iterdir() if child.name != ".git")
    names = printable("\n".join(child.name + "/" * child.is_dir() for child in children))
    return f"{names[:MAX_RESULT_CHARS]}\n(cut here)" if len(names) > MAX_RESULT_CHARS else names or "(empty)"


def _run(worktree: Path, command: str) -> str:
    # A file and not a pipe: a server left running in the background would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(
            command,
            shell=True,
            cwd=worktree,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        try:
            ending = f"Exit code {shell.wait(RUN_SECONDS)}."
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
            ending = f"Stopped after {RUN_SECONDS} seconds."
        skipped = output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_RESULT_CHARS))
        tail = printable(output.read(MAX_RESULT_CHARS).decode(errors="replace"))
    return f"{ending}{' The end of its output:' if skipped else ''}\n{tail}".rstrip()


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(_read, "read", "read", "Read a text file.", ("path",), ("start_line",)),
        Tool(_write, "write", "edit", "Create or replace a whole file.", ("path", "content")),
        Tool(_edit, "edit", "edit", "Replace the one place where `old` occurs.", ("path", "old", "new")),
        Tool(_list, "list", "search", "List a folder.", (), ("path",)),
        Tool(_run, "run", "execute", "Run a shell command in the repository's root.", ("command",)),
    )
}
