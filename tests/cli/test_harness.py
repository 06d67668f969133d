import json
import subprocess
import sys

import pytest

from tests.support.needs import shared
from tests.support.repos import write_files
from zqk_site.cli import main

ACT = {
    "autonomyLevel": "autonomous",
    "maxStageAttempts": 2,
    "stepAgents": {"apply": "gemini-cli"},
    "supervisor": {
        "mode": "act",
        "fallback": {"apply": ["copilot-cli-acp", "local-llm-acp"]},
        "allowProviderChange": True,
    },
}
FAILS = ["--stage", "apply", "--cause", "agent-not-installed"]


@pytest.fixture
def harness(tmp_path, capsys):
    def run(action, content, *options):
        path = tmp_path / "harness café.json"
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return main(["harness", action, str(path), *options]), *capsys.readouterr()

    return run


def cases(name):
    return [json.loads(line) for line in shared(f"harness/{name}.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_every_reference_file_is_judged_as_openspec_ui_judges_it(harness):
    stated_differences = ("h104", "h114")  # An unknown key in budget or timeout is refused.
    for case in cases("harness-files"):
        is_valid = case["valid"] and case["id"] not in stated_differences
        code, _, _ = harness("check", json.dumps(case["json"]), "--scope", case["scope"])
        assert code == (0 if is_valid else 2), case


@pytest.mark.slow
def test_every_reference_decision_is_reproduced(harness):
    for case in cases("decisions"):
        options = [f"--{key}={case[key]}" for key in ("stage", "agent", "cause", "attempt")]
        _, out, _ = harness(
            "explain", case["harness"], *options, "--tried", ",".join(case["tried"]), "--json"
        )
        assert {key: json.loads(out)[key] for key in case["expect"]} == case["expect"], case


def test_explain_only_notes_a_fallback_that_is_not_installed(harness):
    code, out, err = harness("explain", ACT, *FAILS, "--json")
    assert (code, json.loads(out)["agent"]) == (0, "local-llm-acp")
    assert "local-llm-acp is not installed here" in err


def test_the_command_explains_without_loading_django(tmp_path):
    write_files(tmp_path, {"h.json": json.dumps(ACT)})
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "zqk_site",
        "harness",
        "explain",
        tmp_path / "h.json",
    ]
    done = subprocess.run([*command, *FAILS], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("move: local-llm-acp\n")
    assert "django" not in done.stderr


def test_under_advise_would_holds_what_act_would_do(harness):
    advise = ACT | {"supervisor": ACT["supervisor"] | {"mode": "advise"}}
    decision = json.loads(harness("explain", advise, *FAILS, "--json")[1])
    assert (decision["action"], decision["would"]["agent"]) == ("none", "local-llm-acp")


@pytest.mark.parametrize(
    ("options", "action"),
    [
        (["--cause", "gate-failed"], "repeat"),
        (["--cause", "gate-failed", "--thrashing"], "move"),
        (["--cause", "stalled", "--attempt", "2"], "move"),
        (["--cause", "stalled", "--attempt", "2", "--tried", "codex-cli, gemini-cli"], "repeat"),
        (["--cause", "quota-exhausted", "--tried", "local-llm-acp"], "none"),
        (["--cause", "quota-exhausted", "--tried", "local-llm-acp", "--retry-after", "60"], "repeat"),
    ],
)
def test_explain_covers_the_rest_of_the_table(harness, options, action):
    _, out, _ = harness("explain", ACT | {"maxStageAttempts": 3}, "--stage", "apply", *options, "--json")
    assert json.loads(out)["action"] == action


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--cause=rate-limit", 'Did you mean "rate-limited"?'),
        ("--stage=git", "propose, review, apply, verify"),
        ("--agent=gemini", 'Did you mean "gemini-cli"?'),
        ("--tried=nobody", "--tried"),
        ("--attempt=0", "1 or more"),
        ("--retry-after=nan", "0 or more"),
    ],
)
def test_a_wrong_option_is_refused_with_the_fix(harness, option, words):
    code, out, err = harness("explain", ACT, *FAILS, option, "--json")
    assert (code, out) == (2, "")
    assert words in err


