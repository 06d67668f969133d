"""Whose words may reach an agent, and what is said of the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from supervision.engine.forge_text import as_shown
from supervision.engine.text import counted, one_line
from supervision.forge.status_comment import is_status_comment
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.records import Account, Comment, Review

MAX_COMMENT_CHARACTERS = 20_000

Written = TypeVar("Written", bound=Comment | Review)


def name_of(account: Account) -> str:
    return one_line(account.login, 60) or "a deleted account"


def why_untrusted(account: Account) -> str:
    return "a bot that `bots` doesn't list" if account.is_bot else "who can't write to the repository"


class Sieve:
    """Lets writers' words through, and counts what it holds back."""

    def __init__(self, client: ForgeClient) -> None:
        self._client = client
        self._left_out: Counter[tuple[str, str]] = Counter()

    @property
    def left_out(self) -> list[str]:
        return [f"{counted(number, noun)} {why}." for (noun, why), number in self._left_out.items()]

    def leave_out(self, noun: str, why: str, number: int = 1) -> None:
        self._left_out[noun, why] += number

    def trusts(self, account: Account, noun: str) -> bool:
        is_trusted = self._client.trusts(account)
        if not is_trusted:
            self.leave_out(noun, f"by {name_of(account)}, {why_untrusted(account)}")
        return is_trusted

    def texts(self, written: Iterable[Written], noun: str) -> Iterator[tuple[Written, str]]:
        """Yields each that counts, with its text as a reader sees it."""
        for each in written:
            if is_status_comment(each.body) or not self.trusts(each.author, noun):
                continue
            if len(each.body) > MAX_COMMENT_CHARACTERS:
                too_long = f"over the limit of {MAX_COMMENT_CHARACTERS:,} characters"
                self.leave_out(noun, f"by {name_of(each.author)}, {too_long}")
            elif text := as_shown(each.body):
                yield each, text
