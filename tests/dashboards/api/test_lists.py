from supervision.models import Run


def test_a_list_is_read_written_once_and_started(api, project):
    def post(route, **body):
        answer = api("POST", f"/projects/{project.pk}/{route}", body)
        return answer.status_code, answer.json()

    text = "- Two\n- [x] Old\n- One"
    for body, status, names in (
        ({"dry_run": True}, 200, [None, None]),
        ({"preset": "default"}, 201, ["two", "one"]),
        ({}, 200, ["two", "one"]),
    ):
        code, read = post("lists", text=text, **body)
        assert (code, [item["change"] for item in read["items"]]) == (status, names)
        assert read["left_out"] == [{"line": 2, "text": "Old", "why": "done"}]

    code, planned = post("run-all", dry_run=True)
    assert (code, planned["changes"], Run.objects.count()) == (200, ["fix", "two", "one"], 0)
    code, started = post("run-all", in_order=True)
    ids = [run["id"] for run in started["runs"]]
    assert (code, [run["after_run_id"] for run in started["runs"]]) == (201, [None, *ids[:2]])
    assert post("run-all") == (200, {"changes": [], "ceilings": [], "runs": []})
