"""Writes the manual's tables, and reads a page's links and anchors."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("table")


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def links(text):
    spans = [span for token in _PARSER.parse(text) for span in token.children or ()]
    return [
        span.attrGet("href") or span.attrGet("src") for span in spans if span.type in ("link_open", "image")
    ]


def blocks(text, language):
    return [
        token.content for token in _PARSER.parse(text) if token.type == "fence" and token.info == language
    ]


def code(text):
    """Returns every line of a code block, and every code span."""
    found = []
    for token in _PARSER.parse(text):
        if token.type == "fence":
            found += token.content.splitlines()
        found += [span.content for span in token.children or () if span.type == "code_inline"]
    return found


def anchors(text):
    """Returns the headings' anchors as GitHub makes them, which numbers those that are repeated."""
    tokens = _PARSER.parse(text)
    made = []
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(span.content for span in heading.children)
            made.append(re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-"))
    return {*made, *(f"{anchor}-{number}" for anchor in made for number in range(1, made.count(anchor)))}
