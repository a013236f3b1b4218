// Selecting a whole list at once, and not losing edits by leaving a settings page.

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-select-all]")) return;
  const boxes = [...target.form.querySelectorAll("[name=ids]:enabled")];
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
  target.textContent = tick ? "Select none" : "Select all";
});

let unsaved = false;
document.addEventListener("input", ({ target }) => (unsaved ||= !!target.closest("[data-guard]")));
document.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
