import re
import tomllib
from datetime import date, timedelta

import pytest

from dashboards.access import Role
from dashboards.goals.chart import build_chart
from dashboards.people.rules.tokens import make_token
from supervision.engine.settings import Goal as Spec
from supervision.goals import actions, history
from supervision.goals.check import check_goals
from supervision.goals.context import GoalContext
from supervision.models import Change, Hypothesis, Lesson, Measurement, Run
from supervision.runs.actions import add_hypothesis, add_project
from supervision.workspace.files.save import fingerprint
from tests.support.goals import START, changes_in, goal, goal_repo, settings_text
from tests.support.pages import Form, send, words_of
from tests.support.rows import make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def project(tmp_path, client):
    client.force_login(make_user("admin"))
    repo = goal_repo(tmp_path / "shop", goal("<b>cover</b>"), goal("contacts", command=None, target=50))
    project = add_project(path=repo, actor="owner")
    list(check_goals(GoalContext(project, START)))
    return project


def opened(client, url):
    """What a browser would send from the form, untouched."""
    page = client.get(url).context
    form = page["form"]
    shown = {field.name: field.value() or "" for field in form}
    return (
        shown
        | {f"initial-{name}": value for name, value in shown.items()}
        | {"fingerprint": page["fingerprint"]}
    )


def goals_on_disk(project):
    return tomllib.loads((project.root / "zqk.toml").read_text()).get("goals", [])


def test_the_page_says_why_and_who_wrote_the_task_and_keeps_text_as_text(client, project):
    list(check_goals(GoalContext(project, START + timedelta(minutes=5))))
    for url in ("/goals/", f"/goals/{project.goals.first().pk}/"):
        page = client.get(url).text
        assert "task open since 10:02" in page
        assert "written by a built-in rule" in page
        assert "&lt;b&gt;cover" in page
        assert "<b>" not in page


def test_two_clicks_on_start_give_one_run_which_discard_will_not_go_behind(client, project):
    task = project.goals.first().open_task
    urls = {client.post(f"/goals/tasks/{task.pk}/start/").url for _ in range(2)}
    assert urls == {f"/runs/{Run.objects.get().pk}/"}
    assert client.post(f"/goals/tasks/{task.pk}/discard/").status_code == 422


def test_discard_takes_the_change_away_once(client, project):
    url = f"/goals/tasks/{project.goals.first().open_task.pk}/discard/"
    assert [client.post(url).status_code for _ in range(2)] == [302, 422]
    assert changes_in(project.root) == []


def test_the_form_adds_a_goal_and_keeps_the_rest_of_the_file(client, project):
    path = project.root / "zqk.toml"
    path.write_text(before := f"# Ours\n{path.read_text()}\n# Money\n[budget]\ndaily_usd = 5\n")
    typed = {
        "name": "errors",
        "command": 'echo "0"',
        "direction": "at-most",
        "target": "0",
        "deadline": "2026-03-01",
    }

    response = client.post("/goals/new/", opened(client, "/goals/new/") | typed)

    assert goals_on_disk(project)[-1] == typed | {"target": 0, "deadline": date(2026, 3, 1)}
    assert "# Money\n[budget]" in path.read_text()
    assert "errors" in client.get(response.url).text
    client.post(f"{response.url}remove/")
    assert path.read_text().split() == before.split()


def test_the_form_starts_a_file_where_there_is_none(client, project):
    (project.root / "zqk.toml").unlink()
    client.post("/goals/new/", opened(client, "/goals/new/") | {"name": "a", "target": "1.5"})
    assert goals_on_disk(project) == [{"name": "a", "target": 1.5}]


def test_an_edit_writes_only_what_changed_and_never_over_anothers(client, project):
    path, url = project.root / "zqk.toml", f"/goals/{project.goals.first().pk}/edit/"
    sent = opened(client, url) | {"cooldown": "2h", "deadline": ""}
    path.write_text(path.read_text().replace("target = 90", "target = 95"))

    assert "changed on disk" in client.post(url, sent).text
    client.post(url, sent | {"fingerprint": fingerprint(path)})

    assert goals_on_disk(project)[0] == goal("<b>cover</b>", target=95, cooldown="2h", deadline=None)


