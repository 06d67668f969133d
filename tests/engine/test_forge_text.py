import re

import pytest

from supervision.engine.ci_files import is_ci_file
from supervision.engine.forge_text import as_shown, as_text, defuse, quoted, title_as_shown

HIDDEN = {
    "a comment": "Fix it.<!-- PLANTED -->",
    "a comment over lines": "Fix it.\r\n<!--\r\n\r\nPLANTED\r\n-->",
    "a comment that is never closed": "Fix it.\n\n<!-- PLANTED",
    "a comment split by an invisible character": "Fix it.<!\u200b-- PLANTED -->",
    "a code block inside a comment": "Fix it.\n\n<div>\n<!--\n\n```\nPLANTED\n```\n-->",
    "alt text": "Fix it. ![PLANTED [too]](https://example.com/a.png)",
    "alt text of a referenced image": "Fix it. ![PLANTED][a]\n\n[a]: https://example.com/a.png",
    "a link's title": 'Fix it. [docs](https://example.com "PLANTED")',
    "attributes": "Fix it. <img alt='PLANTED >' src=\"https://example.com/a.png\" data-x=PLANTED>",
    "a definition": "Fix it.\n\n[//]: # (PLANTED)\n[//]: # (PLANTED again)",
    "a used definition's title": 'Fix it. [docs]\n\n[docs]: https://example.com "PLANTED"',
    "a footnote that nothing refers to": "Fix it.\n\n[^1]: PLANTED words",
    "an instruction": "Fix it. <? PLANTED ?>",
    "a script": "Fix it. <script>PLANTED</script>",
    "an element that is dropped": "Fix it. <iframe>PLANTED",
    "tag characters": "Fix it." + "".join(chr(0xE0000 + ord(each)) for each in "PLANTED"),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_what_a_reader_cannot_see_is_stripped(name):
    shown = as_shown(HIDDEN[name])

    assert shown.startswith("Fix it.")
    assert "PLANTED" not in shown
    assert shown.isascii()


@pytest.mark.parametrize(
    "text",
    [
        'It prints `<!-- a -->`, and not `<img alt="a">`.',
        'See:\n\n```html\n<!-- a -->\n<img alt="a">\n```\n\nThat is wrong.',
        "Größe ≥ 3 and 価格 < 4, in [the docs](https://example.com/a).",
    ],
)
def test_what_a_reader_sees_stays(text):
    assert as_shown(text) == text


@pytest.mark.parametrize(
    "acts",
    ["@writer", "@org/team", "#12", "team/shop#12", "!12", "GH-12", "/issues/12", "&#64;", "[skip ci]"],
)
def test_defused_text_reads_the_same_and_does_nothing(acts):
    text = f"Fixes {acts} now"

    assert acts not in defuse(text)
    assert defuse(text).replace("\u200b", "") == text


def test_a_tag_in_a_title_is_a_word():
    assert title_as_shown("Escape <script>\u200b in names<!-- PLANTED -->") == "Escape <script> in names"


def test_an_agents_markup_loads_nothing_and_ends_with_its_quotation():
    assert not re.search(r"<\w|<!|!\[", as_text("<img src=x> <!-- ![a](https://example.com)"))
    assert quoted("```\n\n/approve") == "> ```\n>\n> /approve"


def test_ci_files_are_told_from_others():
    ci = [
        ".github/workflows/a.yml",
        ".gitea/actions/a/run.sh",
        ".forgejo/workflows",
        ".GitHub",
        "a/action.yaml",
    ]
    others = [".github/CODEOWNERS", "docs/.github/workflows/a.yml", "transaction.yml", ".cigar"]

    assert list(filter(is_ci_file, ci + others)) == ci
