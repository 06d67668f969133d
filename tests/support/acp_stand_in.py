"""A small ACP agent for tests. A test's own code replaces the `on_` functions, then calls `serve`."""

import json
import sys

CAPABILITIES = {}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(name, /, **fields):
    send(method="session/update", params={"sessionId": "s1", "update": {"sessionUpdate": name, **fields}})


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def ask(method, **params):
    send(id=0, method=method, params={"sessionId": "s1", **params})
    return json.loads(sys.stdin.readline())


def done(**more):
    return {"result": {"stopReason": "end_turn", **more}}


def error(message, code=-32603):
    return {"error": {"code": code, "message": message}}


def on_initialize(params):
    return {"result": {"protocolVersion": 1, "agentCapabilities": CAPABILITIES}}


def on_new(params):
    return {"result": {"sessionId": "s1"}}


def serve():
    while line := sys.stdin.readline():
        message = json.loads(line)
        handler = globals()["on_" + message["method"].removeprefix("session/")]
        send(id=message["id"], **handler(message["params"]))
