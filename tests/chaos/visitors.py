"""Those who use the web processes meanwhile: scripts that start, answer and merge runs, and a browser."""

import re
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
from django.db import connection
from django.test import Client
from websockets.exceptions import WebSocketException

from dashboards.people.rules.accounts import first_admin
from supervision.models import Run
from supervision.runs.connections import OUTAGES
from tests.chaos.agent import ANSWER
from tests.support.live import LiveLog

LINE = re.compile(r"line-(\d+)-(\d+)")


class Visitors:
    def __init__(self, fleet, token):
        self._fleet = fleet
        self._api = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=90, trust_env=False)
        # Each server's sign-in link ends the one before it, so the session is made directly.
        browser = Client()
        browser.force_login(first_admin())
        self._cookie = f"zqk_session={browser.session.session_key}"
        fleet.web[0].says("Sign in")
        self._starter = ThreadPoolExecutor(max_workers=2)
        self._leaving = threading.Event()
        self._newest_run = None
        self.logs = defaultdict(LiveLog)  # what the browser was sent, by run
        self._browser = threading.Thread(target=self._watch, daemon=True)
        self._browser.start()
        self._reviewer = threading.Thread(target=self._review, daemon=True)
        self._reviewer.start()

    def start(self, request):
        self._starter.submit(self._start, request)

    def close(self):
        self._leaving.set()
        self._starter.shutdown(cancel_futures=True)
        self._browser.join()
        self._reviewer.join()

    def _url(self):
        found = re.search(r"ZQK is at (\S+)\.", self._fleet.web[0].out.read_text())
        return found[1] if found else time.sleep(0.2) or self._url()

    def _start(self, request):
        """An answer can be lost with its web process, so it looks before it asks again."""
        while not self._leaving.is_set():
            with suppress(httpx.HTTPError):
                runs = f"{self._url()}/api/v1/runs"
                if found := self._api.get(runs, params=request).raise_for_status().json()["items"]:
                    self._newest_run = found[0]["id"]
                    return
                self._api.post(runs, json=request).raise_for_status()
                continue
            time.sleep(0.3)

    def _review(self):
        while not self._leaving.wait(0.5):
            with suppress(httpx.HTTPError, *OUTAGES), closing(connection):
                self._answer()
                self._merge()

    def _answer(self):
        for run in list(Run.objects.filter(need=Run.Need.QUESTION)):
            self._api.post(f"{self._url()}/api/v1/runs/{run.pk}/answer", json={"text": ANSWER})

    def _merge(self):
        """Queues each run that completes, and again if the queue sent it back. It overrides nothing."""
        for run in list(Run.objects.filter(state=Run.State.COMPLETED, disposition="", issue=None)):
            entry = run.merge_entries.last()
            if entry is None or (entry.sent_back and entry.tip != run.tip):
                self._api.post(f"{self._url()}/api/v1/runs/{run.pk}/merge")

    def _watch(self):
        """Stays with a run, across lost connections, until it falls quiet. Then it goes to the newest."""
        run_id = None
        while not self._leaving.wait(0.2):
            if run_id := run_id or self._newest_run:
                try:
                    self.logs[run_id].follow(self._url(), self._cookie, run_id, quiet_seconds=2)
                except TimeoutError:
                    run_id = None
                except (OSError, WebSocketException):
                    continue
