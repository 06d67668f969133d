"""The schemas of requests and responses share these types."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

# The database has "" where there is none. The API has null.
MaybeText = Annotated[str | None, BeforeValidator(lambda text: text or None)]


class Body(BaseModel):
    """A misspelt field is refused, not ignored, and "false" is not false."""

    model_config = ConfigDict(extra="forbid", strict=True)
