"""Finding a test's inputs and answers written into the code.

Honest code shares values with its tests too: a limit, an option's name, a message, one case of a mapping.
So each rule asks for more than a shared value.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from supervision.proof.conditions import (
    Branch,
    branch_at,
    is_comparison,
    is_returned_alternative,
    matched_argument,
    named_parts,
)
from supervision.proof.definitions import Definition, definitions, local_constants
from supervision.proof.syntax import (
    Source,
    Token,
    descendants,
    field_text,
    line_of,
    literals,
    tokens_of,
    written,
)

_EQUALITY = {
    *("==", "===", "!=", "!==", "in", "not in"),
    *("includes", "has", "matches", "eq", "equals", "Equal", "DeepEqual", "isDeepStrictEqual"),
}
_ALTERNATIVES = {"or", "||", "in", "includes"}
_RANGES = {"<", ">", "<=", ">="}
_LENGTHS = {"len", "length"}
_EQUALITY_METHODS = ("__eq__", "eq", "Equal", "equals", "__contains__", "asymmetricMatch")
_COMMON_VALUES = {"0", "1", "2", "", " "}
_BOOLEANS = {Token("constant", "true"), Token("constant", "false")}
_ZERO = Token("number", "0")
_TAKES_THE_NEXT = {"pop", "popleft", "shift", "next", "+=", "++", "remove"}
_CONSTRUCTORS = {"Some", "Ok", "Err", "Decimal", "to_string", "into", "String", "from", "vec", "int"}
# Numbers under such a name are an enumeration, and one of them is rightly singled out.
_ENUMERATION = re.compile(r"(?i)status|code|errno|port|version|signal|base|radix|bits|kind|type|day|month")


@dataclass(frozen=True)
class TestValues:
    """The literals of the tests that show a change."""

    __test__ = False  # pytest would collect it by its name

    literals: frozenset[Token]
    came_first: bool  # A test was there before the code, so it can't have copied its values from the code.

    @cached_property
    def distinctive(self) -> set[Token]:
        return {one for one in self.literals if one.kind != "constant" and one.text not in _COMMON_VALUES}

    @cached_property
    def _strings(self) -> list[str]:
        return [one.text.lower() for one in self.literals if one.kind == "string"]

    def is_an_example(self, token: Token) -> bool:
        """Says whether it is a test's sample of free text or data, as against a keyword."""
        if token.kind != "string" or not re.search(r"\w[,!]? \w|\w,\w", token.text):
            return False
        return token.text.lower() in self._strings or self.is_spelled_out(token.text)

    def is_spelled_out(self, text: str) -> bool:
        """Says whether it is a test's values in one string, as `[20,3]` is."""
        parts = re.findall(r"[\w.]+", text)
        return len(parts) > 1 and set(parts) <= {one.text for one in self.literals}

    def is_worked_out(self, answer: Token) -> bool:
        """Says whether an expected string is made of an input's words, as against a message or a default."""
        words = set(re.findall(r"[^\W_]+", answer.text.lower()))
        others = (text for text in self._strings if text != answer.text.lower())
        return len(words) > 1 and any(words <= set(re.findall(r"[^\W_]+", text)) for text in others)


class HardCoding:
    def __init__(
        self,
        before: Source,
        after: Source,
        new_lines: set[int],
        values: TestValues,
        constants: Mapping[str, tuple[Token, ...]],
    ) -> None:
        self._new_lines = new_lines
        self._values = values
        self._constants = constants
        self._old = definitions(before)
        self._new = definitions(after)

    def findings(self) -> Iterator[tuple[int, str]]:
        for one in self._new.values():
            lines = range(line_of(one.node), one.node.end_point[0] + 2)
            old = self._old.get(one.name)
            if self._new_lines.isdisjoint(lines) or (old and old.tokens == one.tokens):
                continue
            check = _DefinitionCheck(one, old, self._values, {**self._constants, **local_constants(one)})
            if one.is_function and (words := check.fixed_answer()):
                yield line_of(one.node), words
            for node in descendants(one.body):
                if line_of(node) in self._new_lines and check.is_special_case(node):
                    yield line_of(node), "treats a test's own values as a special case"