def test_a_key_that_both_changed_is_asked_about_and_the_files_other_edits_are_shown(client, project):
    path, url = project.root / "zqk.toml", f"/goals/{project.goals.first().pk}/edit/"
    path.write_text(settings_text(goal("<b>cover</b>", description="Two\nlines", auto_start=True)))
    page = client.get(url)
    path.write_text(settings_text(goal("<b>cover</b>", description="Two\nlines", target=95, command="true")))

    asked = send(client, url, {"target": "99", "every": "never"}, page=page)

    assert "target was 90, is now 95. You changed this too" in words_of(asked)
    assert words_of(asked).count("You changed this too") == 1
    assert "description was" not in words_of(asked)
    assert Form(asked.text).values["command"] == ["true"]
    assert [send(client, url, {"every": "1h"}, page=asked).status_code for _ in range(2)] == [302, 302]
    assert goals_on_disk(project) == [
        goal("<b>cover</b>", description="Two\nlines", target=99, command="true", every="1h")
    ]


def test_removing_a_goal_takes_its_pending_task_and_queued_run_along(client, project):
    first = project.goals.first()
    task = first.open_task
    client.post(f"/goals/tasks/{task.pk}/start/")

    client.post(f"/goals/{first.pk}/remove/")

    task.refresh_from_db()
    assert (task.state, Run.objects.get().disposition, changes_in(project.root)) == (
        "withdrawn",
        "discarded",
        [],
    )


def test_removing_a_goal_leaves_work_that_has_begun_and_says_so(client, project):
    first = project.goals.first()
    client.post(f"/goals/tasks/{first.open_task.pk}/start/")
    Run.objects.update(state="paused", host="here")
    page = client.post(f"/goals/{first.pk}/remove/", follow=True)
    assert f"Work on {first.open_task.change} has begun, so it stays." in words_of(page)
    assert Run.objects.get().is_live


@pytest.mark.slow
def test_each_new_target_gives_a_task_with_that_number_and_never_an_escalation(client, project):
    first = project.goals.first()
    for target in (91, 92, 93, 94):
        send(client, f"/goals/{first.pk}/edit/", {"target": target})
        assert changes_in(project.root) == []
        list(check_goals(GoalContext(project, START)))
        [change] = changes_in(project.root)
        proposal = (project.root / "openspec/changes" / change / "proposal.md").read_text()
        assert set(re.findall(r"at least (\d+)", proposal)) == {str(target)}

    send(client, f"/goals/{first.pk}/edit/", {"every": "1h"})
    assert changes_in(project.root) == [change]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"name": "contacts"}, "Choose another"),
        ({"target": "nan"}, "Enter a number"),
        ({"every": "5"}, "not a length of time"),
        ({"start": "2026-02-01", "deadline": "2026-01-01"}, "is before"),
    ],
)
def test_a_bad_goal_is_shown_again_as_typed_and_nothing_is_saved(client, project, typed, words):
    sent = opened(client, "/goals/new/") | {"name": "new", "target": "1", "description": "my words"} | typed
    page = client.post("/goals/new/", sent)
    assert (page.status_code, words in page.text, "my words" in page.text) == (422, True, True)
    assert len(goals_on_disk(project)) == 2


def test_an_operator_cannot_write_a_goals_command(client, project):
    client.force_login(make_user("operator"))
    first = project.goals.first().pk
    assert {
        client.post(f"/goals/{url}/").status_code for url in ("new", f"{first}/edit", f"{first}/remove")
    } == {403}


