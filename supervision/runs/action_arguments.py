"""The arguments of the actions on a run. `actions/table.py` says which action takes which.

Each class is at once the API's body, the page's form and the command's options, and its name is the
API's name for the schema. They are outside `actions/` so that a command's --help needs no Django.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Arguments(BaseModel):
    """A misspelt field is refused, not ignored, and in JSON "false" is not false."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Nothing(Arguments):
    pass


class RunNote(Arguments):
    note: str = ""


class Retry(Arguments):
    agent: str | None = Field(default=None, description="Use this agent in place of the stage's own.")
    note: str = Field(default="", description="What to do differently. It goes into the agent's prompt.")


class Answer(Arguments):
    text: str = Field(description="The answer to the run's question.")


class Say(Arguments):
    text: str = Field(description="The message for the agent.")
    now: bool = Field(
        default=False, description="Interrupt the agent, and restart it with the message. It uses no attempt."
    )


class Update(Arguments):
    keep: dict[str, Literal["run", "target"]] = Field(
        default_factory=dict, description="By path, the side to keep in a conflict that has no markers."
    )


class Merge(Arguments):
    anyway: bool = Field(default=False, description="Land even if the gates fail. The commit then says so.")
    title: str = Field(default="", description="For the commit, in place of the change's title.")
    into: str | None = Field(default=None, description="A branch to merge into, in place of `base_branch`.")


class PermissionAnswer(Arguments):
    request_id: int = Field(description="The `permission_request` that this answers.")
    granted: bool


class HumanTask(Arguments):
    task: str = Field(description="The human-only task, as the run lists it.")
