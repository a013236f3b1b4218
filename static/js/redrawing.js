// A part of a page that redraws itself keeps what the reader had opened, typed, scrolled and focused.

const KEPT = "details, summary, a, button, input, select, textarea, [tabindex]";
let restorers = [];

// An element is found again as the nth of its kind under the nearest id.
function finder(element) {
  const { id } = element.closest("[id]");
  const peers = () => [...document.getElementsByTagName(element.tagName)].filter((each) => each.closest("[id]")?.id === id);
  const place = peers().indexOf(element);
  return () => peers()[place];
}

function readersChanges(element) {
  const changes = {};
  if (element.matches("details")) changes.open = element.open;
  if (element.scrollLeft) changes.scrollLeft = element.scrollLeft;
  if (element.dataset.edited) Object.assign(changes, { value: element.value, checked: element.checked });
  return changes;
}

function restorer(element) {
  const changes = readersChanges(element);
  const focused = element === document.activeElement;
  if (!focused && !Object.keys(changes).length) return [];
  const [find, { selectionStart, selectionEnd }] = [finder(element), element];
  return () => {
    const successor = find();
    if (!successor) return;
    Object.assign(successor, changes);
    if ("value" in changes) successor.dataset.edited = "yes";
    if (focused) successor.focus({ preventScroll: true });
    if (focused && selectionStart != null) successor.setSelectionRange(selectionStart, selectionEnd);
  };
}

document.addEventListener("input", ({ target }) => (target.dataset.edited = "yes"));

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  restorers = [...detail.target.querySelectorAll(KEPT)].flatMap(restorer);
});

document.addEventListener("htmx:afterSwap", () => restorers.splice(0).forEach((restore) => restore()));

// An open list cannot be opened again, so the results wait while someone is choosing from one.
document.addEventListener("htmx:beforeRequest", (event) => {
  const choosing = document.activeElement.matches("#live select");
  if (event.target.id === "live" && choosing) event.preventDefault();
});
