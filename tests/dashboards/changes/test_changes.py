import json
import shutil

import pytest
from django.urls import reverse

from supervision.models import AuditEntry, Hypothesis, Run
from tests.support.pages import send, words_of
from tests.support.repos import write_files
from tests.support.rows import make_run
from tests.support.zqk import add_change


@pytest.fixture
def url(project):
    add_change(project.root, agent="gemini-cli", budget={"maxCostUsd": 5})
    return f"/projects/{project.pk}/changes/fix/"


@pytest.fixture
def queue(project):
    for name in "abc":
        add_change(project.root, name, agent="codex-cli")
    return f"/projects/{project.pk}/queue/?change=b&change=a&change=c"


def test_new_change_writes_its_files_and_starts_nothing(client, project):
    typed = {
        "title": "Fix the cart",
        "description": "- [ ] Round",
        "agent": "codex-cli",
        "preset": "overnight",
    }

    made = send(client, f"/projects/{project.pk}/new-change/", typed)

    assert made.url == f"/projects/{project.pk}/changes/fix-the-cart/"
    harness = json.loads((project.root / "openspec/changes/fix-the-cart/harness.json").read_text())
    assert (harness["stepAgents"]["apply"], harness["supervisor"]["mode"]) == ("codex-cli", "act")
    assert "0 of 1" in words_of(client.get(made.url))
    assert AuditEntry.objects.filter(kind="change-created", change="fix-the-cart")
    assert not Run.objects.exists()


def test_start_warns_first(client, project, url):
    write_files(project.root, {"app.txt": "edited", "zqk.toml": 'gates = [{command = "no-such-tool"}]'})
    words = words_of(client.get(url))
    assert "no-such-tool is not on the PATH" in words
    for warning in ("gemini-cli can't start here", "can't retry unattended", "app.txt"):
        assert warning in words


def test_a_doubled_click_starts_one_run_and_another_tab_is_told_of_it(client, url):
    page, other_tab = client.get(url), client.get(url)

    first, second = send(client, url, page=page), send(client, url, page=page)

    assert first.url == second.url == f"/runs/{Run.objects.get().pk}/"
    assert "already has a live run" in words_of(send(client, url, page=other_tab))


def test_a_run_can_follow_another_or_name_its_base(client, url):
    assert "is not a branch, tag or commit" in words_of(send(client, url, {"base": "nope"}))
    leader = make_run("first")
    send(client, url, {"after": leader.pk, "priority": Run.Priority.HIGH})
    assert list(leader.followers.values_list("state", "priority")) == [("waiting", Run.Priority.HIGH)]


@pytest.mark.parametrize(("in_order", "leaders"), [("false", [None] * 3), ("true", [None, "b", "a"])])
def test_a_queue_starts_each_change_once_in_its_order(client, queue, in_order, leaders):
    page = client.get(queue)
    assert 'href="?change=a&amp;change=b&amp;change=c">Move up' in page.text

    assert [send(client, queue, {"in_order": in_order}, page=page).status_code for _ in range(2)] == [
        302,
        302,
    ]

    runs = Run.objects.order_by("pk").values_list("change__name", "after__change__name")
    assert list(runs) == list(zip("bac", leaders, strict=True))


def test_one_change_that_cannot_start_holds_the_whole_queue(client, project, queue):
    assert "?change=a&amp;change=b&amp;change=c" in client.get(f"/projects/{project.pk}/").text
    live = make_run("c")
    assert "is still live" in words_of(client.get(queue))
    assert "c already has a live run" in words_of(send(client, queue))
    live.delete()
    write_files(project.root, {"openspec/changes/c/harness.json": "{"})
    assert "not valid JSON" in words_of(send(client, queue))
    assert not Run.objects.exists()


def test_hypotheses_are_added_edited_struck_and_restored(client, project, url):
    send(client, f"{url}hypotheses/", {"invalidated_approach": "Floats", "failure_reason": "Cents drift"})
    one = f"/projects/{project.pk}/hypotheses/{Hypothesis.objects.get().pk}"

    assert (
        client.post(f"{one}/edit/", {"invalidated_approach": " ", "failure_reason": "x"}).status_code == 422
    )
    client.post(f"{one}/edit/", {"invalidated_approach": "<i>Doubles", "failure_reason": "Cents drift"})
    client.post(f"{one}/strike/")

    words = words_of(client.get(f"{url}hypotheses/"))
    assert "<i>Doubles" in words
    assert "left out of prompts" in words
    client.post(f"{one}/restore/")
    assert not Hypothesis.objects.get().struck


@pytest.mark.parametrize("name", ['<img src=x onerror="a">', "50% & more?#1", "naïve 名", "new-change"])
def test_an_odd_name_stays_text_and_keeps_its_links(client, project, name):
    add_change(project.root, name, agent="codex-cli", proposal=f"# {name}\n{name}\n", tasks=f"- [ ] {name}")
    url = reverse("changes:detail", args=[project.pk, name])

    for page in (f"/projects/{project.pk}/", url, f"{url}harness/", f"{url}hypotheses/"):
        response = client.get(page)
        assert name in words_of(response)
        assert "<img src=x" not in response.text
    assert send(client, url).status_code == 302


def test_a_change_keeps_its_page_and_runs_once_its_folder_has_gone(client, project, url):
    make_run("fix", state="completed", title="Fix it")
    shutil.rmtree(project.root / "openspec")

    assert "zqk/fix" in words_of(client.get(url))
    assert client.get(f"{url}harness/").url == url
    assert [client.get(url.replace("fix", name)).status_code for name in ("other", "%00", "..")] == [404] * 3
