"""ZQK's side of an ACP conversation, on the SDK's connection.

It has a thread of its own, because the attempt's thread uses the database, and Django refuses that
under a running event loop. The attempt's thread reads the agent's output and hands messages over.
"""

import asyncio
import json
import threading
from collections import deque
from contextlib import suppress
from typing import IO, Any

from acp import PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from pydantic import BaseModel

from supervision.agents.contract import AgentRequest
from supervision.engine.streams.fields import Event, at, list_at, text_at

PERMISSION = "session/request_permission"
ELICITATION = "elicitation/create"
RESUMING = ("session/resume", "session/load")
AUTH_REQUIRED = -32000


class Client:
    """Also the connection's transport: `send`, `receive` and `close`."""

    def __init__(self, request: AgentRequest, stdin: IO[bytes]) -> None:
        self.asked: dict[int, str] = {}  # the method of each request sent, by its id
        self.session_id = ""  # set as the prompt is sent
        self.problem = ""  # why the conversation couldn't go on, where the agent's own errors don't say
        self.sign_in_method = ""  # It is set while a key can still be tried.
        self._request = request
        self._stdin = stdin
        self._answers: deque[Event] = deque()
        self._inbox: asyncio.Queue[Event | None] = asyncio.Queue()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=(self._run(),), daemon=True
        )
        self._thread.start()

    def hand_over(self, message: Event, answer: Event | None = None) -> None:
        if answer is not None:
            self._answers.append(answer)
        self._loop.call_soon_threadsafe(self._inbox.put_nowait, message)

    def finish(self) -> None:
        """Call once the agent is gone."""
        self._loop.call_soon_threadsafe(self._inbox.put_nowait, None)
        self._thread.join()
        self._loop.close()

    async def send(self, message: Event) -> None:
        if "method" in message and "id" in message:
            self.asked[message["id"]] = message["method"]
        self._pipe.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Event | None:
        return await self._inbox.get()

    async def close(self) -> None:
        if not self._pipe.is_closing():
            self._pipe.abort()

    async def _run(self) -> None:
        self._pipe, _ = await self._loop.connect_write_pipe(asyncio.Protocol, self._stdin)
        async with Connection(self._answer, self) as self._connection:
            # The attempt's thread has read any error as it passed, and sees the agent exit.
            with suppress(RequestError, ConnectionError):
                await self._converse()
        await asyncio.sleep(0)  # the pipe closes on the loop's next turn

    async def _answer(self, method: str, params: Any, is_notification: bool) -> Event:
        if method not in (PERMISSION, ELICITATION):
            raise RequestError.method_not_found(method)  # no files or terminal were offered
        return self._answers.popleft()

    async def _converse(self) -> None:
        offered = schema.ClientCapabilities.model_validate({"elicitation": {"form": {}}})
        greeting = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION, client_capabilities=offered)
        answer = await self._ask("initialize", greeting)
        self.sign_in_method = self._method_for_key(list_at(answer, "authMethods"))
        capabilities = at(answer, "agentCapabilities")
        self.session_id = await self._resume_session(capabilities) or await self._new_session()
        if not self.session_id:
            self.problem = "It answered session/new with no session id. Check that it speaks ACP version 1."
            return
        text = self._request.prompt.encode(errors="replace").decode()
        await self._ask(
            "session/prompt",
            schema.PromptRequest(
                session_id=self.session_id, prompt=[schema.TextContentBlock(type="text", text=text)]
            ),
        )

    async def _new_session(self) -> str:
        return text_at(
            await self._open("session/new", schema.NewSessionRequest(**self._setting())), "sessionId"
        )

    async def _resume_session(self, capabilities: object) -> str:
        """Empty where there is none to resume, the agent can't, or it has lost it."""
        session_id = self._request.resume_session
        can_resume = at(capabilities, "sessionCapabilities", "resume") is not None
        if not session_id or not (can_resume or at(capabilities, "loadSession")):
            return ""
        try:
            if can_resume:
                await self._open(
                    "session/resume", schema.ResumeSessionRequest(session_id=session_id, **self._setting())
                )
            else:
                await self._open(
                    "session/load", schema.LoadSessionRequest(session_id=session_id, **self._setting())
                )
        except RequestError:
            return ""
        return session_id

    def _method_for_key(self, offered: list[object]) -> str:
        request = self._request
        sign_in = request.agent.program.key_sign_in
        if sign_in is None or sign_in.method_id not in (at(method, "id") for method in offered):
            return ""
        environment = request.agent.environment(request.environment, request.autonomy)
        return sign_in.method_id if any(map(environment.get, sign_in.variables)) else ""

    async def _open(self, method: str, params: BaseModel) -> object:
        """Open a session. The key is tried only if the agent asks, so that it never replaces a sign-in."""
        try:
            return await self._ask(method, params)
        except RequestError as error:
            if error.code != AUTH_REQUIRED or not self.sign_in_method:
                raise
        sign_in = schema.AuthenticateRequest(method_id=self.sign_in_method)
        self.sign_in_method = ""
        await self._ask("authenticate", sign_in)
        return await self._ask(method, params)

    def _setting(self) -> dict[str, Any]:
        request = self._request
        meta = request.agent.session_options(request.capped_entry)
        return {"cwd": str(request.worktree), "mcp_servers": [], "field_meta": meta}

    async def _ask(self, method: str, params: BaseModel) -> object:
        spelled = params.model_dump(mode="json", by_alias=True, exclude_none=True)
        return await self._connection.send_request(method, spelled)
