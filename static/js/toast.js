// A message like parts/toast.html, for what no answer of the server's brings.

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** With `href`, the text is a link. */
export function makeToast(classes, text, href) {
  const words = make("p");
  words.append(href ? make("a", { href, textContent: text }) : text);
  const dismiss = make("button", { className: "button quiet small", textContent: "Dismiss" });
  dismiss.dataset.dismiss = ".toast";
  const toast = make("div", { className: `toast ${classes}` });
  toast.append(words, dismiss);
  return toast;
}
