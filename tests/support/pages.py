"""Filling in a page's form as a browser would, for tests that use Django's client."""

import re
from html import unescape
from html.parser import HTMLParser

from django.test import Client

from tests.support.rows import make_user


def signed_in(role):
    client = Client()
    client.force_login(make_user(role))
    return client


def words_of(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def send(client, url, edits=None, *, page=None, intent="save"):
    """Posts the form of `page`, or else of the page as it is now, with these fields edited."""
    form = Form((page or client.get(url)).text)
    assert set(edits or {}) <= set(form.offered), "the page has no such field"
    return client.post(url, form.values | (edits or {}) | {"intent": intent})


class Form(HTMLParser):
    """`values` is what the fields would send; `offered` has each field's choices."""

    def __init__(self, html):
        super().__init__()
        self.values, self.offered, self._open = {}, {}, None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name, value = attributes.get("name"), attributes.get("value", "")
        if tag == "option":
            self.offered[self._open].append(value)
            if "selected" in attributes:
                self.values[self._open][-1] = value
        elif tag in ("input", "select", "textarea") and name:
            self._open = None if tag == "input" else name
            is_choice = attributes.get("type") in ("radio", "checkbox")
            self.offered.setdefault(name, []).extend([value] if is_choice else [])
            if not is_choice or "checked" in attributes:
                self.values.setdefault(name, []).append(value)

    def handle_data(self, data):
        if self._open and self.lasttag == "textarea":
            self.values[self._open][-1] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None
