import pytest

from supervision.workspace.commands.gate_logs import read_findings
from tests.support.repos import write_files

FUNCTIONS = {
    "a.py": "x = 1\ndef total():\n    return nope\n",
    "a.go": "package a\nfunc (c Cart) total() int {\n\treturn nope\n}\n",
    "a.js": "let x\nconst total = () => {\n  return nope\n}\n",
    "a.ts": "class A {\n  total(): number {\n    return nope\n} }\n",
    "a.rs": "use b;\nfn total() -> u8 {\n    nope\n}\n",
    "a.c": "int x;\nint *total(void) {\n    return nope;\n}\n",
    "A.java": "class A {\n  int total() {\n    return nope;\n} }\n",
}


@pytest.fixture
def first_anchor(tmp_path):
    def read(log, files=None):
        write_files(tmp_path / "repo", files or {})
        (tmp_path / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
        return read_findings(tmp_path / "log", command="", exit_code=1, repo=tmp_path / "repo").anchors[0]

    return read


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_anchor_has_its_enclosing_function(first_anchor, name):
    anchor = first_anchor(f"/ci/build/src/{name}:3:5: error: no\n", {f"src/{name}": FUNCTIONS[name]})
    assert (anchor.file, anchor.function) == (f"src/{name}", "total")
    assert anchor.source.startswith("  2 | ")
    assert "\n> 3 | " in anchor.source


def test_a_long_function_shows_its_first_line_and_the_failing_one(first_anchor):
    source = first_anchor("a.py:150: error: no\n", {"a.py": "def f():\n" + "    pass\n" * 200}).source
    assert source.startswith("    1 | def f():")
    assert "> 150 |" in source
    assert len(source.split("\n")) <= 30


def test_a_bare_file_name_is_found_by_its_package(first_anchor):
    log = "--- FAIL: TestA (0.00s)\n    a_test.go:1: no\nFAIL\nFAIL\tshop/slug\t0.1s\n"
    assert first_anchor(log, {"cart/a_test.go": "", "slug/a_test.go": ""}).file == "slug/a_test.go"


@pytest.mark.parametrize("name", ["../secret.py", "{outside}/secret.py", "link.py", "up/secret.py"])
def test_no_path_leads_out_of_the_repository(first_anchor, tmp_path, name):
    write_files(tmp_path, {"secret.py": "KEY = 1\n", "repo/a.py": ""})
    (tmp_path / "repo/link.py").symlink_to(tmp_path / "secret.py")
    (tmp_path / "repo/up").symlink_to(tmp_path)
    anchor = first_anchor(f"{name.format(outside=tmp_path)}:1: error: no\n")
    assert (anchor.file, anchor.source, anchor.message) == (None, "", "no")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "latin-1"])
def test_the_encoding_changes_nothing(first_anchor, encoding):
    assert first_anchor("a.py:3: error: no\ncafé\n".encode(encoding), {"a.py": ""}).place == "a.py:3"
