// A comment that is being written stays with its line of code when the diff is drawn anew.

const NEIGHBOURS = 3;
let drafts = [];

function placeOf(line) {
  const [oldNumber, newNumber, code] = [...line.children].map((cell) => cell.textContent);
  return { file: line.closest(".file").dataset.path, line: newNumber || oldNumber, on_removed_line: String(!newNumber), code };
}

export function attach(form, line) {
  for (const [name, value] of Object.entries(placeOf(line))) form.elements[name].value = value;
  form.querySelector("[data-adrift]").hidden = true;
  if (line.nextElementSibling !== form) line.after(form);
}

const fileOf = (form) => [...document.querySelectorAll(".file")].find((file) => file.dataset.path === form.elements.file.value);

/** Each line that reads like the draft's, with the code around it. */
function likeLines(form) {
  const { code, on_removed_line: isRemoved } = Object.fromEntries(new FormData(form));
  const side = [...(fileOf(form)?.querySelectorAll(".line") ?? [])]
    .map((element) => ({ element, ...placeOf(element) }))
    .filter((line) => line.on_removed_line === isRemoved);
  const around = (index) => Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, n) => side[index + n - NEIGHBOURS]?.code);
  return side.flatMap((line, index) => (line.code === code ? [{ ...line, around: around(index) }] : []));
}

/** Among lines that read alike, only its neighbours can tell the draft's own. */
function findAgain(form, before) {
  const candidates = likeLines(form);
  if (before.length <= 1 && candidates.length === 1) return candidates[0];
  const own = before.find(({ line }) => line === form.elements.line.value);
  if (!own) return undefined;
  const likeness = ({ around }) => around.filter((code, n) => code !== undefined && code === own.around[n]).length;
  const distance = ({ line }) => Math.abs(line - own.line);
  const [best] = candidates.sort((a, b) => likeness(b) - likeness(a) || distance(a) - distance(b));
  return best && (likeness(best) > 1 || distance(best) === 0) ? best : undefined;
}

function setAdrift(form) {
  const note = form.querySelector("[data-adrift]");
  const { file, line, code } = Object.fromEntries(new FormData(form));
  note.querySelector("span").textContent = `${file}:${line}`;
  note.querySelector("pre").textContent = code;
  if (note.hidden || !form.isConnected) (fileOf(form) ?? document.getElementById("comment-form")).before(form);
  note.hidden = false;
}

document.addEventListener("refreshing", () => {
  drafts = [...document.querySelectorAll("form.comment")].map((form) => ({
    form,
    before: form.querySelector("[data-adrift]").hidden ? likeLines(form) : null,
    focused: form.contains(document.activeElement) && document.activeElement,
  }));
});

document.addEventListener("refreshed", () => {
  for (const { form, before, focused } of drafts) {
    const line = before && findAgain(form, before);
    if (line) attach(form, line.element);
    else setAdrift(form);
    if (focused && focused !== document.activeElement) focused.focus();
  }
});
