// The board's filters, which live in the address, and the last line of each running card.

import { listen } from "./live.js";
import { refreshNow } from "./refresh.js";

const TYPING_PAUSE_MS = 200;
const board = document.getElementById("board");
let typing;

function applyFilters(form) {
  const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  board.dataset.url = chosen.size ? `/?${chosen}` : "/";
  history.replaceState(null, "", board.dataset.url);
  refreshNow();
}

board.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, TYPING_PAUSE_MS, target.form);
});

listen("lines", (lines) => {
  for (const element of board.querySelectorAll("[data-last-line]")) {
    element.textContent = lines[element.dataset.lastLine] ?? element.textContent;
  }
});
