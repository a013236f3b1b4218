import { $, announce, text } from "../annotate/screens.js";

const NAMES = ["first_output", "second_output"];
const VERDICTS = [
  ["first_better", [0]],
  ["second_better", [1]],
  ["tie", []],
];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The outputs are not buttons, so that scrolling or selecting in a long one never answers.
const bodies = NAMES.map(() => element("div", { dir: "auto" }));
const cards = NAMES.map((name, side) => element("article", {}, element("h3", {}, text(name)), bodies[side]));
$("options").before(element("div", { id: "outputs" }, ...cards));

const buttons = VERDICTS.map(([name], place) =>
  element("button", { className: "option" }, element("kbd", { ariaHidden: "true" }, place + 1), text(name)),
);
$("options").append(...buttons);

/** How practice names the expected answer. */
export const nameOf = ([side]) => text(NAMES[side]);

export function draw({ options, markdown, html, ties }, send) {
  bodies.forEach((body, side) => {
    body.className = options[side] ? (markdown ? "prose" : "plain") : "nothing";
    if (markdown && options[side]) body.innerHTML = html[side]; // cleaned by the server
    else body.textContent = options[side] || text("empty_output");
  });
  buttons.forEach((button, place) => {
    button.disabled = false;
    button.classList.remove("expected");
    button.onclick = () => send(VERDICTS[place][1]);
  });
  buttons[2].hidden = ties === false;
  $("source").classList.toggle("long", $("source").textContent.length > 200);
  announce("");
  scrollTo(0, 0);
  $("source").focus({ preventScroll: true });
}

export function press(key) {
  const button = buttons[key - 1];
  if (!button || button.hidden) return false;
  button.click();
  return true;
}
