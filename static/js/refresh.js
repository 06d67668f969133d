// Keeps each element marked data-live="TOPIC" like the one at its data-url, whenever there is news.

import { listen } from "./live.js";
import { morph } from "./morph.js";

const SHORTEST_PAUSE_MS = 700;
const STALE_MS = 30_000;

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

class LivePart {
  #busy = false;
  #stale = false;
  #asked = 0;

  constructor({ id, dataset }) {
    this.id = id;
    listen(dataset.live, () => this.refresh());
    document.addEventListener("visibilitychange", () => this.#stale && this.refresh());
    // Time alone changes some things, such as a run that has gone quiet.
    setInterval(() => this.refresh(), STALE_MS);
  }

  /** One request at a time, further apart when the server is slow, and none for a hidden tab. */
  async refresh() {
    this.#stale = true;
    if (this.#busy || document.hidden) return;
    this.#busy = true;
    this.#stale = false;
    const began = performance.now();
    await this.load();
    await pause(Math.max(SHORTEST_PAUSE_MS, 4 * (performance.now() - began)));
    this.#busy = false;
    if (this.#stale) this.refresh();
  }

  async load() {
    const element = document.getElementById(this.id);
    const asked = ++this.#asked;
    const page = element && (await fetchPage(element.dataset.url));
    const fresh = page?.getElementById(this.id);
    // htmx can't show the answer to a form that has left the page.
    while (fresh && element.querySelector("form.htmx-request")) await pause(50);
    if (!fresh || asked !== this.#asked) return;
    document.dispatchEvent(new Event("refreshing"));
    morph(element, fresh);
    document.dispatchEvent(new Event("refreshed"));
    htmx.process(element);
    if (page.title) document.title = page.title;
  }
}

async function fetchPage(url) {
  try {
    const response = await fetch(url, { headers: { "HX-Request": "true" }, cache: "no-store" });
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null; // the socket says that the server is away, and brings news once it is back
  }
}

const parts = [...document.querySelectorAll("[data-live]")].map((element) => new LivePart(element));

export function refreshNow() {
  for (const part of parts) part.load();
}
