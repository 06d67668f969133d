import json
import subprocess
import sys

from zqk_site.cli import main

LOG = "a.py:3: error: Name 'nope' is not defined  [name-defined]\n"


def test_json_has_an_object_for_each_file(tmp_path, capsys):
    (log := tmp_path / "gate.log").write_text(LOG)
    assert main(["anchor", "--json", str(log), str(log)]) == 0
    printed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [found["anchors"][0]["code"] for found in printed] == ["name-defined"] * 2


def test_a_missing_file_is_refused_by_name(tmp_path, capsys):
    assert main(["anchor", str(tmp_path / "gone.log")]) == 2
    assert "gone.log" in capsys.readouterr().err


def test_standard_input_is_read_without_loading_django():
    program = "import sys, zqk_site.cli as cli; cli.main(['anchor', '-']); sys.exit('django' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], input=LOG, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[:2]) == (0, ["a.py:3", "name-defined"])
