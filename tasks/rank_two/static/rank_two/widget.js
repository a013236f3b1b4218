import { part, Places } from "../annotate/places.js";
import { $, text } from "../annotate/screens.js";

const NAMES = ["first_place", "second_place"];

const places = new Places(NAMES, text("need_both"), (button, place) => {
  button.setAttribute("aria-pressed", place >= 0);
  button.classList.toggle("first", place === 0);
  button.lastChild.textContent = place >= 0 ? text(NAMES[place]) : "";
});

export function draw({ options }, send) {
  const buttons = options.map((option, index) => {
    const button = Object.assign(document.createElement("button"), { className: "option" });
    const wording = Object.assign(part("wording", option), { dir: "auto" });
    button.append(part("number", index + 1), wording, part("place"));
    button.onclick = () => places.toggle(index);
    return button;
  });
  places.offer(buttons, send);
  $("source").focus({ preventScroll: true });
}

export const press = (key, focused) => places.press(key, focused);