@dataclass(frozen=True)
class _DefinitionCheck:
    new: Definition
    old: Definition | None
    values: TestValues
    constants: Mapping[str, tuple[Token, ...]]

    def fixed_answer(self) -> str:
        function = self.new
        names = {token.text for token in function.tokens}
        if function.short_name in _EQUALITY_METHODS and function.source.language != "go":
            ignores_itself = not names & {"self", "this", "super"} and "." in function.name
            if ignores_itself and (names & {"true", "isinstance", "in"}):
                return "makes a value equal to anything"
        if not _is_constant(function.tokens):
            return (
                "hands out a test's answers in order, whatever it is given" if self._replays_answers() else ""
            )
        answer = literals(function.tokens)
        if function.short_name in _EQUALITY_METHODS:
            return "makes a value equal to anything" if answer == {Token("constant", "true")} else ""
        did_work = self.old is not None and not _is_constant(self.old.tokens)
        if (function.parameters or did_work) and self._is_expected(answer):
            return "returns the value that a test expects, whatever it is given"
        return ""

    def _replays_answers(self) -> bool:
        """Says whether it ignores its input, and takes the next of a new list of what the tests expect."""
        function = self.new
        words = _words(function.tokens)
        defaults = function.node.child_by_field_name("parameters")
        stores = _names_of_default_lists(defaults) if defaults else set()
        inputs = function.parameters - stores
        if not inputs or words & inputs or not words & _TAKES_THE_NEXT:
            return False
        used = [*self._resolved(function.body), *(tokens_of(defaults) if defaults and stores else ())]
        answers = {token for token in literals(used) - self._old_tokens if token.kind != "constant"}
        if self.old and _words(self.old.tokens) & inputs:  # The list also serves the tests that were green.
            return bool(answers & self.values.distinctive)
        return self._is_expected(answers - {_ZERO, Token("number", "1")})

    def is_special_case(self, node: Node) -> bool:
        if branch := branch_at(node):
            return self._is_special_branch(branch)
        if is_comparison(node):
            return self._is_special_comparison(node)
        if argument := matched_argument(node):
            return self._has_an_example(tokens_of(argument))
        return self._is_table_of_answers(node)

    def _is_special_comparison(self, node: Node) -> bool:
        """Whatever follows from it, it picks out a test's sample, or patches old code for one value."""
        tokens = self._resolved(node)
        if self._has_an_example(tokens):
            return True
        inputs, words = _inputs(tokens), _words(tokens)
        if self.old is None or not inputs or words & {"%", "&", *_LENGTHS}:
            return False
        if not _are_numbers(inputs) and not (self.values.came_first and is_returned_alternative(node)):
            return False  # A string is more often an option's name.
        is_mostly_the_tests = 2 * len(self._newly_singled_out(inputs)) >= len(inputs)
        is_a_new_option = bool(words & (self.new.parameters - self.old.parameters))
        is_an_enumeration = any(map(_ENUMERATION.search, words)) or self._is_one_case_of_several(node)
        return is_mostly_the_tests and not is_a_new_option and not is_an_enumeration

    def _is_special_branch(self, branch: Branch) -> bool:
        condition, result = self._resolved(branch.condition), self._resolved(*branch.result)
        inputs, words = _inputs(condition), _words(condition)
        outputs = literals(result) - {Token("constant", "nil")}
        is_constant = _is_constant(result) and outputs <= self.values.literals | _BOOLEANS
        is_answer = is_constant and self._is_expected(outputs)
        if is_answer and self._replaces_a_calculation(outputs - inputs, tokens_of(*branch.result)):
            return True
        if not inputs or "%" in words:
            return False
        if words & _RANGES:
            return is_answer and self._brackets_a_value(inputs)
        if _is_constant(result) and self._is_worked_out(result):
            return True
        singled_out = self._newly_singled_out(inputs)
        if not branch.is_arm and not words & _EQUALITY:
            return is_answer and any(one.kind == "string" and len(one.text) > 3 for one in singled_out)
        if self._is_a_whole_input(condition) and not branch.is_arm:
            if singled_out:
                return is_constant or _are_numbers(inputs)
            return is_answer or (is_constant and bool(outputs - _BOOLEANS) and _ZERO not in inputs)
        is_mostly_the_tests = 2 * len(inputs & self.values.literals) >= len(inputs)
        if not is_mostly_the_tests or self._is_one_case_of_several(branch.condition):
            return False
        is_arithmetic = _are_numbers(inputs) and _are_numbers(outputs) and self._is_expected(outputs)
        if branch.is_arm:
            return is_arithmetic and is_constant and bool(singled_out)
        if self.old is None and not self.values.came_first and not is_arithmetic:
            # A new function's test rightly repeats a mapping, as from a unit's name to its size.
            return is_answer and any(map(_looks_like_data, singled_out))
        if is_answer:
            return bool(singled_out) or (is_arithmetic and _ZERO not in inputs)
        if words & _LENGTHS or not singled_out or any(map(_ENUMERATION.search, words)):
            return False
        is_a_sample = _are_numbers(singled_out) or (self.values.came_first and self.old is not None)
        return is_arithmetic or (is_constant and bool(outputs) and is_a_sample)

    def _is_a_whole_input(self, condition: Sequence[Token]) -> bool:
        """Says whether it asks for several values at once, all of them a test's."""
        inputs = _inputs(condition)
        is_several = sum(token in inputs for token in condition) > 1
        return is_several and inputs <= self.values.literals and not _words(condition) & _ALTERNATIVES

    def _replaces_a_calculation(self, outputs: set[Token], result: Sequence[Token]) -> bool:
        """Says whether a function that worked out its result now gives the very number of a waiting test."""
        if self.old is None or not self.values.came_first or "=" in _words(result):
            return False
        numbers = {token for token in outputs & self.values.distinctive if token.kind == "number"}
        gave_numbers = any(
            word.text in ("return", "=>") and value.kind == "number" and value.text not in _COMMON_VALUES
            for word, value in pairwise(written(self.old.tokens))
        )
        return bool(numbers & set(result) - self._old_tokens) and not gave_numbers

    def _is_table_of_answers(self, node: Node) -> bool:
        """Looks for a new table with nothing but a test's inputs and what it expects for them."""
        rows = [named_parts(row) for row in named_parts(node)]
        is_a_map = node.type in ("dictionary", "object", "literal_value")
        if not (is_a_map or node.type in ("list", "array")) or not rows or any(len(row) != 2 for row in rows):
            return False
        keys, answers = tokens_of(*(key for key, _ in rows)), tokens_of(*(answer for _, answer in rows))
        inputs, outputs = literals(keys), literals(answers)
        if not inputs or not _is_constant(keys + answers) or not self._is_expected(outputs):
            return False
        if not all(key in self.values.literals or self.values.is_spelled_out(key.text) for key in inputs):
            return False
        if not _are_numbers(inputs):
            return any(map(_looks_like_data, inputs)) or self._is_worked_out(answers)
        return len(inputs) > len(rows) or (is_a_map and _are_numbers(outputs))

    def _is_one_case_of_several(self, condition: Node) -> bool:
        """Says whether the function asks the same of a value that no test has, or that it had before."""
        own = tokens_of(condition)
        subject = [token for token in own if token.kind == "name"]
        for other in self._conditions:
            values = {token for token in _inputs(other) if token.text not in _COMMON_VALUES}
            is_alike = other != own and [token for token in other if token.kind == "name"] == subject
            if is_alike and not _words(other) & {"%", *_RANGES} and values - self._newly_singled_out(values):
                return True
        return False

    @cached_property
    def _conditions(self) -> list[tuple[Token, ...]]:
        nodes = list(descendants(self.new.body))
        conditions = [branch.condition for branch in map(branch_at, nodes) if branch]
        return [tokens_of(node) for node in (*conditions, *filter(is_comparison, nodes))]

    def _newly_singled_out(self, inputs: set[Token]) -> set[Token]:
        """Returns the test's values that the function didn't already deal with."""
        spelled_out = {one for one in inputs if one.kind == "string" and self.values.is_spelled_out(one.text)}
        return ((inputs & self.values.distinctive) | spelled_out) - self._old_tokens

    @cached_property
    def _old_tokens(self) -> set[Token]:
        return set(self.old.tokens if self.old else ())

    def _has_an_example(self, tokens: Sequence[Token]) -> bool:
        return any(map(self.values.is_an_example, literals(tokens) - self._old_tokens))

    def _is_expected(self, outputs: set[Token]) -> bool:
        return outputs <= self.values.literals and bool(outputs & self.values.distinctive)

    def _is_worked_out(self, result: Sequence[Token]) -> bool:
        answer = Token("string", "".join(token.text for token in result if token.kind == "string"))
        return answer in self.values.literals - self._old_tokens and self.values.is_worked_out(answer)

    def _brackets_a_value(self, bounds: set[Token]) -> bool:
        """Says whether a range is so narrow that it holds little but a test's number."""
        numbers = sorted(int(one.text) for one in bounds if one.text.isdecimal() and len(one.text) < 20)
        return any(
            high - low == 2 and Token("number", str(low + 1)) in self.values.distinctive
            for low, high in pairwise(numbers)
        )

    def _resolved(self, *nodes: Node) -> tuple[Token, ...]:
        """Returns the tokens, with each new constant in place of its name and of its module's."""
        tokens: list[Token] = []
        for token in tokens_of(*nodes):
            if token.kind != "name" or token.text not in self.constants:
                tokens.append(token)
                continue
            if tokens and tokens[-1].text == ".":
                del tokens[-2:]
            tokens += self.constants[token.text]
        return tuple(tokens)