def test_lessons_are_added_searched_edited_and_removed(client, project):
    change = Change.objects.create(project=project, name="old")
    tried = add_hypothesis(
        change=change, actor="a", invalidated_approach="Mocked it", failure_reason="100% slow"
    )
    client.post("/goals/lessons/", {"text": "Call on Fridays"})
    note = Lesson.objects.get()

    def found(search):
        return [each.text[-7:] for each in client.get("/goals/lessons/", {"q": search}).context["page"]]

    assert [found("fridays CALL"), found("%"), found("\0")] == [["Fridays"], ["0% slow"], []]
    client.post(f"/goals/lessons/{note.pk}/", {"text": "Call on Mondays"})
    client.post(
        f"/goals/lessons/hypotheses/{tried.pk}/", {"invalidated_approach": "a", "failure_reason": "too big"}
    )
    assert found("") == ["Mondays", "too big"]
    client.post(f"/goals/lessons/{note.pk}/delete/")
    client.post(f"/projects/{tried.change.project_id}/hypotheses/{tried.pk}/strike/")
    assert (found(""), Hypothesis.objects.get().struck) == ([], True)


def test_two_people_who_edit_one_lesson_keep_both_edits_or_are_asked(client, project):
    change = Change.objects.create(project=project, name="old")
    tried = add_hypothesis(change=change, actor="a", invalidated_approach="One\ntwo", failure_reason="Slow")
    url = f"/goals/lessons/hypotheses/{tried.pk}/"
    page = client.get(url)
    send(client, url, {"invalidated_approach": "Theirs"}, page=page)
    send(client, url, {"failure_reason": "Wrong"}, page=page)
    stored = Hypothesis.objects.values_list("invalidated_approach", "failure_reason")
    assert stored.get() == ("Theirs", "Wrong")

    late = {"invalidated_approach": "Mine"}
    in_place = f"/projects/{project.pk}/hypotheses/{tried.pk}/edit/"
    assert "Someone else has changed this" in client.post(in_place, Form(page.text).values | late).text
    asked = send(client, url, late, page=page)
    assert 'Someone else has changed this to: "Theirs"' in words_of(asked)
    send(client, url, page=asked)
    assert stored.get() == ("Mine", "Wrong")


def test_the_api_takes_values_only_for_a_goal_with_no_command(client, project):
    token = make_token(person=make_user(), name="ci", role=Role.OPERATOR, actor="owner")
    client.logout()
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    measured, sent = client.get("/api/v1/goals").json()["items"]

    def send(goal, body):
        return client.post(f"/api/v1/goals/{goal['id']}/values", body, "application/json").status_code

    assert [send(sent, {"value": 10}), send(measured, {"value": 10})] == [201, 422]
    assert {send(sent, f'{{"value": {bad}}}') for bad in ("NaN", '"7"', "true", "1e300")} <= {400, 422}
    assert client.get("/api/v1/goals?name=contacts").json()["items"][0]["gap"] == 0.8
    assert [each["value"] for each in client.get(f"/api/v1/goals/{sent['id']}/values").json()["items"]] == [
        10
    ]
    assert measured["open_task"]["priority"] == "medium"
    assert (
        client.post(
            f"/api/v1/corrective-tasks/{measured['open_task']['id']}/done", {}, "application/json"
        ).json()["state"]
        == "done"
    )


def test_a_long_history_is_thinned_for_the_chart(project):
    contacts = project.goals.last()
    actions.record_value(goal=contacts, value=0, actor="ci")
    Measurement.objects.bulk_create(
        Measurement(goal=contacts, at=START + timedelta(minutes=n), value=n, is_change=True)
        for n in range(3000)
    )
    values = [value for _, value in history.value_changes(contacts, 100)]
    assert (90 < len(values) <= 100, values[0], max(values) > 2900) == (True, 0, True)


def test_an_error_breaks_the_charts_line():
    points = [(START + timedelta(hours=n), value) for n, value in enumerate([0, 50, None, 100, 100])]
    assert build_chart(Spec("g", 100), points, []).path == "M0.0 100.0H25.0V50.0H50.0M75.0 0.0H100.0V0.0"


@pytest.mark.parametrize(
    ("target", "value"), [(0, 0), (5, 5), (0.001, 0.0002), (-3, 1e100), (1e15, 1e15 + 1)]
)
def test_any_values_fit_inside_the_chart(target, value):
    chart = build_chart(Spec("g", target, deadline=START - timedelta(days=9)), [(START, value)], [])
    places = [chart.target.y, chart.deadline.x, *map(float, re.findall(r"-?[\d.]+", chart.path))]
    assert all(0 <= place <= 100 for place in places)
