import { $, announce } from "../annotate/screens.js";

const SIDES = { 1: 0, ArrowLeft: 0, 2: 1, ArrowRight: 1 };

// The two buttons stay in place from trial to trial, and so does the keyboard's focus.
const buttons = [0, 1].map(() => {
  const button = Object.assign(document.createElement("button"), { className: "option" });
  button.append(Object.assign(document.createElement("span"), { className: "wording", dir: "auto" }));
  return button;
});
$("options").append(...buttons);

export function draw({ options }, send) {
  buttons.forEach((button, side) => {
    button.firstChild.textContent = options[side];
    button.disabled = false;
    button.classList.remove("expected");
    button.onclick = () => {
      button.animate({ borderColor: ["var(--accent)", "var(--line)"] }, 400);
      send([side]);
    };
  });
  $("options").classList.toggle("long", options.some((option) => option.length > 40));
  announce(options.map((option, side) => `${side + 1}: ${option}.`).join(" "));
}

export function press(key) {
  buttons[SIDES[key]]?.click();
  return key in SIDES;
}
