"""Parsing a source file, in the language that its name shows."""

from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_GRAMMARS = {  # file endings: the grammar's package, and its function
    ".py .pyi": ("python", "language"),
    ".go": ("go", "language"),
    ".js .jsx .mjs .cjs": ("javascript", "language"),
    ".ts .mts .cts": ("typescript", "language_typescript"),
    ".tsx": ("typescript", "language_tsx"),
    ".rs": ("rust", "language"),
    ".c": ("c", "language"),
    ".h .cc .cpp .cxx .hh .hpp": ("cpp", "language"),
    ".java": ("java", "language"),
}


def parse(name: str, content: bytes) -> "Node | None":
    """Returns the root of the syntax tree, or None for a language that has no grammar here."""
    suffix = PurePosixPath(name).suffix
    grammar = next((grammar for endings, grammar in _GRAMMARS.items() if suffix in endings.split()), None)
    if grammar is None:
        return None
    from tree_sitter import Parser  # loaded only when there is source to parse

    return Parser(_language(*grammar)).parse(content).root_node


@cache
def _language(package: str, function: str) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{package}"), function)())
