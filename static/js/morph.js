// Makes an element like a fresh copy of it, changing only what differs. So focus, selections, scrolling,
// typed text and open <details> survive. An element marked data-keep is left wholly alone.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!isKept(old) && !old.isEqualNode(fresh)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

const isKept = (node) => node.hasAttribute?.("data-keep");

// A form is known by where it posts, so that a button never turns into another under the pointer.
const keyOf = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? node.getAttribute?.("action") ?? ""}`;

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
}

function morphChildren(old, fresh) {
  const unused = new Map();
  for (const child of old.childNodes) {
    if (!unused.has(keyOf(child))) unused.set(keyOf(child), []);
    unused.get(keyOf(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((wanted) => [unused.get(keyOf(wanted))?.shift(), wanted]);
  const leftOver = new Set([...unused.values()].flat());
  for (const child of leftOver) if (!isKept(child)) child.remove();
  arrange(old, pairs.map(([had, wanted]) => had ?? wanted), leftOver);
  for (const [had, wanted] of pairs) if (had) morph(had, wanted);
}

// Moving an element resets its focus and scrolling, so text makes way for elements and not the reverse.
function arrange(parent, children, leftOver) {
  let place = parent.firstChild;
  for (const child of children) {
    const staysPut = child.parentNode === parent && child.nodeType === Node.ELEMENT_NODE;
    while (place && place !== child && (leftOver.has(place) || (staysPut && place.nodeType !== Node.ELEMENT_NODE))) {
      place = place.nextSibling;
    }
    if (place === child) place = place.nextSibling;
    else parent.insertBefore(child, place);
  }
}
