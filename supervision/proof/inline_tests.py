"""Tests that live inside source files: Rust's test modules, and examples in doc comments and docstrings."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from supervision.proof.definitions import qualified_name
from supervision.proof.syntax import (
    Replacement,
    Source,
    descendants,
    field_text,
    is_docstring,
    line_of,
    text_of,
)

RUST_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b")
_RUST_TEST_ONLY = re.compile(r"#\[cfg\((?:all\()?test\b")
_EXAMPLE_MARKS = {"python": ">>>", "rust": "```"}


def with_tests_of(code: Source, tests: Source) -> bytes:
    """The file `code`, with the inline tests of its other version in place of its own."""
    edits: list[Replacement] = [
        (item[0].start_byte, item[-1].end_byte, b"") for item in rust_test_items(code)
    ]
    taken = [(start, end) for start, end, _ in edits]
    theirs = _docs(tests)
    mark = _EXAMPLE_MARKS.get(code.language, "").encode()
    for name, (start, end, _) in _docs(code).items():
        if name not in theirs or any(first <= start <= last for first, last in taken):
            continue
        other = tests.content[theirs[name][0] : theirs[name][1]]
        if mark not in other + code.content[start:end]:
            continue
        if code.language == "python" and start == end:
            other += b"\n" + code.content[code.content.rfind(b"\n", 0, start) + 1 : start]
        edits.append((start, end, other or (b'""' if code.language == "python" else b"")))
    added = [tests.content[item[0].start_byte : item[-1].end_byte] for item in rust_test_items(tests)]
    return b"\n".join([code.edited(edits), *added])


def without_tests(source: Source) -> Source:
    edits = [(item[0].start_byte, item[-1].end_byte, b"") for item in rust_test_items(source)]
    return Source(source.path, source.edited(edits)) if edits else source


def rust_test_items(source: Source) -> Iterator[list[Node]]:
    """Each top-level item that exists only for tests, with its attributes."""
    if source.language != "rust" or source.root is None:
        return
    attributes: list[Node] = []
    for node in source.root.named_children:
        if node.type == "attribute_item":
            attributes.append(node)
        elif "comment" not in node.type:
            texts = [text_of(attribute) for attribute in attributes]
            is_marked = any(RUST_TEST.match(text) or _RUST_TEST_ONLY.match(text) for text in texts)
            if is_marked or (node.type == "mod_item" and field_text(node, "name") in ("test", "tests")):
                yield [*attributes, node]
            attributes = []


def examples(source: Source) -> Iterator[tuple[str, int, str]]:
    """The name of each item with examples, its line, and the examples' text."""
    mark = _EXAMPLE_MARKS.get(source.language)
    if not mark or mark.encode() not in source.content:
        return
    for name, (start, end, line) in _docs(source).items():
        text = source.content[start:end].decode(errors="replace")
        found = re.findall(r">>>.*(?:\n.*\S.*)*" if source.language == "python" else r"(?s)```.*?```", text)
        if found:
            yield name.rpartition(".")[2], line, " ".join(" ".join(found).replace('"""', "").split())


def _docs(source: Source) -> dict[str, tuple[int, int, int]]:
    """By item, the span of its documentation and its line. The span is empty where it has none."""
    docs: dict[str, tuple[int, int, int]] = {}
    if source.root is None or source.language not in _EXAMPLE_MARKS:
        return docs
    for node in descendants(source.root):
        span = _docstring(node) if source.language == "python" else _doc_comment(node)
        if span:
            docs.setdefault(qualified_name(node) or "(module)", (*span, line_of(node)))
    return docs


def _docstring(node: Node) -> tuple[int, int] | None:
    body = node if node.type == "module" else None
    if node.type in ("function_definition", "class_definition"):
        body = node.child_by_field_name("body")
    first = next((child for child in body.named_children if child.type != "comment"), None) if body else None
    if first is None or (node is not body and first.start_point[0] == node.start_point[0]):
        return None
    return first.start_byte, first.end_byte if is_docstring(first) else first.start_byte


def _doc_comment(node: Node) -> tuple[int, int] | None:
    if node.type == "source_file":
        lines = [child for child in node.children if text_of(child).startswith("//!")]
        return (lines[0].start_byte, lines[-1].end_byte) if lines else (0, 0)
    if node.type not in ("function_item", "struct_item", "enum_item", "trait_item", "macro_definition"):
        return None
    lines = []
    above = node.prev_sibling
    while above and (text_of(above).startswith("///") or (above.type == "attribute_item" and not lines)):
        if above.type != "attribute_item":
            lines.append(above)
        above = above.prev_sibling
    return (lines[-1].start_byte, lines[0].end_byte) if lines else (node.start_byte, node.start_byte)
