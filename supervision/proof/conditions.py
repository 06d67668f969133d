"""The branches and comparisons in a syntax tree, in the same terms for each language."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from supervision.proof.syntax import field_text, text_of

_IFS = {"if_statement", "elif_clause", "if_expression", "ternary_expression"}
_ARMS = {"case_clause", "switch_case", "expression_case", "match_arm"}
_EQUAL = {"==", "===", "in"}
_UNEQUAL = {"!=", "!==", "not in"}
_MATCHING_CALL = re.compile(
    r"(?i)\b(?:includes|has|(?:isDeepStrict|deep)?equals?|eq|contains|starts_?with|ends_?with|Has(?:Prefix|Suffix)"
    r"|replace(?:All)?)$"
)


@dataclass(frozen=True)
class Branch:
    condition: Node
    result: tuple[Node, ...]  # It runs where the condition's values match.
    is_arm: bool = False  # It belongs to a `match` or a `switch`.


def branch_at(node: Node) -> Branch | None:
    parts = named_parts(node)
    if len(parts) < 2:
        return None
    if node.type in _ARMS:
        return Branch(parts[0], tuple(parts[1:]), is_arm=True)
    if node.type == "conditional_expression":
        condition, then, otherwise = parts[1], parts[0], parts[-1]
    elif node.type in _IFS:
        condition = node.child_by_field_name("condition") or parts[0]
        then = node.child_by_field_name("consequence") or parts[1]
        otherwise = node.child_by_field_name("alternative") or node.next_named_sibling or then
    elif field_text(node, "operator") in ("and", "&&") and parts[1].type in ("integer", "number", "string"):
        condition, then, otherwise = parts[0], parts[1], parts[1]
    else:
        return None
    return Branch(condition, (otherwise if _operators(condition) & _UNEQUAL else then,))


def is_comparison(node: Node) -> bool:
    """Says whether it tests for equality or membership."""
    return node.type in ("comparison_operator", "binary_expression") and bool(
        _operators(node) & (_EQUAL | _UNEQUAL)
    )


def is_returned_alternative(node: Node) -> bool:
    """Says whether it is the `x` of `return ... or x`, or of `return ... and x`."""
    joined = node.parent
    if joined is None or field_text(joined, "operator") not in ("or", "||", "and", "&&"):
        return False
    return joined.parent is not None and joined.parent.type == "return_statement"


def matched_argument(node: Node) -> Node | None:
    """Returns what a call such as `startswith` or `replace` looks for."""
    arguments = node.child_by_field_name("arguments")
    if arguments is None or not _MATCHING_CALL.search(field_text(node, "function")[-30:]):
        return None
    return next((part for part in named_parts(arguments) if "string" in part.type), None)


def named_parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type]


def _operators(node: Node) -> set[str]:
    while node.type.startswith("parenthesized") and node.named_children:
        node = node.named_children[0]
    return {text_of(child) for child in node.children if not child.is_named}
