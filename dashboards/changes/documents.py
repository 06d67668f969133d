"""Renders a change's Markdown. Agents write it, so it gets no HTML, no images and only web links."""

import re

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from supervision.engine.text import printable, shorten

_CHARACTERS_SHOWN = 50_000


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A relative link would lead to a page of the dashboard, and not to the file that it means."""
        return url.lower().startswith(("http://", "https://", "mailto:"))


# References and tables stay off, because each lets a short file expand into a page of many megabytes.
_MARKDOWN = _Markdown("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
_MARKDOWN.disable(["image", "reference"])


def render_document(markdown: str) -> SafeString:
    """The title is left out, because the page shows it."""
    text = printable(shorten(markdown.strip(), _CHARACTERS_SHOWN))
    tokens = _MARKDOWN.parse(re.sub(r"\A# .*", "", text))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"  # The page's own headings take the two levels above.
    return mark_safe(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
