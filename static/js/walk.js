// On a run's page, j and k go on through the report's runs, and u goes back to it.

const KEY = "report";

/** Remembers the report's address and its runs, each an id and the address to open. */
export function remember(address, runs) {
  sessionStorage.setItem(KEY, JSON.stringify({ address, runs }));
}

export function isShortcut(event) {
  const isTyping = event.target.matches("input, textarea, select");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector(":popover-open"));
}

function showLinks(page, { address, runs }) {
  const index = runs.findIndex(({ id }) => id === `run-${page.dataset.run}`);
  if (index < 0) return;
  const steps = [
    ["u", `Report, ${index + 1} of ${runs.length}`, `${address}#${runs[index].id}`],
    ["k", "Previous run", runs[index - 1]?.url],
    ["j", "Next run", runs[index + 1]?.url],
  ].filter(([, , url]) => url);
  const bar = Object.assign(document.createElement("nav"), { className: "walk", ariaLabel: "The report's runs" });
  for (const [key, label, href] of steps) {
    const link = Object.assign(document.createElement("a"), { href, ariaKeyShortcuts: key });
    link.append(Object.assign(document.createElement("kbd"), { textContent: key }), ` ${label}`);
    bar.append(link);
  }
  page.before(bar);
  document.addEventListener("keydown", (event) => {
    if (isShortcut(event)) [...bar.children].find((link) => link.ariaKeyShortcuts === event.key)?.click();
  });
}

const page = document.querySelector("#run[data-run]");
const report = JSON.parse(sessionStorage.getItem(KEY));
if (page && report) showLinks(page, report);
