import re
from dataclasses import fields
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest

from supervision.agents.settings import AgentsFile
from supervision.engine.key_help import keys_of
from supervision.engine.keys import FROM_FILE
from supervision.engine.records import adapter_for
from supervision.engine.settings import ProjectSettings
from supervision.workspace.files.toml_files import parse_toml, validate_toml
from tests.docs import markdown
from tests.docs.commands import parsers
from tests.docs.generated import PAGES, regenerated
from tests.support.needs import ROOT
from zqk_site.cli import COMMANDS

MANUAL = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SOURCE_FOLDERS = ("supervision", "dashboards", "zqk_site", "templates")


@cache
def anchors_of(page):
    return markdown.anchors(page.read_text())


def target_of(link, page):
    path = unquote(urlsplit(link).path)
    return (page.parent / path).resolve() if path else page


def leads_somewhere(link, page):
    target = target_of(link, page)
    anchor = urlsplit(link).fragment
    return target.exists() and (not anchor or anchor in anchors_of(target))


def local_links(page):
    return [link for link in markdown.links(page.read_text()) if not urlsplit(link).scheme]


def unknown_words(line):
    """Returns the commands and flags of `zqk` in a line of code that the parsers don't know."""
    unknown = []
    for command, rest in re.findall(r"(?:^|[$(/] ?)zqk ([a-z][a-z-]*)([^|#)&]*)", line):
        names = [f"zqk {command}", f"zqk {command} {rest.strip().partition(' ')[0]}"]
        known = [parsers()[name][0] for name in names if name in parsers()]
        flags = {flag for parser in known for flag in parser._option_string_actions}
        if command not in COMMANDS:
            unknown.append(command)
        unknown += [flag for flag in re.findall(r"(?<![\w-])--[a-z-]+", rest) if flag not in flags]
    return unknown


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_up_to_date(name):
    assert (ROOT / name).read_text() == regenerated(name), "Run `make docs`, and commit the result."


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in MANUAL
        for link in local_links(page)
        if not leads_somewhere(link, page)
    ]

    assert broken == []


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    listed = {target_of(link, readme) for link in local_links(readme)}

    assert set(MANUAL) - listed == {readme}


def test_every_page_that_the_code_names_exists():
    files = [path for folder in (*SOURCE_FOLDERS, "tests") for path in (ROOT / folder).rglob("*.py")]
    files += [*ROOT.glob("templates/**/*.html"), *ROOT.glob(".ci/*")]
    files += [ROOT / name for name in ("Makefile", "Dockerfile", "compose.yaml")]
    # A path straight after a quote is a test's own data, not a pointer to the manual.
    pointer = re.compile(r"""(?<![\w/'"])docs/[\w/-]+\.md(?:#[\w-]+)?|(?<=reason=")docs/[\w/-]+\.md""")
    named = {(path, link) for path in files for link in pointer.findall(path.read_text())}

    assert named
    assert [f"{path}: {link}" for path, link in named if not leads_somewhere(link, ROOT / "README.md")] == []


def test_every_command_in_the_manual_exists():
    wrong = [
        f"{page.relative_to(ROOT)}: {line}"
        for page in MANUAL
        for line in markdown.code(page.read_text())
        if unknown_words(line)
    ]

    assert wrong == []


def test_every_toml_example_is_valid():
    examples = [(page, text) for page in MANUAL for text in markdown.blocks(page.read_text(), "toml")]

    assert examples
    for page, text in examples:
        values = parse_toml(text, page)
        kind = AgentsFile if set(values) <= set(AgentsFile.key_names()) else ProjectSettings
        validate_toml(kind, values, page)


def test_each_default_that_the_reference_gives_is_one_that_a_file_can_have():
    tables = [key.table for key in keys_of(ProjectSettings).values() if key.table]
    page = ROOT / "docs/reference/configuration.md"

    for table in (ProjectSettings, *tables):
        for declared in fields(table):
            key = keys_of(table).get(declared.name)
            if key and key.default:
                written = parse_toml(f"key = {key.default}", page)["key"]
                read = adapter_for(declared.type).validate_python(written, context=FROM_FILE)
                assert read == declared.default, key.name


@pytest.mark.parametrize("link", ["docs/nowhere.md", "#nowhere", "docs/concepts.md#nowhere"])
def test_a_broken_link_is_noticed(link):
    [found] = markdown.links(f"| A table |\n| --- |\n| [with a link]({link}) |\n")

    assert not leads_somewhere(found, ROOT / "README.md")


def test_a_wrong_command_is_noticed():
    assert unknown_words("zqk land 7") == ["land"]
    assert unknown_words("$ zqk users token --role admin --hours 3") == ["--hours"]
