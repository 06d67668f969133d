"""Just enough of the shell's grammar to take a gate's command apart and keep each word as it was typed."""

import re
from dataclasses import dataclass

_WORD = r"""(?:\$\([^()]*\)|`[^`]*`|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|<>()\\])+"""
_TOKEN = rf"(?P<redirect>[\d&]?[<>]+&?\s*{_WORD})|(?P<then>&&|\|\||[;|&\n])|#.*|(?P<word>{_WORD})"
_PREPARING = {"cd", "pushd", "export", "source", ".", "set", "unset", "ulimit", "umask", "mkdir", "eval"}
ASSIGNMENT = r"[A-Za-z_]\w*="


@dataclass(frozen=True)
class SimpleCommand:
    words: tuple[str, ...]
    then: str  # the operator after it; empty for the last

    @property
    def prepares(self) -> bool:
        """Whether it only sets the scene for the steps after it."""
        return self.words[0] in _PREPARING or all(re.match(ASSIGNMENT, word) for word in self.words)


def simple_commands(command: str) -> list[SimpleCommand]:
    """The command's steps, without redirections, comments and grouping."""
    steps = []
    words: list[str] = []
    for token in re.finditer(_TOKEN, command.replace("\\\n", " ")):
        if token["word"]:
            words.append(token["word"])
        elif token["then"] and words:
            steps.append(SimpleCommand(tuple(words), token["then"]))
            words = []
    return [*steps, SimpleCommand(tuple(words), "")] if words else steps
