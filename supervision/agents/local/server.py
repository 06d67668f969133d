from pathlib import Path

from supervision.agents.chat import ChatError
from supervision.agents.endpoint import Endpoint
from supervision.agents.local.loop import Conversation
from supervision.agents.local.peer import SESSION_ID, Json, Peer

MAX_TURNS = 100
_METHOD_NOT_FOUND, _INTERNAL_ERROR = -32601, -32603


def serve(
    base_url: str,
    model: str | None = None,
    *,
    api_key_env: str | None = None,
    with_tools: bool = True,
    max_turns: int = MAX_TURNS,
) -> None:
    """Be an ACP agent on standard input and output, until the input ends."""
    peer = Peer()
    endpoint = Endpoint(base_url, model, api_key_env)
    worktree = Path.cwd()

    def answer(method: str, params: Json) -> Json:
        nonlocal worktree
        if method == "initialize":
            return {"result": {"protocolVersion": 1, "agentCapabilities": {}}}
        if method == "session/new":
            worktree = Path(params["cwd"])
            return {"result": {"sessionId": SESSION_ID}}
        if method == "session/prompt":
            prompt = "\n".join(block.get("text", "") for block in params["prompt"])
            return {"result": Conversation(peer, endpoint, worktree, with_tools).work(prompt, max_turns)}
        return {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}

    for message in peer.messages():
        if "method" in message and "id" in message:
            try:
                peer.send(id=message["id"], **answer(message["method"], message.get("params") or {}))
            except ChatError as error:
                peer.send(id=message["id"], error={"code": _INTERNAL_ERROR, "message": str(error)})
