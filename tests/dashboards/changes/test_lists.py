import re

from supervision.models import Run
from supervision.workspace.changes.read import change_names
from tests.support.pages import words_of

LIST = "- One <b>\r\n  A note\r\n- [x] Old\r\n- Two\r\n- Three"


def press(client, project, page, **button):
    hidden = re.findall(r'name="(shown|order)" value="([^"]*)"', page.text) if page else []
    return client.post(f"/projects/{project.pk}/new-list/", {"text": LIST, **dict(hidden), **button})


def test_a_pasted_list_is_shown_reordered_made_and_started(client, project):
    page = press(client, project, None, read="")
    assert "Read as 3 items" in words_of(page) and "done: Old" in words_of(page)
    assert "One &lt;b&gt;" in page.text and change_names(project.root) == []

    [up] = re.findall(r'value="([^"]*)" aria-label="Move up: Two"', page.text)
    page = press(client, project, page, move=up)
    [without] = re.findall(r'value="([^"]*)" aria-label="Leave out: Three"', page.text)
    queue = press(client, project, press(client, project, page, move=without), create="").url

    page = client.get(queue)
    assert "There is no ceiling" in words_of(page)
    client.post(queue, {"key": page.context["form"]["key"].value()})
    started = Run.objects.order_by("pk").values_list("change__name", "harness__supervisor__mode")
    assert list(started) == [("two", "act"), ("one-b", "act")]


def test_a_list_that_was_edited_since_it_was_shown_is_shown_again(client, project):
    page = press(client, project, press(client, project, None, read=""), text="- Other", create="")
    assert "Read as 1 item" in words_of(page) and change_names(project.root) == []


def test_an_unclear_list_stays_in_its_box(client, project):
    page = press(client, project, None, text="- One\nTwo\n- Three", read="")
    assert page.status_code == 422 and "line 2" in words_of(page) and "- Three</textarea>" in page.text
