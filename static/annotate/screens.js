// Showing one screen at a time, and telling screen readers about it.

export const $ = (id) => document.getElementById(id);
export const setup = JSON.parse($("setup").textContent);

export function text(key, values = {}) {
  return setup.texts[key].replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);
}

/** Set an element's text, and hide it while it has none. */
export function fill(id, content) {
  $(id).textContent = content ?? "";
  $(id).hidden = !content;
}

export function announce(content) {
  $("announcer").textContent = content;
}

export function show(id) {
  if (!$(id).hidden) return;
  for (const screen of document.querySelectorAll("main > :is(section, form)")) {
    screen.hidden = screen.id !== id;
  }
  scrollTo(0, 0);
  $(id).querySelector("[data-focus]").focus({ preventScroll: true });
}

export function showMessage(heading, body) {
  const changed = $("message-text").textContent !== text(body);
  $("message-heading").textContent = text(heading);
  $("message-text").textContent = text(body);
  show("message");
  if (changed) announce(text(body));
}

export function showExit({ reason, code, url, platform, pay, next }) {
  $("exit-heading").textContent = text(`${reason}_heading`);
  $("exit-text").textContent = text(reason);
  fill("exit-pay", text(`pay_${pay}`));
  fill("exit-next", text(`next_${next}`, { platform }));
  $("code").textContent = code;
  $("code-box").hidden = !code;
  $("copy").hidden = !(code && navigator.clipboard);
  fill("return", url && (platform ? text("return_to", { platform }) : text("next")));
  if (url) $("return").href = url;
  $("debrief").hidden = !["completed", "stopped", "left", "withdrawn", "erased"].includes(reason);
  announce("");
  show("exit");
}

export function showProgress(count, total) {
  const shown = count !== null;
  $("count").textContent = shown ? text(total ? "progress_of" : "progress", { count, total }) : "";
  Object.assign($("progress"), { max: total ?? 1, value: count ?? 0, hidden: !(shown && total) });
}

/** Ask before an action that cannot be undone. */
export function confirmed(question, action) {
  $("confirm-text").textContent = question;
  $("confirm-yes").textContent = text(action);
  $("confirm").returnValue = "";
  $("confirm").showModal();
  return new Promise((resolve) => {
    $("confirm").onclose = () => resolve($("confirm").returnValue === "yes");
  });
}

$("copy").onclick = async () => {
  await navigator.clipboard.writeText($("code").textContent);
  $("copy").textContent = text("copied");
};
for (const id of ["help-text", "reminder"]) {
  $(id).append(...$("instructions").querySelector(".prose").cloneNode(true).childNodes);
}
