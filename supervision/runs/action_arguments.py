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
    agent: str | None = Field(default=None, description="Another agent for the stage.")
    note: str = Field(default="", description="For the agent's prompt.")


class Answer(Arguments):
    text: str = Field(description="The answer to the run's question.")


class Say(Arguments):
    text: str = Field(description="The message for the agent.")
    now: bool = Field(
        default=False, description="Stop a working agent, and start it again with this. No attempt is spent."
    )


class Update(Arguments):
    keep: dict[str, Literal["run", "target"]] = Field(
        default_factory=dict, description="By path, the side to keep in a conflict that has no markers."
    )


class Merge(Arguments):
    anyway: bool = Field(default=False, description="Land even if the gates fail. The commit then says so.")
    title: str = Field(default="", description="For the commit, in place of the change's title.")
    into: str | None = Field(default=None, description="Another target than the run's `base_branch`.")


class PermissionAnswer(Arguments):
    request_id: int = Field(description="The `permission_request` that this answers.")
    granted: bool


class HumanTask(Arguments):
    task: str = Field(description="One of the run's `human_tasks`.")
