"""Source files as syntax trees and tokens, so that comments and layout make no difference."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from tree_sitter import Node

from supervision.workspace.code.grammars import parse

Replacement = tuple[int, int, bytes]  # a span of bytes, and what takes its place

_LANGUAGES = {
    "python": ".py",
    "javascript": ".js .jsx .mjs .cjs .ts .mts .cts .tsx",
    "go": ".go",
    "rust": ".rs",
}
_STRINGS = {"string", "interpreted_string_literal", "raw_string_literal", "string_literal", "template_string"}
_STRINGS |= {"char_literal", "rune_literal"}
_NUMBERS = {"integer", "float", "number", "int_literal", "float_literal", "integer_literal"}
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined", "boolean_literal"}
_LAYOUT = {",", ";", "(", ")", "\n", "line_continuation"}
_DIRECTIVE = re.compile(rb"//go:|// *\+build|// *(?:Unordered o|O)utput:|@(?:jest|vitest)-environment")
ASSERTION = re.compile(
    r"(?i:assert|expect|require|should|verify|raises|throws|rejects|must)|^to[A-Z]|^(?:Error|Fatal|Fail)(?:f|Now)?$"
)


class Token(NamedTuple):
    kind: Literal["name", "string", "number", "constant", "word", "structure"]
    text: str

    @property
    def is_literal(self) -> bool:
        return self.kind in ("string", "number", "constant")


@dataclass(frozen=True)
class Source:
    path: str
    content: bytes

    @cached_property
    def language(self) -> str:
        """Empty for one whose tests and functions can't be found."""
        ending = posixpath.splitext(self.path)[1]
        return next((name for name, endings in _LANGUAGES.items() if ending in endings.split()), "")

    @cached_property
    def root(self) -> Node | None:
        return parse(self.path, self.content)

    @cached_property
    def lines(self) -> list[bytes]:
        return self.content.split(b"\n")

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tokens_of(self.root) if self.root else ()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(token.text for token in self.tokens if token.kind == "name")

    def line(self, number: int) -> str:
        """Returns the line without its indentation, or nothing where there is no such line."""
        return b"".join(self.lines[number - 1 : number]).strip().decode(errors="replace")

    def edited(self, edits: Iterable[Replacement]) -> bytes:
        content = self.content
        for start, end, text in sorted(edits, key=lambda edit: edit[:2], reverse=True):
            content = content[:start] + text + content[end:]
        return content


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, in the order of the text."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [child.type for child in node.children] == ["string"]


def tokens_of(*nodes: Node) -> tuple[Token, ...]:
    """Tokens of the kind `structure` keep what parentheses and indentation mean, without their text."""
    tokens: list[Token] = []
    pending: list[Node | None] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        if node is None:
            tokens.append(Token("structure", "end"))
        elif "comment" in node.type:
            if _DIRECTIVE.search(node.text or b""):
                tokens.append(Token("word", text_of(node)))
        elif node.type in _LAYOUT or (is_docstring(node) and b"use strict" not in (node.text or b"")):
            continue
        elif token := _as_token(node):
            tokens.append(token)
        else:
            if not node.type.startswith("parenthesized") and node.named_child_count > 1:
                tokens.append(Token("structure", "begin"))
                pending.append(None)
            pending.extend(reversed(node.children))
    return tuple(tokens)


def _as_token(node: Node) -> Token | None:
    if node.type in _STRINGS and node.is_named:
        return Token("string", unquoted(text_of(node)))
    if node.type in _NUMBERS and node.is_named:
        return Token("number", text_of(node).replace("_", "").removesuffix(".0"))
    if node.type in _CONSTANTS:
        return Token("constant", text_of(node).lower())
    if node.child_count:
        return None
    return Token("name" if node.type.endswith("identifier") else "word", text_of(node))


def unquoted(text: str) -> str:
    quote = re.match(r"[a-zA-Z]{0,2}#*(\"\"\"|'''|[\"'`])", text)
    if not quote:
        return text
    inner = text[quote.end() :].rstrip("#").removesuffix(quote[1])
    return re.sub(r"\\([\"'`\\])", r"\1", inner)


def literals(tokens: Iterable[Token]) -> set[Token]:
    return {token for token in tokens if token.is_literal}


def written(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.kind != "structure"]


def shape(tokens: Iterable[Token]) -> tuple[str, ...]:
    """What stays the same when things are renamed. The names of assertions count."""
    return tuple(
        "_" if token.kind == "name" and not ASSERTION.search(token.text) else token.text
        for token in written(tokens)
    )


def is_subsequence(part: Sequence[object], whole: Sequence[object]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)
