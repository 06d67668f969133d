import re


def whole_number(text: str | None) -> int | None:
    """Returns the number in a part of an address, if it is one that a database column can hold."""
    return int(text) if text and re.fullmatch(r"[0-9]{1,18}", text) else None
