// Commenting on a line of the diff. Tab stops once in each hunk; the arrow keys move between lines.

function openEditor(line) {
  let form = line.nextElementSibling;
  if (!form?.matches("form")) {
    form = document.importNode(document.getElementById("comment-form").content.firstElementChild, true);
    const [oldNumber, newNumber, code] = [...line.children].map((cell) => cell.textContent);
    const values = { file: line.closest(".file").dataset.path, line: newNumber || oldNumber, on_removed_line: !newNumber, code };
    for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
    form.addEventListener("acted", () => {
      line.querySelector("button")?.focus();
      setTimeout(() => form.remove()); // once htmx has done with it
    });
    line.after(form);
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
