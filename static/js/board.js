// The last line of each running card.

import { listen } from "./live.js";

listen("lines", (lines) => {
  for (const element of document.querySelectorAll("[data-last-line]")) {
    element.textContent = lines[element.dataset.lastLine] ?? element.textContent;
  }
});
