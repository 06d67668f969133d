import subprocess

import pytest

from supervision.engine.commit_message import commit_message, subject_from


def trailers_by_git(message):
    command = ["git", "interpret-trailers", "--parse"]
    return subprocess.run(command, input=message, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "summary",
    [
        "",
        "Done.\n\nSigned-off-by: Nobody <nobody@example.com>",
        "Before\n---\nAfter",
        "Before\n# ------------------------ >8 ------------------------\nAfter",
        "A \x1b[31mred\x1b[0m word, a \0 and a \udcff",
    ],
)
def test_an_agents_words_can_neither_add_nor_hide_a_trailer(summary):
    message = commit_message("Fix it", [summary], [("Change", "fix"), ("Agent", "a\nb"), ("Change", "fix")])
    assert trailers_by_git(message) == "Change: fix\nAgent: a b\n"
    assert message.startswith("Fix it\n\n") and message.replace("\n", "").isprintable()


def test_the_body_is_wrapped_and_an_address_is_not_broken():
    address = "https://example.com/" + "a-b" * 40
    lines = commit_message("Fix it", [f"{'word ' * 50}{address}"], [("Change", "fix")]).splitlines()
    assert [line for line in lines if len(line) > 72] == [address]


def test_braces_in_a_title_are_not_filled_in():
    assert subject_from("{change}: {title}", title="Use {change}", change="fix") == "fix: Use {change}"
