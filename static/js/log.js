// The run's log: a bounded window that follows the end until the reader scrolls away.

import { listen, send } from "./live.js";

const MAX_EVENTS = 600;
const MAX_CHARACTERS = 250_000;
// With more than this to catch up on, the lines between would only flash past.
const FAR_BEHIND = 1000;

const log = document.getElementById("log");
const events = document.getElementById("events");
const earlier = document.getElementById("earlier");
const latest = document.getElementById("latest");

let cursor = Number(log.dataset.cursor);
let newest = Number(log.dataset.newest);
let following = "follow" in log.dataset;
let asking = false;

const seqOf = (event) => Number(event?.dataset.seq ?? 0);
const distanceToEnd = () => log.scrollHeight - log.scrollTop - log.clientHeight;
const isFull = () => events.childElementCount > MAX_EVENTS || events.textContent.length > MAX_CHARACTERS;

function ask() {
  asking = true;
  send({ after: cursor });
}

function settle() {
  earlier.hidden = seqOf(events.firstElementChild) <= 1;
  latest.hidden = following;
  if (following) log.scrollTop = log.scrollHeight;
  // A reader who has scrolled away is sent no more than the window holds, until they near its end.
  if (following || !isFull() || distanceToEnd() < log.clientHeight) ask();
  else asking = false;
}

function keepingPlace(change) {
  const anchor = [...events.children].find((event) => event.offsetTop + event.offsetHeight > log.scrollTop);
  const offset = anchor && anchor.offsetTop - log.scrollTop;
  change(anchor);
  if (anchor) log.scrollTop = anchor.offsetTop - offset;
}

function append(lines) {
  if (lines.after !== cursor) return; // the answer to a question since withdrawn
  ({ last: cursor, newest } = lines);
  if (following) {
    events.insertAdjacentHTML("beforeend", lines.html);
    while (isFull()) events.firstElementChild.remove();
    if (newest - cursor > FAR_BEHIND) return showLatest().catch(settle);
  } else {
    keepingPlace((anchor) => {
      events.insertAdjacentHTML("beforeend", lines.html);
      while (isFull() && anchor && events.firstElementChild !== anchor) events.firstElementChild.remove();
    });
  }
  settle();
}

async function fetchEvents(query) {
  const response = await fetch(`${log.dataset.eventsUrl}?${query}`, { redirect: "error" });
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.text();
}

async function showEarlier() {
  const first = seqOf(events.firstElementChild);
  following = false;
  const html = await fetchEvents(`before=${first}`);
  if (first !== seqOf(events.firstElementChild)) return;
  keepingPlace((anchor) => {
    events.insertAdjacentHTML("afterbegin", html);
    while (isFull() && events.lastElementChild !== anchor) events.lastElementChild.remove();
  });
  cursor = seqOf(events.lastElementChild);
  settle();
  if (!html.trim()) earlier.hidden = true; // older output has been removed
}

async function showLatest() {
  events.innerHTML = await fetchEvents("");
  cursor = seqOf(events.lastElementChild);
  following = true;
  settle();
}

let scrolledTo = 0;

log.addEventListener("scroll", () => {
  const atEnd = distanceToEnd() < 24;
  if (atEnd && cursor >= newest) following = true;
  else if (!atEnd && log.scrollTop < scrolledTo) following = false;
  scrolledTo = log.scrollTop;
  latest.hidden = following;
  if (!asking && distanceToEnd() < log.clientHeight) ask();
});

// Someone who unfolds a tool call wants to read it, not to see it scroll away.
events.addEventListener("toggle", () => {
  following &&= distanceToEnd() < 24;
  latest.hidden = following;
}, true);

earlier.addEventListener("click", showEarlier);
latest.addEventListener("click", showLatest);
new ResizeObserver(() => following && (log.scrollTop = log.scrollHeight)).observe(log);
listen("connected", settle);
listen("log", append);
settle();
