"""Telling a command that never started from one that ran and failed."""

import re

from supervision.engine.text import one_line, printable

# A launcher that gives up says little. Longer output comes from something that ran.
MAX_CHARS = 8_000

_SHELL_CODES = {
    126: "A program in the command can't be executed",
    127: "A program in the command wasn't found",
}
_SHELL_SAYS = re.compile(
    r"^.*(?:not found|No such file or directory|Permission denied|bad interpreter).*", re.M
)
_LAUNCHER_SAYS = (
    r"\S*(?:python|pypy)[\d.]*: (?:No module named |can't open file |Error while finding module spec)",
    r"ImportError: Couldn't import Django",
    r"(?:npm (?:ERR!|error) |\s*ERR_PNPM_NO_SCRIPT\s+)[Mm]issing script",
    r"npm (?:ERR!|error) (?:enoent .*package\.json|could not determine executable to run)",
    r"\s*ERR_PNPM_(?:NO_IMPORTER_MANIFEST_FOUND|RECURSIVE_EXEC_FIRST_FAIL\s+Command .* not found)",
    r'error:? (?:Command|Script not found) "',
    r"Usage Error: Couldn't find (?:a script named|the node_modules state file)",
    r"g?make: \*\*\* (?:No rule to make target [`'][^']*'\.|No targets specified and no makefile)",
    r"g?make(?:\[\d+\])?: \*\*\* .*Error 12[67]$",
    r"error: (?:Failed to spawn: |no such (?:sub)?command|could not find `Cargo\.toml`)",
    r"error: rustup could not choose a version",
    r"Command not found: ",
    r"go: (?:go\.mod file not found|cannot find main module)",
    r"pattern \S+: directory prefix \S+ does not contain main module",
    r"error: Justfile does not contain recipe",
)
_LAUNCHER_LINE = re.compile(f"^(?:{'|'.join(_LAUNCHER_SAYS)}).*", re.M)
# Tests that ran may quote any of those lines.
_TESTS_RAN = re.compile(
    r"\b\d+ (?:passed|failed|passing|failing)\b|^Ran \d+ test|^\s*--- FAIL|^not ok ", re.M
)


def start_failure(exit_code: int, output: str) -> str | None:
    """The line that shows that the command couldn't start. `output` is its last MAX_CHARS or so."""
    if exit_code == 0:
        return None
    text = printable(output)
    if exit_code in _SHELL_CODES:
        said = _SHELL_SAYS.findall(text)
        return one_line(said[-1]) if said else f"{_SHELL_CODES[exit_code]} (exit {exit_code})."
    if len(output) >= MAX_CHARS or _TESTS_RAN.search(text) or not (match := _LAUNCHER_LINE.search(text)):
        return None
    shell = _SHELL_SAYS.search(text) if "Error 12" in match[0] else None
    return one_line((shell or match)[0])
