"""An ACP agent's request for a person's input, as the text of a question."""

from supervision.engine.streams.fields import at, list_at, text_at

# A person may be hours away, so the form is closed, and the answer comes in the agent's next prompt.
CANCELLED = {"action": "cancel"}


def describe(params: object) -> str:
    message = text_at(params, "message")
    fields = at(params, "requestedSchema", "properties")
    lines = [message]
    if isinstance(fields, dict):
        lines += [_describe_field(name, field, message) for name, field in fields.items()]
    return "\n".join(filter(None, lines))


def _describe_field(name: str, field: object, message: str) -> str:
    words = [text_at(field, "title"), text_at(field, "description")]
    label = ": ".join(each for each in words if each and each != message) or name
    choices = _choices(field) or _choices(at(field, "items"))
    return f"- {label} ({' / '.join(choices)})" if choices else f"- {label}"


def _choices(field: object) -> list[str]:
    titled = [*list_at(field, "oneOf"), *list_at(field, "anyOf")]
    plain = [str(each) for each in list_at(field, "enum")]
    return plain + [text_at(each, "title") or text_at(each, "const") for each in titled]
