// Moving through the report by keyboard.

import { isShortcut, remember } from "./walk.js";

const cards = () => [...document.querySelectorAll(".reported")];
const current = () => document.activeElement.closest(".reported");

function step(by) {
  const all = cards();
  const next = current() ? all[all.indexOf(current()) + by] : all[0];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  a: () => current()?.querySelector(".steps :is(textarea, .button)")?.focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    current()?.focus();
  } else if (event.key === "Enter" && event.target.matches(".reported")) {
    location.assign(event.target.dataset.open);
  } else if (isShortcut(event) && event.key in KEYS) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

// A run that was dealt with moves to another section. The focus then goes to the run that came after it.
let following = [];

document.addEventListener("refreshing", () => {
  const all = cards();
  following = current() ? all.slice(all.indexOf(current())) : [];
});

document.addEventListener("refreshed", () => {
  if (!following.length || current()) return;
  const next = following.find((card) => card.isConnected) ?? document.getElementById(following[0].id);
  next?.focus({ preventScroll: true });
});

function rememberRuns() {
  remember(location.pathname + location.search, cards().map(({ id, dataset }) => ({ id, url: dataset.open })));
}

rememberRuns();
document.addEventListener("refreshed", rememberRuns);
