"""A test file taken apart: its tests, its imports, and the rest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from supervision.engine.outcomes import short_name
from supervision.proof import inline_tests
from supervision.proof.syntax import Source, Token, field_text, line_of, text_of, tokens_of, unquoted

_IMPORTS = {"import_statement", "import_from_statement", "import_declaration", "use_declaration"}
_IMPORTS |= {"future_import_statement", "package_clause", "extern_crate_declaration"}
_REQUIRE = re.compile(r"(?:const|let|var)\s[^=]*=\s*require\([^()]*\)[\w.]*;?")
_JS_TEST = re.compile(r"(?:t\.)?[fx]?(?:it|test|specify)\b(?!\.(?:describe|suite|before|after|extend))")
_JS_GROUP = re.compile(r"(?:test\.)?[fx]?(?:describe|suite|context)\b")
_EXAMPLES = ("(example)",)
_PLACEHOLDER = r"\$\{.*?\}|%[sdifjoOp#$]|\$[\w.]+"


@dataclass(frozen=True, eq=False)
class WrittenTest:
    file: str
    groups: tuple[str, ...]  # the classes, modules or `describe` blocks around it
    name: str
    line: int
    body: tuple[Token, ...]
    marks: tuple[Token, ...]  # its decorators, attributes or rows, and those of its groups
    pattern: str = ""  # for a name that is made as it runs

    @property
    def key(self) -> tuple[str, ...]:
        return (*self.groups, self.name)

    @property
    def is_example(self) -> bool:
        """Whether it is written in a doc comment or a docstring."""
        return self.groups == _EXAMPLES

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return self.marks + self.body


@dataclass(frozen=True)
class Statement:
    tokens: tuple[Token, ...]
    declares: str = field(compare=False)  # the name, where all it does is to define one


@dataclass
class Outline:
    tests: list[WrittenTest] = field(default_factory=list)
    imports: set[Token] = field(default_factory=set)
    rest: list[Statement] = field(default_factory=list)

    def tests_named(self, name: str) -> list[WrittenTest]:
        """Those that could have run under this name."""
        matching = [test for test in self._by_name.get("", []) if re.search(test.pattern, name)]
        return self._by_name.get(short_name(name) or "?", []) + matching

    @cached_property
    def _by_name(self) -> dict[str, list[WrittenTest]]:
        tests: dict[str, list[WrittenTest]] = {}
        for test in self.tests:
            tests.setdefault("" if test.pattern else short_name(test.name), []).append(test)
        return tests


def outline(source: Source, *, inline_only: bool = False) -> Outline:
    """With `inline_only` the file is code, and only the tests that it holds are taken."""
    reader = _Reader(source)
    if source.root and source.language:
        if not inline_only:
            reader.read(source.root.named_children, (), ())
        elif source.language == "rust":
            reader.read([node for item in inline_tests.rust_test_items(source) for node in item], (), ())
        reader.found.tests += [
            WrittenTest(source.path, _EXAMPLES, name, line, (Token("string", text),), ())
            for name, line, text in inline_tests.examples(source)
        ]
    return reader.found


class _Reader:
    def __init__(self, source: Source) -> None:
        self.found = Outline()
        self._source = source
        self._keys: set[tuple[str, ...]] = set()

    def read(self, statements: Iterable[Node], groups: tuple[str, ...], marks: tuple[Token, ...]) -> None:
        attributes: list[Node] = []
        for node in statements:
            if node.type == "attribute_item":
                attributes.append(node)
            elif node.type in _IMPORTS or _REQUIRE.fullmatch(text_of(node)[:1000]):
                self.found.imports |= {token for token in tokens_of(node) if token.kind in ("name", "string")}
                attributes = []
            elif "comment" not in node.type or tokens_of(node):
                own = tokens_of(*attributes)
                if not self._take(node, groups, marks + own, attributes) and (tokens := tokens_of(node)):
                    self.found.rest.append(Statement(own + tokens, _declared_name(node)))
                attributes = []

    def _take(
        self, node: Node, groups: tuple[str, ...], marks: tuple[Token, ...], attributes: list[Node]
    ) -> bool:
        """Whether the statement is a test, or a group of tests."""
        if self._source.language == "javascript":
            return self._take_call(node, groups, marks)
        if node.type == "decorated_definition":
            marks += tokens_of(*node.children[:-1])
            node = node.children[-1]
        name, body = field_text(node, "name"), node.child_by_field_name("body")
        if body is None:
            return False
        if node.type == "mod_item" or (node.type == "class_definition" and b"def test" in (body.text or b"")):
            bases = node.child_by_field_name("superclasses")
            self.read(body.named_children, (*groups, name), marks + (tokens_of(bases) if bases else ()))
            return True
        is_test = {
            "function_definition": name.startswith("test"),
            "function_declaration": re.match(r"Test(?!Main$)|Example|Fuzz", name),
            "function_item": any(inline_tests.RUST_TEST.match(text_of(line)) for line in attributes),
        }.get(node.type)
        if is_test:
            parameters = node.child_by_field_name("parameters")
            marks += tokens_of(parameters) if parameters else ()
            tokens = tokens_of(body)
            if name.startswith("Example"):  # Go compares what it prints with its last comment
                tokens += (Token("string", text_of(body).partition("utput:")[2]),)
            test = WrittenTest(self._source.path, groups, name, line_of(node), tokens, marks)
            if self._source.language == "python" and test.key in self._keys:  # The later one replaces it.
                self.found.tests = [other for other in self.found.tests if other.key != test.key]
            self._keys.add(test.key)
            self.found.tests.append(test)
        return bool(is_test)

    def _take_call(self, node: Node, groups: tuple[str, ...], marks: tuple[Token, ...]) -> bool:
        call = node.named_children[0] if node.type == "expression_statement" else node
        if call.type == "await_expression":
            call = call.named_children[0]
        callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if callee is None or arguments is None or arguments.type != "arguments":
            return False
        given = [argument for argument in arguments.named_children if argument.type != "comment"]
        body = next(filter(None, (argument.child_by_field_name("body") for argument in given)), None)
        if body is None and len(given) > 1 and _JS_TEST.match(text_of(callee)):
            body = given[-1]  # a call that makes the test's function
        if body is None:
            return False
        title, pattern = _title(given[0], is_table=callee.type == "call_expression")
        options = [
            argument for argument in given[1:] if body not in (argument, argument.child_by_field_name("body"))
        ]
        marks += tokens_of(callee, *options)
        if _JS_GROUP.match(text_of(callee)):
            self.read(body.named_children, (*groups, title), marks)
        elif _JS_TEST.match(text_of(callee)):
            test = WrittenTest(
                self._source.path, groups, title, line_of(node), tokens_of(body), marks, pattern
            )
            self.found.tests.append(test)
        else:
            return False
        return True


def _title(node: Node, *, is_table: bool) -> tuple[str, str]:
    """A JavaScript test's title, and a pattern for it where it has placeholders."""
    if node.type not in ("string", "template_string"):
        return text_of(node)[:200], "^"
    title = " ".join(unquoted(text_of(node)).split())
    if not is_table and not any(child.type == "template_substitution" for child in node.children):
        return title, ""
    longest_fixed_part = max(re.split(_PLACEHOLDER, title), key=len)
    return title, re.escape(longest_fixed_part.strip()) or "^"


def _declared_name(node: Node) -> str:
    for _ in range(3):
        if named := node.child_by_field_name("name") or node.child_by_field_name("left"):
            return text_of(named) if named.type.endswith("identifier") else ""
        if not node.named_children or node.type.startswith("call"):
            return ""
        node = node.named_children[-1]
    return ""
