// A form marked data-filters keeps its values in the address, and refreshes the live part around it.

import { refreshNow } from "./refresh.js";

const TYPING_PAUSE_MS = 200;
let typing;

function apply(form) {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const url = form.getAttribute("action") + (chosen.size ? `?${chosen}` : "");
  form.closest("[data-live]").dataset.url = url;
  history.replaceState(null, "", url);
  refreshNow();
}

document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-filters]")) return;
  clearTimeout(typing);
  typing = setTimeout(apply, TYPING_PAUSE_MS, form);
});
