"""Freezing an issue's words: its title, its text, and what writers had added by then."""

from supervision.engine.errors import Refused
from supervision.engine.forge_text import as_shown, title_as_shown
from supervision.engine.text import one_line
from supervision.forge.trust import Sieve, name_of
from supervision.models import Issue, Project
from supervision.processes.masking import Masker
from supervision.workspace.forge import records
from supervision.workspace.forge.client import ForgeClient

MAX_ISSUE_CHARACTERS = 50_000
MAX_WITH_COMMENTS_CHARACTERS = 100_000

_TITLE_CHARACTERS = 300


class TooLong(Refused):
    """The issue's text is past the limit."""


def row_for(project: Project, client: ForgeClient, found: records.Issue) -> Issue:
    """Returns the issue's row, which may be another project's, or a new one that is not saved."""
    address = client.address
    issue = Issue.objects.filter(forge=address.url, remote_id=found.id).select_related("project").first()
    issue = issue or Issue(project=project, forge=address.url, remote_id=found.id, number=found.number)
    issue.repository = address.repository
    issue.url = one_line(found.url, 2000)
    return issue


def freeze(issue: Issue, client: ForgeClient, found: records.Issue, masker: Masker) -> None:
    """Sets the words on the row, and leaves it to the caller to save. Raises TooLong."""
    if len(found.body) > MAX_ISSUE_CHARACTERS:
        raise TooLong(
            f"Issue {found.number} has {len(found.body):,} characters, and the most is "
            f"{MAX_ISSUE_CHARACTERS:,}. Shorten it, or put the detail in a file of the repository."
        )
    sieve = Sieve(client)
    parts = [as_shown(found.body)]
    if (hidden := len("".join(found.body.split())) - len("".join(parts[0].split()))) > 0:
        sieve.leave_out("character", "that its page may not show, as in an HTML comment", hidden)
    for comment, text in sieve.texts(client.comments(found.number), "comment"):
        if sum(map(len, parts)) + len(text) > MAX_WITH_COMMENTS_CHARACTERS:
            sieve.leave_out("comment", f"past the limit of {MAX_WITH_COMMENTS_CHARACTERS:,} characters")
        else:
            parts.append(f"{name_of(comment.author)} added:\n\n{text}")
    issue.title = masker.mask_known(one_line(title_as_shown(found.title), _TITLE_CHARACTERS))
    issue.text = masker.mask_known("\n\n".join(parts).strip())
    issue.left_out = [f"On the issue: {each}" for each in sieve.left_out]