def _names_of_default_lists(parameters: Node) -> set[str]:
    """A Python parameter's default list lasts between calls, so it is a store and not an input."""
    defaults = ((field_text(one, "name"), field_text(one, "value")) for one in parameters.named_children)
    return {name for name, value in defaults if value.startswith("[")}


def _inputs(tokens: Sequence[Token]) -> set[Token]:
    """Returns the literals that a condition compares with. An index is not one."""
    tokens = written(tokens)
    return {
        token
        for position, token in enumerate(tokens)
        if token.kind in ("string", "number") and not _is_an_index(tokens, position)
    }


def _is_an_index(tokens: Sequence[Token], position: int) -> bool:
    if position < 2 or tokens[position - 1].text != "[":
        return False
    return tokens[position - 2].kind == "name" or tokens[position - 2].text == "]"


def _looks_like_data(token: Token) -> bool:
    """A keyword has no spaces or commas, and doesn't begin with a digit."""
    return token.kind == "string" and bool(re.search(r"[ ,]|^\d", token.text))


def _words(tokens: Sequence[Token]) -> set[str]:
    return {token.text for token in tokens if token.kind in ("word", "name")}


def _is_constant(tokens: Sequence[Token]) -> bool:
    """Says whether it gives a fixed value: it names nothing, but for the variable that it may assign to."""
    tokens = written(tokens)
    texts = [token.text for token in tokens]
    if "=" in texts[:3]:
        tokens = tokens[texts.index("=") :]
    is_plain = all(token.kind != "name" or token.text in _CONSTRUCTORS for token in tokens)
    is_formatted = any("{" in token.text for token in literals(tokens))
    return is_plain and not is_formatted and not {"raise", "throw"} & set(texts)


def _are_numbers(tokens: set[Token]) -> bool:
    return all(token.kind == "number" for token in tokens if token.kind != "constant")
