"""The built-in local agent, as a real process, against a scripted model."""

import json

import pytest

from supervision.agents.contract import Ending
from supervision.agents.local.tools import ToolError, parse_call
from supervision.agents.registry import load_registry
from supervision.engine.causes import Cause
from supervision.engine.profiles import AgentEntry
from tests.support.agents import Ear, attempt, registry_of
from tests.support.repos import write_files
from tests.support.scripted_model import Call, Raw, Say, ScriptedModel, closed_url


def local(folder, url, agent="local-llm-acp", toml=""):
    return registry_of(folder, f'[agents.local-llm-acp]\nbase_url = "{url}"\n{toml}')[agent]


def use(worktree, name, **arguments):
    tool, parsed = parse_call(name, json.dumps(arguments))
    return tool.use(worktree, parsed)


def test_it_writes_edits_lists_reads_and_runs(tmp_path):
    steps = (
        Call("write", {"path": "src/a.txt", "content": "one"}),
        Call("edit", {"path": "src/a.txt", "old": "one", "new": "two"}),
        Call("list", {"path": "src"}),
        Call("read", {"path": "src/a.txt"}),
        Call("run", {"command": "cat src/a.txt; exit 3"}),
        Say("Done."),
    )
    ear = Ear()
    with ScriptedModel(*steps) as model:
        result = attempt(local(tmp_path, model.url), tmp_path, ear)
    results = [m["content"] for m in model.requests[-1].body["messages"] if m["role"] == "tool"]
    assert results[2:] == ["a.txt", "two", "Exit code 3.\ntwo"]
    assert (result.ending, result.said, result.usage.tokens) == (Ending.SUCCEEDED, "Done.", 720)
    assert [request.kind for request in ear.asked] == ["execute"]


def test_a_refused_command_is_not_run(tmp_path):
    with ScriptedModel(Call("run", {"command": "touch made"}), Say("Done.")) as model:
        result = attempt(local(tmp_path, model.url), tmp_path, Ear(grants=False))
    assert result.denied == ("Run touch made",)
    assert not (tmp_path / "tree/made").exists()


@pytest.mark.parametrize("path", ["../out/file", "link/file", "file-link", "dangling", "{out}/file", ".git"])
@pytest.mark.parametrize("tool", ["read", "write", "edit", "list"])
def test_the_file_tools_stay_in_the_worktree(tmp_path, tool, path):
    tree, out = tmp_path / "tree", tmp_path / "out"
    for file in (out / "file", tree / ".git"):
        file.parent.mkdir()
        file.write_text("kept")
    for name, target in {"link": out, "file-link": out / "file", "dangling": out / "new"}.items():
        (tree / name).symlink_to(target)
    with pytest.raises(ToolError, match=r"leads outside|git's own"):
        use(tree, tool, path=path.format(out=out), content="lost", old="kept", new="lost")
    assert [file.read_text() for file in (*out.iterdir(), tree / ".git")] == ["kept", "kept"]


def test_an_edit_keeps_windows_line_endings_and_must_be_unambiguous(tmp_path):
    (tmp_path / "a").write_bytes(b"x\r\ny\r\nx\r\n")
    use(tmp_path, "edit", path="a", old="x\ny", new="1\n2")
    assert (tmp_path / "a").read_bytes() == b"1\r\n2\r\nx\r\n"
    with pytest.raises(ToolError, match="occurs 3 times"):
        use(tmp_path, "edit", path="a", old="\n", new="")


def test_a_malformed_call_goes_back_to_the_model_until_there_are_too_many(tmp_path):
    with ScriptedModel(Call("write", '{"path": '), Call("fly", {}), Call("read", {"path": 1})) as model:
        result = attempt(local(tmp_path, model.url), tmp_path)
    assert "not valid JSON" in model.requests[1].text
    assert (result.ending, len(model.requests)) == (Ending.FAILED, 5)
    assert "5 malformed tool calls" in result.detail


@pytest.mark.parametrize(
    ("answer", "cause", "wait"),
    [
        (Raw(401, {"error": "no"}), Cause.NOT_SIGNED_IN, None),
        (Raw(429, {"error": "slow down"}, {"Retry-After": "7"}), Cause.RATE_LIMITED, 7),
        (Raw(503, {"error": "Loading model"}), Cause.SERVER_ERROR, None),
        (Raw(400, {"error": "the request exceeds the available context size"}), Cause.CONTEXT_OVERFLOW, None),
        (Raw(200, 'data: {"choices": [{"delta": {"content": "Hal"}}]}\n\n'), Cause.SERVER_ERROR, None),
        (Raw(200, "<html>", {"Content-Type": "text/html"}), Cause.UNKNOWN, None),
    ],
)
def test_a_servers_failure_is_diagnosed(tmp_path, answer, cause, wait):
    with ScriptedModel(answer) as model:
        diagnosis = attempt(local(tmp_path, model.url), tmp_path).diagnosis
    assert (diagnosis.cause, diagnosis.retry_after_seconds) == (cause, wait)


