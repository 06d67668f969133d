"""How many tokens a text may cost, with no tokenizer at hand. The estimate errs on the high side."""

import re
from math import ceil

_PIECE = re.compile(r"(?P<word> ?[A-Z]?[a-z]+)|(?P<capitals> ?[A-Z]+)|(?P<spaces>  +)|.", re.DOTALL)
# Tokenizers know words. They spell hashes, base64 and minified names out, a letter or two at a time.
_UNLIKE_A_WORD = re.compile(r"[^aeiouy ]{4}|[aeiou]{3}|[jqz]|^ ?[^aeiouy]+$|\w{13}", re.IGNORECASE)
_ENCODED = re.compile(r"[A-Za-z0-9+/]{16,}")
_WORDS_JOINED = re.compile(r"/?(?:(?:[A-Z][a-z]{1,12}+|[a-z]{2,12}+(?![a-z]))/?)++")
_MOST_CHARACTERS_PER_TOKEN = 3.5


def estimate_tokens(text: str) -> int:
    spelled_out = _ENCODED.sub(
        lambda run: run[0] if _WORDS_JOINED.fullmatch(run[0]) else "0" * len(run[0]), text
    )
    pieces = sum(_cost(piece) for piece in _PIECE.finditer(spelled_out))
    return max(pieces, ceil(len(text) / _MOST_CHARACTERS_PER_TOKEN))


def _cost(piece: re.Match[str]) -> int:
    text = piece[0]
    if piece.lastgroup is None:
        return len(text.encode(errors="surrogatepass"))  # no tokenizer spends more than a token on a byte
    if piece.lastgroup == "spaces":
        return ceil(len(text) / 4)
    letters = len(text.lstrip())
    if piece.lastgroup == "capitals" or _UNLIKE_A_WORD.search(text):
        return ceil(letters * 0.75)
    return ceil(letters / 4)


def keep_start(text: str, tokens: int) -> str:
    """As much of the text as fits, cut at the end of a line unless that would lose most of it."""
    kept = _longest_fit(text, tokens, from_end=False)
    if kept == text:
        return text
    whole_lines = kept[: kept.rfind("\n") + 1]
    return (whole_lines if len(whole_lines) > len(kept) / 2 else kept) + "..."


def keep_end(text: str, tokens: int) -> str:
    kept = _longest_fit(text, tokens, from_end=True)
    if kept == text:
        return text
    whole_lines = kept[max(kept.find("\n"), 0) :]
    return "..." + (whole_lines if len(whole_lines) > len(kept) / 2 else kept)


def _longest_fit(text: str, tokens: int, *, from_end: bool) -> str:
    length = min(len(text), int(tokens * _MOST_CHARACTERS_PER_TOKEN))
    while True:
        kept = text[len(text) - length :] if from_end else text[:length]
        cost = estimate_tokens(kept)
        if cost <= tokens:
            return kept
        length = int(length * tokens / cost * 0.97)
