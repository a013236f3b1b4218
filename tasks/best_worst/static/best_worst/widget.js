import { part, Places } from "../annotate/places.js";
import { $, text } from "../annotate/screens.js";

const ENDS = ["best", "worst"];
const SHORT = 12; // letters that fit between the two buttons on a phone
const names = Object.fromEntries(ENDS.map((end) => [end, text(end)]));

const places = new Places(ENDS, text("need_both", names), (row, place) => {
  row.dataset.end = ENDS[place] ?? "";
  row.querySelectorAll("button").forEach((button, end) => button.setAttribute("aria-pressed", end === place));
});
document.querySelector(".keys").textContent = text("keys", names);

/** A fieldset, so that disabling it for practice feedback disables both its buttons. */
function row(option, index) {
  const wording = Object.assign(part("wording", option), { dir: "auto", id: `text-${index}` });
  const buttons = ENDS.map((end, place) => {
    const button = Object.assign(document.createElement("button"), { className: end, id: `${end}-${index}`, textContent: names[end] });
    button.setAttribute("aria-labelledby", `${button.id} ${wording.id}`);
    button.onclick = () => places.put(index, place);
    return button;
  });
  const group = Object.assign(document.createElement("fieldset"), { className: "option" });
  const number = Object.assign(part("number", index + 1), { ariaHidden: true });
  group.append(number, wording, ...buttons);
  return group;
}

export function draw({ options }, send) {
  $("options").classList.toggle("short", options.every((option) => option.length <= SHORT));
  places.offer(options.map(row), send);
  $("question").focus({ preventScroll: true });
}

export const press = (key, focused) => places.press(key, focused);

export function nameOf(expected) {
  const texts = $("options").querySelectorAll(".wording");
  return expected.map((option, place) => `${names[ENDS[place]]}: ${texts[option].textContent}`).join(" · ");
}