def like_ollama(*steps, context=4096):
    """A model whose server drops the oldest messages, then cuts the rest. Return it and what it read."""
    read, steps = [], list(steps)

    def step(request):
        system, *others = request.body["messages"]
        while len(others) > 1 and len(json.dumps([system, *others])) > 4 * context:
            del others[0]
        read.append(json.dumps([system, *others])[-4 * context :])
        answer = steps.pop(0) if "Mend the cart" in read[-1] else Say("What can I do for you?")
        message = {"content": answer.text} if isinstance(answer, Say) else {"tool_calls": [call_of(answer)]}
        usage = {"prompt_tokens": len(read[-1]) // 4, "completion_tokens": 10}
        return Raw(200, {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})

    return ScriptedModel(step), read


def call_of(call):
    return {"function": {"name": call.name, "arguments": call.spelled}}


@pytest.mark.parametrize("lines", [1000, 5000])
def test_the_task_outlasts_a_server_that_cuts_requests_in_silence(tmp_path, lines):
    write_files(tmp_path / "tree", {"big.txt": "some words\n" * lines})
    server, read = like_ollama(*[Call("read", {"path": "big.txt"})] * 4, Say("Mended."), Say("Mended."))
    ear = Ear()
    with server as model:
        result = attempt(local(tmp_path, model.url), tmp_path, ear, prompt="Mend the cart. " * 40)
    assert (result.ending, result.said[-7:]) == (Ending.SUCCEEDED, "Mended.")
    [notice] = [entry.text for entry in ear.heard if entry.kind == "notice"]
    assert "OLLAMA_CONTEXT_LENGTH" in notice
    assert all(json.loads(text)[1]["role"] == "user" for text in read[-2:])  # The server cut nothing more.


def test_a_request_that_has_4096_tokens_by_chance_is_not_taken_for_cut(tmp_path):
    choices = [{"message": {"content": "Done."}, "finish_reason": "stop"}]
    answers = [Raw(200, {"choices": choices, "usage": {"prompt_tokens": tokens}}) for tokens in (4096, 4102)]
    with ScriptedModel(*answers) as model:
        assert attempt(local(tmp_path, model.url), tmp_path).ending is Ending.SUCCEEDED


def test_a_task_that_the_server_cuts_is_an_overflow(tmp_path):
    with like_ollama(Say("Done."), Say("Done."))[0] as model:
        result = attempt(local(tmp_path, model.url), tmp_path, prompt="Mend the cart. " * 2000)
    assert result.diagnosis.cause is Cause.CONTEXT_OVERFLOW


def test_a_call_that_the_length_limit_cut_is_an_overflow_and_not_malformed(tmp_path):
    message = {"content": "Writing.", "tool_calls": [call_of(Call("write", '{"path": "a", "cont'))]}
    with ScriptedModel(Raw(200, {"choices": [{"message": message, "finish_reason": "length"}]})) as model:
        result = attempt(local(tmp_path, model.url), tmp_path)
    assert (result.diagnosis.cause, len(model.requests)) == (Cause.CONTEXT_OVERFLOW, 1)


def test_a_reasoning_models_thoughts_are_shown_but_are_not_its_answer(tmp_path):
    choice = {"message": {"reasoning_content": "Hm.", "content": "Yes."}, "finish_reason": "stop"}
    ear = Ear()
    with ScriptedModel(Raw(200, {"choices": [choice]})) as model:
        assert attempt(local(tmp_path, model.url), tmp_path, ear).said == "Yes."
    assert [(entry.kind, entry.text) for entry in ear.heard] == [("thought", "Hm."), ("text", "Yes.")]


def test_tokens_used_before_a_failure_are_counted(tmp_path):
    with ScriptedModel(Call("list", {}), Raw(500, {"error": "oops"})) as model:
        assert attempt(local(tmp_path, model.url), tmp_path).usage.tokens == 120


def test_no_server_and_a_stopped_server_are_told_apart(tmp_path):
    unset = attempt(load_registry()["local-llm-acp"], tmp_path).diagnosis
    assert unset.cause is Cause.NOT_INSTALLED and "base_url" in unset.fix
    assert attempt(local(tmp_path, closed_url()), tmp_path).diagnosis.cause is Cause.NETWORK


def test_the_plain_id_sends_the_harnesss_model_and_the_key_and_offers_no_tools(tmp_path):
    with ScriptedModel(Say("Fine.")) as model:
        agent = local(tmp_path, model.url, "local-llm", 'model = "small"\napi_key_env = "MY_KEY"')
        attempt(agent, tmp_path, entry=AgentEntry(agent.id, model="large"), environment={"MY_KEY": "k"})
    [request] = model.requests
    assert (request.body["model"], request.headers["Authorization"]) == ("large", "Bearer k")
    assert not request.offers_tools


def test_the_projects_python_settings_reach_its_commands_but_not_the_agent(tmp_path):
    (tmp_path / "httpx.py").write_text("raise SystemExit('the wrong httpx')")
    with ScriptedModel(Call("run", {"command": "echo $PYTHONPATH"}), Say("Done.")) as model:
        result = attempt(local(tmp_path, model.url), tmp_path, environment={"PYTHONPATH": str(tmp_path)})
    assert result.ending is Ending.SUCCEEDED
    assert str(tmp_path) in model.requests[-1].text
