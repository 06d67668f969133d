// Commenting on a line of the diff. Tab stops once in each hunk; the arrow keys move between lines.

import { attach } from "./drafts.js";

function openEditor(line) {
  let form = line.nextElementSibling;
  if (!form?.matches("form")) {
    form = document.importNode(document.getElementById("comment-form").content.firstElementChild, true);
    form.addEventListener("acted", () => {
      form.previousElementSibling?.querySelector(".line > button")?.focus();
      setTimeout(() => form.remove()); // once htmx has done with it
    });
    attach(form, line);
    htmx.process(form);
  }
  form.elements.remark.focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".line > button")) openEditor(target.parentElement);
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches(".line > button")) return;
  const buttons = [...document.querySelectorAll(".file[open] .line > button")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll(".comment textarea")].some((draft) => draft.value)) event.preventDefault();
});
