// A settings form is judged and drawn by the server after each edit. This lays that over the open form.

import { morph } from "./morph.js";

const form = document.getElementById("settings");
const typed = () => new URLSearchParams(new FormData(form)).toString();
let asSent = "";
let intent = "";
let isLeaving = false;

// A field that a person has touched no longer follows its attributes.
function showDrawnValues() {
  for (const field of form.querySelectorAll("input, textarea")) {
    if (field.value !== field.defaultValue) field.value = field.defaultValue;
    field.checked = field.defaultChecked;
  }
  for (const select of form.querySelectorAll("select")) {
    const drawn = select.querySelector("[selected]")?.value ?? "";
    if (select.value !== drawn) select.value = drawn;
  }
}

function moveFocus() {
  const [verb, table] = intent.split(":");
  const line = document.getElementById(`line-${table}`);
  if (verb === "save") form.querySelector("#stale, [aria-invalid]")?.focus();
  if (verb === "add") line.querySelector(".entry:last-of-type .cell :is(input, select)").focus();
  if (verb === "remove") document.getElementById(`add-${table}`).focus();
}

form?.addEventListener("htmx:configRequest", ({ detail }) => {
  // htmx remembers the last button pressed, and would press it again with the next edit.
  intent = detail.triggeringEvent?.submitter?.value ?? (detail.triggeringEvent?.type === "submit" ? "save" : "");
  detail.parameters.intent = intent;
  asSent = typed();
});

form?.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  isLeaving = xhr.getResponseHeader("HX-Redirect") !== null;
  const fresh = new DOMParser().parseFromString(xhr.responseText, "text/html").getElementById(form.id);
  // What was typed meanwhile wins: it is sent in its turn.
  if (!fresh || typed() !== asSent) return;
  morph(form, fresh);
  showDrawnValues();
  moveFocus();
});

form?.addEventListener("input", () => form.toggleAttribute("data-unsaved", true));
form?.addEventListener("click", ({ target }) => (isLeaving = target.matches("[data-discard]")));

addEventListener("beforeunload", (event) => {
  if (form?.hasAttribute("data-unsaved") && !isLeaving) event.preventDefault();
});
