// What every page does: messages, menus, copying, and htmx's requests.

import "./clock.js";
import "./notifications.js";
import "./walk.js";
import { refreshNow } from "./refresh.js";
import { makeToast } from "./toast.js";

const toasts = document.getElementById("toasts");
const SUCCESS_SHOWN_MS = 6000;

function showError(text) {
  toasts.replaceChildren(Object.assign(makeToast("error", text), { role: "alert" }));
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Without HTTPS there is no clipboard; the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent);
  const label = button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

document.addEventListener("click", ({ target }) => {
  const dismiss = target.closest("[data-dismiss]");
  dismiss?.closest(dismiss.dataset.dismiss).remove();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target) && !target.popoverTargetElement;
});

// The second click of a double click would send the form again, or press the button that took its place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button:not([type=button])")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.form?.requestSubmit();
  } else if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    const search = document.querySelector("input[type=search]");
    if (search) event.preventDefault();
    search?.focus();
  }
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.body.dataset.csrf;
});

// A refusal, or a form with errors, is an answer to show. htmx would drop it for its status.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === 422 || detail.xhr.getResponseHeader("HX-Retarget")) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
});

document.addEventListener("htmx:responseError", ({ detail }) => {
  showError(`The server answered ${detail.xhr.status} ${detail.xhr.statusText}. Reload the page to see what was done.`);
});

document.addEventListener("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") showError("The server can't be reached. What you typed is still here: send it again once it is back.");
});

document.addEventListener("acted", ({ target: form }) => {
  form.reset();
  if (form.matches(":popover-open")) form.hidePopover();
  form.closest(".menu")?.removeAttribute("open");
  refreshNow();
});

function fadeSuccesses() {
  for (const toast of toasts.querySelectorAll(".success")) setTimeout(() => toast.remove(), SUCCESS_SHOWN_MS);
}

fadeSuccesses();
toasts.addEventListener("htmx:afterSwap", fadeSuccesses);
