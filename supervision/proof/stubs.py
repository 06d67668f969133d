"""The tip's code with its new functions replaced by stubs.

A test of new code fails on the base merely because a name is missing. Here it has to fail for what it checks.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from supervision.proof.definitions import FUNCTIONS, Definition, definitions
from supervision.proof.inline_tests import rust_test_items
from supervision.proof.syntax import Replacement, Source, Token, field_text, shape, text_of, written

_NOT_IMPLEMENTED = re.compile(r"(?i)(?:not ?|un)implemented|todo!")
_RUST_DEFAULTS = (
    r"(?:bool|char|[iuf](?:\d+|size)|String|&(?:'\w+ )?(?:str|\[.*\])|\(\)"
    r"|(?:\w+::)*(?:Option|Vec|VecDeque|HashMap|HashSet|BTreeMap|BTreeSet)<.*>)"
)


@dataclass(frozen=True)
class Stubs:
    before: Sequence[Source]  # the changed source files, as the base has them
    after: Sequence[Source]

    @cached_property
    def _pairs(self) -> list[tuple[Definition | None, Definition]]:
        """Each new or changed definition, after its earlier self. A moved or renamed one is neither."""
        old = {(source.path, name): one for source in self.before for name, one in _own(source).items()}
        new = {(source.path, name): one for source in self.after for name, one in _own(source).items()}
        gone = [one for key, one in old.items() if key not in new]
        gone_by_name = {one.name: one for one in gone}
        gone_shapes = {shape(one.tokens) for one in gone}
        pairs = []
        for key, one in new.items():
            if key not in old and shape(one.tokens) in gone_shapes:
                continue
            earlier = old.get(key) or gone_by_name.get(one.name)
            if earlier is None or earlier.tokens != one.tokens:
                pairs.append((earlier, one))
        return pairs

    @cached_property
    def new_names(self) -> frozenset[str]:
        return frozenset(one.short_name for earlier, one in self._pairs if earlier is None)

    @cached_property
    def changed_names(self) -> frozenset[str]:
        """These include the new names."""
        return frozenset(one.short_name for _, one in self._pairs)

    @cached_property
    def new_constants(self) -> dict[str, tuple[Token, ...]]:
        return {one.short_name: one.tokens for old, one in self._pairs if not old and not one.is_function}

    def files(self, *, stub_changed: bool) -> dict[str, bytes]:
        """New functions return an empty value. Changed ones get their old bodies back, or are emptied too."""
        edits: dict[Source, list[Replacement]] = {}
        has_new_function = any(earlier is None and one.is_function for earlier, one in self._pairs)
        for earlier, one in self._pairs:
            edit = None
            if not one.is_function:
                if earlier and not earlier.is_function and not stub_changed:
                    edit = (one.body.start_byte, one.body.end_byte, earlier.body.text or b"")
                elif earlier is None and not has_new_function and not stub_changed:
                    edit = _stub_value(one)
            elif earlier and not stub_changed:
                edit = _with_old_body(one, earlier)
            elif one.short_name not in self._called_on_import and not _is_placeholder(one):
                edit = _stub_function(one)
            if edit:
                edits.setdefault(one.source, []).append(edit)
        return {source.path: source.edited(changes) for source, changes in edits.items()}

    @cached_property
    def _called_on_import(self) -> set[str]:
        """With one of these emptied, the module could not even be loaded."""
        names = set()
        pending = [source.root for source in self.after if source.root and source.language != "rust"]
        while pending:
            node = pending.pop()
            if node.type == "decorator":
                names.add(text_of(node).lstrip("@"))
            elif node.type in ("call", "call_expression"):
                names.add(field_text(node, "function"))
            is_main = node.type == "if_statement" and "main" in field_text(node, "condition")
            if node.type not in FUNCTIONS and not is_main:
                pending.extend(node.named_children)
        return names


def _own(source: Source) -> dict[str, Definition]:
    tests = [(item[0].start_byte, item[-1].end_byte) for item in rust_test_items(source)]
    return {
        name: one
        for name, one in definitions(source).items()
        if not any(start <= one.node.start_byte < end for start, end in tests)
    }


def _is_placeholder(function: Definition) -> bool:
    """A test that expects "not implemented" would fail against a stub, though there is no work to show."""
    return len(written(function.tokens)) < 8 and bool(_NOT_IMPLEMENTED.search(text_of(function.body)))


def _stub_value(value: Definition) -> Replacement | None:
    nothing = {"python": b"None", "javascript": b"undefined"}.get(value.source.language)
    return (value.body.start_byte, value.body.end_byte, nothing) if nothing else None


def _stub_function(function: Definition) -> Replacement | None:
    """Go and Rust keep the body behind an early return, since they refuse imports that nothing uses."""
    body, language = function.body, function.source.language
    if language == "python":
        return body.start_byte, body.end_byte, b"return None"
    if language == "javascript":
        must_call_super = function.short_name == "constructor" and "super(" in text_of(body)
        return None if must_call_super else (body.start_byte, body.end_byte, b"{}")
    value = _empty_go_results(function) if language == "go" else _empty_rust_result(function)
    return _before_the_body(function, f"return {value};".encode())


def _empty_go_results(function: Definition) -> str:
    result = function.node.child_by_field_name("result")
    if result is None:
        return ""
    if result.type != "parameter_list":
        return f"*new({text_of(result)})"
    if any(one.child_by_field_name("name") for one in result.named_children):
        return ""
    return ", ".join(f"*new({text_of(one)})" for one in result.named_children if one.type != "comment")


def _empty_rust_result(function: Definition) -> str:
    kind = " ".join(field_text(function.node, "return_type").split()) or "()"
    if "const " in text_of(function.node).partition("fn ")[0]:
        return "panic!()"
    if re.fullmatch(_RUST_DEFAULTS, kind):
        return "Default::default()"
    if re.fullmatch(rf"(?:\w+::)*Result(?:<{_RUST_DEFAULTS}(?:, .*)?>)?", kind) and kind != "Result":
        return "Ok(Default::default())"
    return "panic!()"


def _with_old_body(function: Definition, earlier: Definition) -> Replacement | None:
    language, old = function.source.language, earlier.body.text or b""
    if not earlier.is_function or earlier.source.language != language:
        return None
    if language == "python":
        if function.node.start_point[1] != earlier.node.start_point[1]:
            return None
        old = earlier.source.content[_after_the_colon(earlier) : earlier.body.end_byte]
        return _after_the_colon(function), function.body.end_byte, old
    if language == "javascript":
        block = old if earlier.body.type == "statement_block" else b"{ return " + old + b" }"
        return function.body.start_byte, function.body.end_byte, block
    if language == "rust":
        return _before_the_body(function, b"return " + old + b";")
    ending = b"" if function.node.child_by_field_name("result") else b"; return"
    return _before_the_body(function, old + ending)


def _after_the_colon(function: Definition) -> int:
    return next(child.end_byte for child in function.node.children if child.type == ":")


def _before_the_body(function: Definition, statements: bytes) -> Replacement:
    start = function.body.start_byte + 1
    return start, start, b" if true { " + statements + b" }\n"
