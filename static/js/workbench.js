// Behaviour shared by the researcher's pages: charts, copy buttons and confirmations.

const libraryUrl = document.currentScript.dataset.charts;
let library;

function loadLibrary() {
  library ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: libraryUrl });
    script.addEventListener("load", resolve);
    document.head.append(script);
  });
  return library;
}

async function draw(figure) {
  const plot = figure.querySelector(".plot");
  const spec = JSON.parse(figure.querySelector("[name=spec]").value);
  // Reserving the height keeps the page from jumping when a live section is redrawn.
  if (typeof spec.height === "number") plot.style.minHeight = `${spec.height + 55}px`;
  await loadLibrary();
  const fitted = { ...spec, width: "container", autosize: { type: "fit-x", contains: "padding" } };
  // No eval and no injected styles, which the content security policy forbids.
  const options = { renderer: "svg", actions: false, ast: true, defaultStyle: false };
  const { finalize } = await vegaEmbed(plot, fitted, {
    ...options,
    tooltip: { disableDefaultStyle: true },
  });
  figure.addEventListener("htmx:beforeCleanupElement", finalize, { once: true });
}

document.addEventListener("htmx:load", (event) => {
  event.target.querySelectorAll("figure.chart").forEach(draw);
});

// A poll after the session has ended brings the sign-in page, which belongs in no fragment.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (!new URL(event.detail.xhr.responseURL).pathname.startsWith("/sign-in/")) return;
  event.preventDefault();
  location.reload();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest(".copy button");
  if (!button) return;
  const source = button.previousElementSibling;
  getSelection().selectAllChildren(source);
  // The clipboard exists only on HTTPS and localhost; elsewhere the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  button.textContent = "Copied";
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
