"""Whether a gate can start on this machine, found without running it."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from supervision.engine.settings import Gate
from supervision.engine.text import one_line
from supervision.processes.environment import user_environment
from supervision.processes.launcher import LaunchOptions, capture
from supervision.processes.sandbox.grants import UNCONFINED, Purpose
from supervision.workspace.commands.python_paths.venvs import users_venv
from supervision.workspace.config.toolchains import node_scripts

_SEPARATORS = {"&&", ";", "|", "&", "("}
_WRAPPERS = {"env", "exec", "time", "nice", "!"}
_BUILT_IN = {":", "[", "echo", "exit", "false", "printf", "set", "test", "true", "ulimit", "umask", "unset"}
# After one of these only the shell knows what runs, or where it is found.
_OPAQUE = {".", "source", "eval", "export", "if", "for", "while", "until", "case", "{", "command", "trap"}
_HOW_TO_INSTALL = {
    "pytest": "Install it in the project's virtual environment with `pip install pytest`",
    "uv": "Install it with `pipx install uv`",
    "poetry": "Install it with `pipx install poetry`",
    "pdm": "Install it with `pipx install pdm`",
    "pipenv": "Install it with `pipx install pipenv`",
    "python": "Write `python3`, or activate the project's virtual environment",
    "go": "Install Go",
    "cargo": "Install Rust with rustup",
    **dict.fromkeys(("node", "npm", "npx"), "Install Node.js"),
    **dict.fromkeys(("pnpm", "yarn"), "Install it with `corepack enable`"),
}
_FINDS_MODULE = "import importlib.util as u, sys; sys.exit(3 * (not u.find_spec(sys.argv[1])))"


def gate_problem(gate: Gate, root: Path, *, setup: str | None = None) -> str | None:
    """Why it can't start and what to do, or None if nothing shows. The gate itself is not run.

    What the project's `setup` may yet install is given the benefit of the doubt.
    """
    if complaint := _syntax_error(gate.command):
        return f"The shell can't read its command: {complaint}. Correct `command` in zqk.toml."
    env = user_environment()
    if venv := users_venv(env, root):
        env["PATH"] = f"{venv / 'bin'}:{env.get('PATH', '')}"
    folder = root
    for words in _simple_commands(gate.command):
        if words[0] == "cd":
            folder = folder.joinpath(*words[1:2])
            if not setup and not folder.is_dir():
                return f"There is no folder {folder}. Correct `command` in zqk.toml."
        elif problem := _program_problem(words, folder, env, setup or ""):
            return problem
    return None


def _syntax_error(command: str) -> str:
    if "\0" in command:
        return "it holds a NUL character"
    checked = subprocess.run(["/bin/sh", "-n"], input=command.encode(), capture_output=True, check=False)
    return one_line(checked.stderr.decode(errors="replace")) if checked.returncode else ""


def _simple_commands(command: str) -> Iterator[list[str]]:
    """Each program with its arguments, for as far as they can be told without running anything."""
    plain = re.split(r"\|\||<<|[$`~]|\(\)|\bPATH=", command.replace("\\\n", " "))
    for line in plain[0].splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words: list[str] = []
        with suppress(ValueError):  # a quotation that runs past the line
            for word in lexer:
                if word in _SEPARATORS:
                    yield from [words] if words else []
                    words = []
                elif word == ")" or (not words and (word in _OPAQUE or word.startswith("-"))):
                    return
                elif words or not (word in _WRAPPERS or re.match(r"\w+=", word)):
                    words.append(word)
            is_cut_short = len(plain) > 1 and plain[0].endswith(line)
            yield from [words] if words and not is_cut_short else []
            continue
        return


def _program_problem(words: list[str], folder: Path, env: Mapping[str, str], setup: str) -> str | None:
    program = words[0]
    if program in _BUILT_IN:
        return None
    if "/" in program:
        if shutil.which(folder / program) or (setup and not (folder / program).exists()):
            return None
        if (folder / program).exists():
            return f"{program} is not executable. Run `chmod +x {shlex.quote(program)}` and commit that."
        return f"There is no {program} in {folder}. Correct `command`, or add a `setup` that makes it."
    setup_installs_python = re.search(r"\b(?:pip3?|uv|poetry|pdm|pipenv|venv)\b", setup)
    path = shutil.which(program, path=env.get("PATH"))
    if path is None:
        if setup_installs_python and not re.search(rf"(?:^|[(&;] *){re.escape(program)} ", setup):
            return None
        advice = _HOW_TO_INSTALL.get(program, "Install it")
        return f"`{one_line(program, 80)}` is not on the PATH. {advice}, or change the gate in zqk.toml."
    if program in ("npm", "pnpm", "yarn"):
        return _script_problem(words[1:], folder)
    if program.startswith("python") and words[1:2] == ["-m"] and words[2:] and not setup_installs_python:
        return _module_problem(path, words[2].partition(".")[0], folder, env)
    return None


def _script_problem(arguments: list[str], folder: Path) -> str | None:
    wanted = arguments[1:] if arguments[:1] == ["run"] else arguments * (arguments == ["test"])
    if len(wanted) != 1 or wanted[0] in node_scripts(folder):
        return None
    return f'{folder / "package.json"} has no script "{wanted[0]}". Add it, or change the gate in zqk.toml.'


def _module_problem(python: str, module: str, folder: Path, env: Mapping[str, str]) -> str | None:
    with suppress(OSError):
        asked = [python, "-B", "-c", _FINDS_MODULE, module]
        options = LaunchOptions(env, UNCONFINED)
        if capture(asked, folder=folder, purpose=Purpose.PROBE, options=options, timeout=20).exit_code == 3:
            return (
                f"{python} has no module {module}. Activate the project's virtual environment before "
                f"starting ZQK, or install it with `{shlex.join([python, '-m', 'pip', 'install', module])}`."
            )
    return None
