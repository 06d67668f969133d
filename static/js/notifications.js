// News of runs and goals: on the desktop where that is switched on, and as a message on the page.

import { listen } from "./live.js";
import { makeToast } from "./toast.js";

const SWITCH = "zqk-desktop-notifications";
const CURSOR = "zqk-notifications-cursor";
const MOST_TOASTS = 3;
const LEVELS = { failure: "error", success: "success", warning: "warning" };
// These show the news themselves.
const OWN_NEWS = ["/", "/report/", "/notifications/"];

const isPossible = window.isSecureContext && "Notification" in window;
const isOn = () => isPossible && Notification.permission === "granted" && localStorage.getItem(SWITCH) === "on";

let asking = false;
let stale = false;

async function catchUp() {
  stale = true;
  if (asking) return;
  [asking, stale] = [true, false];
  try {
    const response = await fetch(`/notifications/since/?after=${sessionStorage.getItem(CURSOR) ?? ""}`);
    const { cursor, notices } = await response.json();
    sessionStorage.setItem(CURSOR, cursor);
    notices.forEach(show);
  } catch {
    // The cursor has not moved, and the socket calls again when it is back.
  }
  asking = false;
  if (stale) catchUp();
}

function show(notice) {
  if (isOn()) showOnDesktop(notice);
  if (!OWN_NEWS.includes(location.pathname) && !location.pathname.startsWith(notice.path)) showOnPage(notice);
}

function showOnDesktop({ seq, at, title, text, path }) {
  // The tag makes one of what several tabs show. Some Linux desktops read a body as markup.
  const shown = new Notification(title, { body: text.replaceAll("<", "<\u200b"), tag: `zqk-${seq}-${at}` });
  shown.onclick = () => {
    window.open(path);
    shown.close();
  };
}

function showOnPage({ title, tone, path }) {
  document.getElementById("toasts").append(makeToast(`news ${LEVELS[tone] ?? ""}`, title, path));
  for (const old of [...document.querySelectorAll(".toast.news")].slice(0, -MOST_TOASTS)) old.remove();
}

function describe() {
  if (!isPossible) return "Desktop notifications need HTTPS or localhost. News still shows on the page.";
  if (Notification.permission === "denied") return "This browser blocks them. Allow notifications in its settings for this site.";
  return isOn() ? "Desktop notifications are on, while a ZQK tab is open." : "Desktop notifications are off. News shows on the page.";
}

function drawSwitch(button) {
  document.getElementById("desktop-state").textContent = describe();
  button.hidden = !isPossible || Notification.permission === "denied";
  button.textContent = isOn() ? "Turn off" : "Turn on";
}

const button = document.getElementById("desktop-switch");
if (button) {
  drawSwitch(button);
  button.addEventListener("click", async () => {
    const wanted = !isOn() && (await Notification.requestPermission()) === "granted";
    localStorage.setItem(SWITCH, wanted ? "on" : "off");
    drawSwitch(button);
  });
}

listen("audit", catchUp);
