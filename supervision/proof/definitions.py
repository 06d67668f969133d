"""The functions and top-level values that a source file defines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from supervision.proof.syntax import Source, Token, descendants, field_text, text_of, tokens_of

FUNCTIONS = {
    *("function_definition", "function_declaration", "method_declaration", "function_item"),
    *("function_expression", "arrow_function", "method_definition"),
    *("generator_function", "generator_function_declaration"),
}
_HOLDERS = {"class_definition", "class_declaration", "class", "mod_item", "trait_item"}
_ASSIGNMENTS = {"assignment": ("left", "right"), "variable_declarator": ("name", "value")}
_ASSIGNMENTS |= dict.fromkeys(("const_spec", "var_spec", "const_item", "static_item"), ("name", "value"))

_DECLARATIONS = {"variable_declarator", "short_var_declaration", "let_declaration"}


@dataclass(frozen=True)
class Definition:
    source: Source
    name: str  # with its class or type: `Cart.total`
    node: Node
    body: Node  # of a value, its expression

    @property
    def is_function(self) -> bool:
        return self.node.type in FUNCTIONS

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2].partition("#")[0]

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tokens_of(self.body)

    @cached_property
    def parameters(self) -> set[str]:
        lists = filter(None, map(self.node.child_by_field_name, ("parameters", "parameter")))
        return {token.text for token in tokens_of(*lists) if token.kind == "name"} - {"self", "cls"}


def definitions(source: Source) -> dict[str, Definition]:
    """By name. A function inside a named one is a part of that one."""
    found: dict[str, Definition] = {}
    for node, name, body in _walk(source.root) if source.root and source.language else ():
        key = name
        while key in found:  # overloads, and a property's setter
            key += "#"
        found[key] = Definition(source, key, node, body)
    return found


def local_constants(function: Definition) -> dict[str, tuple[Token, ...]]:
    """Returns the variables that it sets once, to nothing but literals."""
    values: dict[str, list[tuple[Token, ...]]] = {}
    for node in descendants(function.body):
        if "assignment" in node.type or node.type in _DECLARATIONS:
            name = field_text(node, "left") or field_text(node, "name") or field_text(node, "pattern")
            value = node.child_by_field_name("right") or node.child_by_field_name("value")
            values.setdefault(name, []).append(tokens_of(value) if value else ())
    return {
        name: value
        for name, (value, *others) in values.items()
        if not others and name not in function.parameters and _is_only_literals(value)
    }


def _is_only_literals(tokens: tuple[Token, ...]) -> bool:
    return any(token.is_literal for token in tokens) and all(token.kind != "name" for token in tokens)


def _walk(root: Node) -> Iterator[tuple[Node, str, Node]]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in FUNCTIONS and _own_name(node) and (body := node.child_by_field_name("body")):
            yield node, qualified_name(node), body
            continue
        if node.type in _ASSIGNMENTS:
            name, value = map(node.child_by_field_name, _ASSIGNMENTS[node.type])
            if name and value and name.type == "identifier" and not _holds_code(value):
                yield node, ".".join(filter(None, [qualified_name(node), text_of(name)])), value
                continue
        pending.extend(reversed(node.named_children))


def _holds_code(value: Node) -> bool:
    return any(token.text in ("=>", "function", "class", "return", "require") for token in tokens_of(value))


def qualified_name(node: Node) -> str:
    names = [_own_name(node)] if node.type not in _ASSIGNMENTS else []
    if receiver := node.child_by_field_name("receiver"):
        names.append(text_of(receiver).strip("()").split()[-1].lstrip("*"))
    holder = node.parent
    while holder:
        if holder.type == "impl_item":
            names.append(
                " for ".join(filter(None, [field_text(holder, "trait"), field_text(holder, "type")]))
            )
        elif holder.type in _HOLDERS or holder.type in FUNCTIONS:
            names.append(_own_name(holder))
        holder = holder.parent
    return ".".join(filter(None, reversed(names)))


def _own_name(node: Node) -> str:
    if name := field_text(node, "name"):
        return name
    holder = node.parent
    if holder is None or node.type not in FUNCTIONS:
        return ""
    if holder.type == "export_statement":
        return "default"
    return next(
        filter(None, (field_text(holder, field) for field in ("name", "key", "left", "property"))), ""
    )
