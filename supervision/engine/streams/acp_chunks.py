"""The pieces of an ACP agent's speech. They are nearly all that it sends, so they have a quick parser."""

import re
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

import msgspec

from supervision.engine.streams.record import Record
from supervision.engine.transcript import EntryKind

_LABELS = ("Info: ", "Error: ")
_OWN_NOTICE = re.compile(r"(Info|Error): .{12}")


class _Content(msgspec.Struct, gc=False):
    text: str


class _Update(msgspec.Struct, gc=False, rename="camel"):
    session_update: Literal["agent_message_chunk", "agent_thought_chunk"]
    content: _Content


class _Params(msgspec.Struct, gc=False):
    update: _Update


class _Notification(msgspec.Struct, gc=False):
    method: Literal["session/update"]
    params: _Params
    id: Any = msgspec.UNSET  # A message that has one is a request, and needs an answer.


_decode_lines = msgspec.json.Decoder(_Notification).decode_lines


def read_block(block: str, record: Record) -> bool:
    """Returns False, with nothing recorded, unless each line is a chunk in its usual shape."""
    try:
        messages = _decode_lines(block)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return False
    updates = [message.params.update for message in messages if message.id is msgspec.UNSET]
    if not len(updates) == len(messages) == block.count("\n"):
        return False
    for name, alike in groupby(updates, attrgetter("session_update")):
        texts = [update.content.text for update in alike]
        if name == "agent_thought_chunk":
            record.say_parts(texts, EntryKind.THOUGHT)
        elif not any(text.startswith(_LABELS) for text in texts):
            record.say_parts(texts)
        else:
            for text in texts:
                read_chunk(name, text, record)
    return True


def read_chunk(update_name: str, text: str, record: Record) -> None:
    """Copilot sends its own notices as chunks, each whole and with no newline between them."""
    if update_name == "agent_thought_chunk":
        record.say_part(text, EntryKind.THOUGHT)
    elif not (text.startswith(_LABELS) and _OWN_NOTICE.match(text)):
        record.say_part(text)
    elif text.startswith("Error"):
        record.say(text)
    else:
        record.notice(text)
