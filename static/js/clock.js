// Keeps "5m ago" and "in 2h 10m" current, in the words of the `ago` template filter.

const UNITS = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];

function spell(seconds, unitsShown) {
  let left = Math.round(seconds);
  const parts = [];
  for (const [unit, size] of UNITS) {
    const amount = Math.floor(left / size);
    left -= amount * size;
    if (amount || parts.length) parts.push([amount, unit]);
  }
  return parts.slice(0, unitsShown).filter(([amount]) => amount).map((part) => part.join("")).join(" ");
}

function words(seconds) {
  if (seconds >= 1) return `in ${spell(seconds, 2)}`;
  return seconds > -60 ? "just now" : `${spell(-seconds, 1)} ago`;
}

setInterval(() => {
  for (const time of document.querySelectorAll("time[data-ago]")) {
    const text = words((Date.parse(time.dateTime) - Date.now()) / 1000);
    if (time.textContent !== text) time.textContent = text;
  }
}, 1000);
