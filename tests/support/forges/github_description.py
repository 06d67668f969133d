"""GitHub's published descriptions of its REST and GraphQL APIs, and checks against them."""

import json
import re
from functools import cache

from openapi_schema_validator import OAS30Validator

from tests.support import needs

_PLACEHOLDERS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}
_LEFT_OUT = ("example", "examples", "discriminator")  # The last names schemas that are inlined here.
_FORMATS = {"date-time": "2026-01-01T00:00:00Z", "uri": "https://example.com"}


def published(path):
    file = needs.TOOLS / "github/node_modules/@octokit" / path
    if not file.exists():
        needs.missing("GitHub's API descriptions are not installed for the tests; .ci/install does that")
    return file.read_text()


@cache
def graphql_schema():
    from graphql import build_schema

    # Most of the file is prose, which takes seconds to parse.
    text = re.sub(r'(?s)""".*?"""', "", published("graphql-schema/schema.graphql"))
    return build_schema(text, assume_valid=True, no_location=True)


def operations(routes):
    """Returns the description of each "METHOD /path". The rest of the file is let go."""
    whole = json.loads(published("openapi/generated/api.github.com.json"))

    @cache
    def target(reference):
        node = whole
        for name in reference.split("/")[1:]:
            node = node[name]
        return inlined(node)

    def inlined(node):
        if isinstance(node, list):
            return [inlined(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return target(node["$ref"])
        if "allOf" in node:
            return _joined([*inlined(node["allOf"]), {"nullable": node.get("nullable", False)}])
        if node.get("nullable") is True and "enum" in node:  # GitHub means null to be allowed here too.
            return node | {"enum": [*node["enum"], None]}
        return {key: inlined(value) for key, value in node.items() if key not in _LEFT_OUT}

    pairs = {route: route.split() for route in routes}
    return {
        route: Operation(inlined(whole["paths"][path][method.lower()]))
        for route, (method, path) in pairs.items()
    }


def _joined(parts):
    """GitHub means `nullable` beside `allOf` to hold for the whole, which a validator doesn't assume."""
    whole = {key: value for part in parts for key, value in part.items()}
    whole["properties"] = {name: each for part in parts for name, each in part.get("properties", {}).items()}
    whole["required"] = [name for part in parts for name in part.get("required", [])]
    whole["nullable"] = any(part.get("nullable") for part in parts)
    return whole


class Operation:
    def __init__(self, described):
        self._described = described

    def check_request(self, parameters, body):
        """Returns the parameters, each as its described type."""
        schemas = {each["name"]: each["schema"] for each in self._described.get("parameters", [])}
        typed = {}
        for name, text in parameters.items():
            assert name in schemas, f"{name} is not a described parameter"
            typed[name] = int(text) if schemas[name].get("type") == "integer" else text
            OAS30Validator(schemas[name]).validate(typed[name])
        described = self._described.get("requestBody", {})
        if body is not None or described.get("required"):
            schema = described["content"]["application/json"]["schema"]
            OAS30Validator(schema).validate(body)
            _completed(body, schema)
        return typed

    def reply(self, status, partial):
        """Adds the required fields that the stand-in has no use for, and checks the whole."""
        assert str(status) in self._described["responses"], f"{status} is not a described status"
        content = self._described["responses"][str(status)].get("content")
        if not content or partial is None:
            return partial
        schema = content["application/json"]["schema"]
        body = _completed(partial, schema)
        OAS30Validator(schema).validate(body)
        return body


def _completed(value, schema):
    """The description allows any extra field, so a misspelt one is refused here."""
    for choice in schema.get("oneOf") or schema.get("anyOf") or []:
        is_list = isinstance(value, list) and choice.get("type") == "array"
        if is_list or (isinstance(value, dict) and value.keys() <= choice.get("properties", {}).keys()):
            return _completed(value, choice)
    if isinstance(value, list):
        return [_completed(each, schema["items"]) for each in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    assert value.keys() <= fields.keys(), f"{value.keys() - fields.keys()} is not described"
    missing = {
        name: _placeholder(fields.get(name, {"nullable": True}))
        for name in schema.get("required", [])
        if name not in value
    }
    return missing | {name: _completed(each, fields[name]) for name, each in value.items()}


def _placeholder(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("nullable"):
        return None
    if schema.get("type") == "object":
        return _completed({}, schema)
    return _FORMATS.get(schema.get("format"), _PLACEHOLDERS[schema["type"]])
