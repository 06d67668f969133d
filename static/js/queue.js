// The queue's address holds how its changes are to run, so that moving one or leaving one out keeps that.

function withChoice(address, value) {
  const url = new URL(address);
  url.searchParams.set("in_order", value);
  return url;
}

document.addEventListener("change", ({ target: { name, value } }) => {
  if (name !== "in_order") return;
  for (const link of document.querySelectorAll("a[data-rearranges]")) link.href = withChoice(link.href, value);
  history.replaceState(null, "", withChoice(location.href, value));
});
