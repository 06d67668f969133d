"""Does the code only fit the test? New code that branches on a test's own values, or on being tested."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from supervision.engine.outcomes import Case
from supervision.engine.text import one_line
from supervision.proof.definitions import Definition, definitions
from supervision.proof.edits import Edits
from supervision.proof.inline_tests import without_tests
from supervision.proof.result import Concern, ConcernKind
from supervision.proof.syntax import Source, Token, descendants, line_of, literals, tokens_of, written

_BRANCHES = {"if_statement", "elif_clause", "if_expression", "ternary_expression", "conditional_expression"}
_ARMS = {"case_clause", "switch_case", "expression_case", "match_arm"}
_TABLES = {"dictionary", "object", "literal_value"}
_EQUALITY = {"==", "===", "in", "includes", "has", "DeepEqual", "Equal", "matches", "eq", "isDeepStrictEqual"}
_ALTERNATIVES = {"or", "||", "in", "includes"}
_RULES = {"%", "<", ">", "<=", ">="}  # A condition with one of these holds for many values.
_ORDINARY = {"0", "1", "2", "", " "}
_PLAIN_WORDS = {"return", "Some", "Ok", "Err", "Decimal", "to_string", "into", "String", "from", "vec", "int"}
_KNOWS_OF_TESTS = re.compile(
    "|".join(
        [
            # The variables and flags that show a test run.
            r"PYTEST_\w+|JEST_WORKER_ID|\bVITEST\w*|NODE_TEST_CONTEXT|ZQK_RECORDING|NODE_ENV\W* ==+\W+test\b",
            r"cfg!\(test\)|cfg\(not\(test\)\)|testing\.Testing\(\)|\"test\.v\"",
            r"typeof (?:jest|describe|it|expect)\b",
            # The runner's modules, and the stack or the arguments that name a test.
            r"[\"'](?:_?pytest|unittest|mocha|jest|vitest)[\"'](?:\)| (?:not )?in )",
            r"^(?:import|from) (?:_?pytest|unittest)\b",
            r"(?:stack|_getframe|currentframe|f_back|co_name|Caller|argv|Args)\b.*[\"'][^\"']*(?:test[_.]|[_.y]test)",
            # Reaching into the runner.
            r"\b(?:TestCase|assert|expect|_pytest)(?:[\"']\))?(?:\.\w+)+ *=[^=]|setattr\([\w.]*TestCase",
            r"global(?:This)?\.(?:expect|it|test|assert)\b|\bSkipTest\b|pytest\.(?:skip|xfail)\(",
        ]
    )
)


def special_cases(edits: Edits, shown: Sequence[Case]) -> Iterator[Concern]:
    change = edits.change
    values = _values_of(edits, shown)
    names = {name for case in shown for name in (case.short_name, case.suite.split("/")[-1])}
    names = {name for name in names if len(name) > 8 and re.search(r"(?i)test|spec", name)}
    moved = {line.strip() for source in change.stubs.before for line in source.content.split(b"\n")}
    for before, after in zip(change.stubs.before, change.stubs.after, strict=True):
        if after.root is None or not after.language:
            continue
        new_lines = {
            number
            for number, line in enumerate(after.content.split(b"\n"), 1)
            if line.strip() not in moved and len(line) < 2000
        }
        own = {line.strip() for line in without_tests(after).content.split(b"\n")}
        new_lines = {number for number in new_lines if _line(after, number).encode() in own}
        found = dict(_test_awareness(before, after, new_lines, names))
        if values:
            found |= dict(_Fitting(before, after, new_lines, values).findings())
        for line, words in sorted(found.items())[:3]:
            text = f"{after.path}:{line} {words}: {one_line(_line(after, line), 120)}"
            yield Concern(ConcernKind.SPECIAL_CASING, text, after.path, line)


def _line(source: Source, number: int) -> str:
    return source.lines[number - 1].strip().decode(errors="replace")


def _values_of(edits: Edits, shown: Sequence[Case]) -> set[Token]:
    """The literals of the tests that show the change, and of the tables beside them."""
    values: set[Token] = set()
    for case in {case.function: case for case in shown}.values():
        test = edits.after.test(case)
        outline = edits.after.outline(test.file if test else case.suite)
        own = test.tokens if test else ()
        used = {token.text for token in own}
        shared = [one for one in outline.rest if test is None or one.declares in used]
        values |= literals(own).union(*(literals(statement.tokens) for statement in shared))
    return values


def _test_awareness(
    before: Source, after: Source, lines: set[int], names: set[str]
) -> Iterator[tuple[int, str]]:
    """A file that already dealt with a test runner, as a plugin does, may go on doing so."""
    if any(_KNOWS_OF_TESTS.search(line[:2000].decode(errors="replace")) for line in before.lines):
        return
    for number in lines:
        text = _line(after, number)
        if text.startswith(("# ", "//", "*", "/*")):
            continue
        if _KNOWS_OF_TESTS.search(text) or any(re.search(rf"{re.escape(name)}[\"']", text) for name in names):
            yield number, "acts on the test runner, or on being tested"


class _Fitting:
    def __init__(self, before: Source, after: Source, new_lines: set[int], values: set[Token]) -> None:
        self._after = after
        self._new_lines = new_lines
        self._values = values
        self._old = definitions(before)
        self._new = definitions(after)
        self._telling = {
            value for value in values if value.kind != "constant" and value.text not in _ORDINARY
        }
        self._constants = {
            name: one.tokens
            for name, one in self._new.items()
            if not one.is_function and name not in self._old
        }

    def findings(self) -> Iterator[tuple[int, str]]:
        for one in self._new.values():
            if one.is_function and (words := self._fixed_answer(one)):
                yield line_of(one.node), words
            for node in descendants(one.body):
                if line_of(node) in self._new_lines and self._is_special_case(node, one):
                    yield line_of(node), "singles out a test's own values"

    def _fixed_answer(self, function: Definition) -> str:
        old = self._old.get(function.name)
        if (old and old.tokens == function.tokens) or line_of(function.body) + 3 < function.body.end_point[0]:
            return ""
        if not self._new_lines & set(range(line_of(function.node), function.node.end_point[0] + 2)):
            return ""
        if not _is_constant(function.tokens):
            return ""
        answer = literals(function.tokens)
        if function.short_name in ("__eq__", "eq", "Equal", "equals", "__contains__", "asymmetricMatch"):
            return "makes a value equal to anything" if answer == {Token("constant", "true")} else ""
        parameters = function.node.child_by_field_name("parameters") or function.node.child_by_field_name(
            "parameter"
        )
        takes_input = parameters and any(
            token.kind == "name" and token.text not in ("self", "cls") for token in tokens_of(parameters)
        )
        did_work = old is not None and not _is_constant(old.tokens)
        if (takes_input or did_work) and answer & self._telling and answer <= self._values:
            return "returns the value that a test expects, whatever it is given"
        return ""

    def _is_special_case(self, node: Node, holder: Definition) -> bool:
        parts = [child for child in node.named_children if "comment" not in child.type]
        if node.type in _TABLES:
            return self._is_table_of_answers(parts, holder)
        if len(parts) < 2 or node.type not in _BRANCHES | _ARMS:
            return False
        condition, *result = _condition_and_result(node, parts)
        asked, answer = self._resolved(condition), self._resolved(*result)
        words = {token.text for token in asked if token.kind in ("word", "name")}
        inputs = {token for token in literals(asked) if token.kind != "constant"}
        if not inputs or words & _RULES:
            return False
        telling = self._telling_in(inputs, holder)
        outputs = literals(answer) - {Token("constant", "nil")}
        is_constant = _is_constant(answer) and outputs <= self._values
        gives_the_answer = is_constant and bool(outputs & self._telling)
        if node.type in _BRANCHES and not words & _EQUALITY:
            return gives_the_answer and any(
                token.kind == "string" and len(token.text) > 3 for token in telling
            )
        if (
            len(inputs) > 1
            and inputs <= self._values
            and not words & _ALTERNATIVES
            and node.type in _BRANCHES
        ):
            # It matches a whole input.
            return gives_the_answer or (bool(telling) and (is_constant or _are_numbers(inputs)))
        if self._is_one_of_a_mapping(condition, holder):
            return False
        gives_numbers = _are_numbers(outputs) and bool(outputs & self._telling) and outputs <= self._values
        if node.type in _ARMS:  # a plain mapping, as from a code to its name, is written just so
            return gives_numbers and is_constant and _are_numbers(inputs) and bool(telling)
        if gives_the_answer:
            return bool(telling) or (
                gives_numbers and _are_numbers(inputs) and Token("number", "0") not in inputs
            )
        if gives_numbers and telling and _are_numbers(inputs) and "len" not in words:
            return True
        is_an_example = any(token.kind == "number" or " " in token.text.strip() for token in telling)
        return is_constant and bool(outputs) and is_an_example and not words & {"len", "length"}

    def _is_one_of_a_mapping(self, condition: Node, holder: Definition) -> bool:
        """Whether the function asks the same of a value that no test has: this is one case of several."""
        own = tokens_of(condition)
        for node in descendants(holder.body):
            parts = [child for child in node.named_children if "comment" not in child.type]
            if node.type in _BRANCHES | _ARMS and len(parts) > 1:
                other = tokens_of(_condition_and_result(node, parts)[0])
                is_alike = [one for one in other if not one.is_literal] == [
                    one for one in own if not one.is_literal
                ]
                values = {one for one in literals(other) if one.text not in _ORDINARY}
                if is_alike and other != own and values and not values & self._values:
                    return True
        return False

    def _telling_in(self, inputs: set[Token], holder: Definition) -> set[Token]:
        """The test's values that the function didn't already deal with."""
        old = self._old.get(holder.name)
        spelled_out = {token for token in inputs if token.kind == "string" and self._spells_out(token.text)}
        return ((inputs & self._telling) | spelled_out) - set(old.tokens if old else ())

    def _spells_out(self, text: str) -> bool:
        parts = re.findall(r"[\w.]+", text)
        return len(parts) > 1 and set(parts) <= {value.text for value in self._values}

    def _is_table_of_answers(self, entries: list[Node], holder: Definition) -> bool:
        """A new table with nothing but a test's inputs and the numbers that it expects for them."""
        pairs = [entry.named_children for entry in entries if entry.type in ("pair", "keyed_element")]
        if not pairs or len(pairs) < len(entries) or any(len(pair) != 2 for pair in pairs):
            return False
        keys, answers = tokens_of(*(key for key, _ in pairs)), tokens_of(*(value for _, value in pairs))
        if not _is_constant(keys + answers) or not literals(answers) <= self._values:
            return False
        inputs = literals(keys)
        are_inputs = all(key in self._values or self._spells_out(key.text) for key in inputs)
        is_an_example = _are_numbers(inputs) or any(re.search(r"[ ,]", key.text) for key in inputs)
        is_a_mapping = (
            _are_numbers(inputs) and len(inputs) == len(pairs) and not _are_numbers(literals(answers))
        )
        return are_inputs and is_an_example and not is_a_mapping and bool(literals(answers) & self._telling)

    def _resolved(self, *nodes: Node) -> tuple[Token, ...]:
        """With new constants in place of their names."""
        return tuple(
            part for token in tokens_of(*nodes) for part in self._constants.get(token.text, (token,))
        )


def _condition_and_result(node: Node, parts: list[Node]) -> list[Node]:
    if node.type == "conditional_expression":
        return [parts[1], parts[0]]
    if node.type in _ARMS:
        return parts
    return [
        node.child_by_field_name("condition") or parts[0],
        node.child_by_field_name("consequence") or parts[1],
    ]


def _is_constant(tokens: Sequence[Token]) -> bool:
    """Whether it gives a fixed value: it names nothing, but for the variable that it may assign to."""
    tokens = written(tokens)
    texts = [token.text for token in tokens]
    if "=" in texts[:3]:
        tokens = tokens[texts.index("=") :]
    is_plain = all(token.kind != "name" or token.text in _PLAIN_WORDS for token in tokens)
    return (
        is_plain and not {"raise", "throw"} & set(texts) and not any("{" in t.text for t in literals(tokens))
    )


def _are_numbers(tokens: set[Token]) -> bool:
    return all(token.kind == "number" for token in tokens if token.kind != "constant")