BAD_FILES = {
    "misspelt key": (
        '{\n"supervisor": {\n"fallbak": {}}}',
        'supervisor.fallbak is not a known key. Did you mean "fallback"?',
    ),
    "list item": ('{"skipStages": [\n"review",\n"apply"]}', "skipStages[1]"),
    "missing key": ('{\n"reviewGate":\n{}}', "reviewGate.mode is missing"),
    "duplicate": ('{"budget": {},\n"budg\\u0065t": {}}', "budget is set twice"),
    "NaN": ('{"budget": {\n"other": NaN}}', "NaN is not a finite number"),
    "overflow": ('{"maxStageAttempts": 1e999}', "not a finite number"),
    "long number": ('{"maxStageAttempts": ' + "9" * 5000 + "}", "not a finite number"),
    "nesting": ("[" * 100_000, "nested more than 32 levels deep"),
    "closed nesting": ("[" * 33 + "]" * 33, "nested more than 32 levels deep"),
    "size": (" " * 300_000 + "{}", "over 256 KB"),
    "open strings": ('"\\' * 100_000, "not valid JSON"),
    "fence": ("```json\n{}\n```", "Markdown fence"),
    "quoted number": ('{"maxStageAttempts": "2"}', "without quotes"),
    "empty": ("", "is empty"),
    "comment": ("{\n// mine\n}", "JSON has no comments"),
    "trailing comma": ('{"skipStages": [],\n}', "Remove the comma"),
    "curly quotes": ("{“budget”: {}}", "plain double quotes"),
    "no-break space": ('{\u00a0"budget": {}}', "U+00A0"),
    "conflict": ("{\n<<<<<<< HEAD\n}", "merge conflict"),
    "no comma": ('{"budget": {}\n"hints": {}}', "line 2, column 1: not valid JSON"),
    "cut short": ('{"budget": {', "ends early"),
    "Latin-1": ('{\n"é": 1}'.encode("latin-1"), "line 2: this is not UTF-8"),
    "terminal escape": ('{"\\u001b[2J\\ud800": 1}', "not a known key"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_its_place_and_fix(harness, name):
    content, words = BAD_FILES[name]
    code, _, err = harness("check", content, "--scope", "change")
    assert code == 2
    assert words in err
    assert "harness café.json" in err and "\x1b" not in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_saved_on_windows_gives_the_same_decision(harness, encoding):
    saved = json.dumps(ACT, indent="\t").replace("\n", "\r\n").encode(encoding)
    assert harness("explain", saved, *FAILS) == harness("explain", ACT, *FAILS)


@pytest.mark.parametrize(
    ("table", "key", "meant"),
    [("budget", "maxCostUSD", "maxCostUsd"), ("timeout", "maxRunSecond", "maxRunSeconds")],
)
def test_a_misspelt_ceiling_is_refused(harness, table, key, meant):
    code, _, err = harness("check", {table: {key: 5}})
    assert code == 2
    assert f'{table}.{key} is not a known key. Did you mean "{meant}"?' in err


def test_another_unknown_key_that_openspec_ui_ignores_is_a_warning(harness):
    code, out, _ = harness("check", {"reviewGate": {"mode": "human-required", "mod": 1}})
    assert code == 0
    assert "reviewGate.mod is not a known key, so it has no effect" in out


def test_a_users_own_agent_is_valid_with_a_note(harness, zqk_home):
    raw = {"stepAgents": {"apply": "mine"}}
    assert harness("check", raw)[0] == 2
    write_files(zqk_home, {"agents.toml": '[agents.mine]\ncommand = ["mine"]\nprovider = "local"\n'})
    code, out, _ = harness("check", raw)
    assert code == 0
    assert "OpenSpec-UI would reject" in out


@pytest.mark.parametrize("content", ['{"nope": 1}', "{"])
def test_check_answers_in_json_whatever_is_wrong(harness, content):
    code, out, _ = harness("check", content, "--json")
    assert (code, json.loads(out)["valid"]) == (2, False)
    assert json.loads(out)["message"]


def test_a_file_in_a_repository_lies_over_its_global_one(tmp_path):
    own = {"autonomyLevel": "autonomous", "supervisor": {"mode": "act"}}
    write_files(tmp_path, {"openspec/changes/a/harness.json": json.dumps(own)})
    command = ["harness", "check", str(tmp_path / "openspec/changes/a/harness.json")]
    assert main(command) == 2
    write_files(tmp_path, {"openspec/agent-harness.json": '{"maxStageAttempts": 2}'})
    assert main(command) == 0
