"""A command's last line is read as a person means it, and numbers are formatted for people."""

import re
import unicodedata

from supervision.engine.text import one_line, printable

MAX_VALUE = 1e100

_MAX_LINE_LENGTH = 300
_MAX_WORDS = 3
_GROUP_MARKS = "_'’\u00a0\u202f\u2009"
# Digits inside a word, as in "utf8" or "list2.csv", are no number.
_NUMBER = re.compile(
    rf"(?<![\w.,])(?<![^\W\d]-)[-+]?[$€£¥]?\.?[0-9]+(?:[.,{_GROUP_MARKS}][0-9]+)*(?:[eE][-+]?[0-9]+)?"
)
_PLAIN = re.compile(r"[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(rf"[1-9][0-9]{{0,2}}(?:[,{_GROUP_MARKS}][0-9]{{3}})+(?:\.[0-9]+)?")
_GROUPED_WITH_DOTS = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+,[0-9]+")
_MULTIPLIER = re.compile(r"\s*(?:[kKMGB]|bn|hundred|thousand|[mb]illion)\b")
_GLUED_DIGITS = re.compile(r"[^\W\d]+[0-9]")
# Words and signs after which a number is not the measurement: "no issues in 12 files", "Error 404", "<5".
_DOUBT = re.compile(
    r"^\W*(?:\w*error|\w*exception|fatal|warning|usage|http|exit|line|version)\b"
    r"|\b(?:no|not|none|cannot|unable|than)\b|n['’]t\b|[<>≤≥–—]|-\s*$",
    re.IGNORECASE,
)


class Unreadable(ValueError):
    """The output holds no number, or one that could mean two things."""


def read_number(output: str) -> float:
    lines = [line.strip() for line in printable(output).replace("\ufeff", "").split("\n") if line.strip()]
    if not lines:
        raise Unreadable("It printed nothing. Make its last line the number.")
    line = "".join(map(_ascii_digit, lines[-1][: _MAX_LINE_LENGTH + 1])).replace("−", "-")
    try:
        return _number_in(line)
    except Unreadable as problem:
        raise Unreadable(f'Its last line, "{one_line(lines[-1], 120)}", {problem}') from None


def format_number(number: float) -> str:
    """Marks thousands, and keeps enough digits that a near miss doesn't read as the target."""
    return f"{number + 0.0:,.12g}"


def as_json(number: float | None) -> float | None:
    """A whole number is written as 81, not 81.0."""
    return int(number) if number is not None and abs(number) < 2**53 and number == int(number) else number


def _ascii_digit(character: str) -> str:
    return str(unicodedata.decimal(character, character))


def _number_in(line: str) -> float:
    found = list(_NUMBER.finditer(line))
    if not found:
        raise Unreadable("holds no number. Make its last line the number.")
    if len(found) > 1:
        listed = ", ".join(number[0] for number in found[:5])
        raise Unreadable(
            f"is ambiguous: it holds several numbers ({listed}). Print only the one that counts."
        )
    before = line[: found[0].start()]
    after = line[found[0].end() :]
    if _MULTIPLIER.match(after) or _GLUED_DIGITS.match(after):
        raise Unreadable("is ambiguous: what follows the digits may change their size. Print it in full.")
    if len(line) > _MAX_LINE_LENGTH or _is_prose(before, after):
        raise Unreadable(f"is ambiguous: {found[0][0]} may not be the measurement. Print the number alone.")
    value = _value_of(found[0][0])
    if abs(value) > MAX_VALUE:
        raise Unreadable("is too large a number. Print it in a larger unit.")
    return value


def _is_prose(before: str, after: str) -> bool:
    is_label = before.rstrip().endswith((":", "="))
    is_wordy = len(after.split()) > _MAX_WORDS or (len(before.split()) > _MAX_WORDS and not is_label)
    return is_wordy or bool(_DOUBT.search(before) or re.search(r"(?i)\bnot\b|n['’]t\b", after))


def _value_of(word: str) -> float:
    sign = -1 if word.startswith("-") else 1
    digits = word.lstrip("-+$€£¥")
    if _PLAIN.fullmatch(digits):
        return sign * float(digits)
    if _GROUPED.fullmatch(digits):
        return sign * float(re.sub(r"[^0-9.]", "", digits))
    if _GROUPED_WITH_DOTS.fullmatch(digits):
        return sign * float(digits.replace(".", "").replace(",", "."))
    raise Unreadable(
        f"is ambiguous: the marks in {word} could be for decimals or for thousands. "
        "Print it with a decimal point, such as 1234.5."
    )
