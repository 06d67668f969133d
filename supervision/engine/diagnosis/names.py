"""Hiding the names in a message, because a word in the name of a file, a table or a module is no cause."""

import re
from functools import lru_cache

_EXTENSION = (
    r"py[ic]?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|rb|php|cs|swift|dart|exs?|hs|lua|[ch](?:pp)?|cc"
    r"|sh|sql|md|rst|txt|csv|log|html?|s?css|jsonl?|ya?ml|toml|ini|cfg|conf|xml|lock|proto|tf|db|png|svg|pdf"
)
_FILE = rf"(?<![\w.-])(?!Node\.js)[\w.-]{{1,100}}\.(?:{_EXTENSION})\b(?![.-]\w)"
# A path starts at a word. A URL is not one, and neither is a media type or a pair such as "and/or".
_PATH = r"(?<![^\s'\"`(\[=])(?:~|\.{1,2}|[A-Z]:|[\w.-]{1,60}[/\\][\w.-]{1,60})?(?:[/\\][\w.@-]{1,100}){1,30}"
# These are always followed by a name.
_THING = (
    r"table|column|relation|index|constraint|trigger|migration|module|package|crate|namespace|class|struct"
    r"|function|method|symbol|attribute|identifier|branch|ref|tag|target|recipe|fixture|component|template"
)
# These are also followed by ordinary words, as in "read-only file system".
_LOOSE_THING = r"file|directory|folder|path|script|database|schema|view|field|property|test|task|type"
_ANY_THING = rf"(?:{_THING}|{_LOOSE_THING})s?"
_NAME = r"[\w@][\w.@/:-]{0,100}(?<![.:])"
_QUOTED = r"['\"`‘“][^'\"`’”]{1,100}['\"`’”]"
_COMPOUND = r"(?-i:[a-z0-9]{1,40}(?:[_.-][a-z0-9]{1,40}){1,8}|[A-Za-z][a-z0-9]{1,40}[A-Z]\w{1,60})\b"
_ORDINARY = r"(?:is|was|has|not|does|could|cannot|can't|failed|error|and|or|for|from|in|to|of|with|because)\b"

_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<name>{_FILE})",
        r"\b(?P<name>test_\w{1,100}|\w{1,100}_(?:tests?|spec|utils?|helpers?|handler|controller))\b",
        rf"(?P<name>(?!/login\b){_PATH})",
        rf"\b(?:no such|unknown|undefined|unresolved|duplicate|missing) {_ANY_THING}:? (?P<name>{_NAME})",
        rf"\b{_ANY_THING} (?:not found|already exists|does not exist): (?P<name>{_NAME})",
        rf"\b(?:(?!type){_ANY_THING}|named?|import|pathspec):? (?P<name>{_QUOTED})",
        rf"\b(?:{_THING}|named|import|compile) (?!{_ORDINARY})(?P<name>{_NAME})",
        rf"\b(?!type)(?:{_LOOSE_THING}) (?P<name>{_COMPOUND})",
        rf"(?P<name>{_QUOTED}|\b{_COMPOUND}) (?:{_THING}|directory|folder)\b",
    )
]
# A guess from a message's subject has less to go on, so it also does without whatever may be a name.
_POSSIBLE_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<name>(?<!\S)\S*[/\\]\S*)",
        r"(?P<name>\b\w+(?:-\w+)+|\b[a-z]\w*(?:[_A-Z]\w*|(?:\.[a-z_]\w+)+)|\b\w+(?:::\w+)+)",
        r"(?<=\w )(?P<name>[\"'`]\w+[\"'`])",
        rf"(?P<name>\b\w+) (?:{_THING}|directory|folder|schema|tests?|page|form)\b",
        rf"\b(?:{_LOOSE_THING}):? (?P<name>\w+)(?=$|[:.,]| (?:is|was|does|not|failed|already)\b)",
    )
]


@lru_cache(maxsize=512)
def without_names(text: str) -> str:
    """Return the text with each name blanked out. Every position stays as it was."""
    return _blanked(text, _NAMES)


def without_possible_names(text: str) -> str:
    return _blanked(without_names(text), _POSSIBLE_NAMES)


def _blanked(text: str, patterns: list[re.Pattern[str]]) -> str:
    characters = list(text)
    for pattern in patterns:
        for found in pattern.finditer(text):
            start, end = found.span("name")
            characters[start:end] = "_" * (end - start)
    return "".join(characters)
