from supervision.processes import heartbeat
from zqk_site.cli import main


def test_outside_a_run_it_says_so_and_lets_the_script_go_on(monkeypatch, capsys):
    monkeypatch.delenv(heartbeat.VARIABLE, raising=False)
    assert main(["heartbeat", "--for", "30m"]) == 0
    assert "not inside a run" in capsys.readouterr().err


def test_a_time_without_a_unit_is_refused(capsys):
    assert main(["heartbeat", "--for", "30"]) == 2
    assert '"10m"' in capsys.readouterr().err
