"""The schemas of requests and responses share these types."""

from typing import Annotated

from pydantic import BeforeValidator

from supervision.runs.action_arguments import Arguments

# The database has "" where there is none. The API has null.
MaybeText = Annotated[str | None, BeforeValidator(lambda text: text or None)]


class Body(Arguments):
    """A request's body is read as strictly as the arguments of an action on a run."""
