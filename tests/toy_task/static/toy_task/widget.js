import { $ } from "../annotate/screens.js";

export function draw({ options }, send) {
  const buttons = options.map((option, index) => {
    const button = Object.assign(document.createElement("button"), { className: "option" });
    button.append(Object.assign(document.createElement("span"), { className: "wording", textContent: option }));
    button.onclick = () => send([index]);
    return button;
  });
  $("options").replaceChildren(...buttons);
}

export function press(key) {
  const button = $("options").children[key - 1];
  button?.click();
  return Boolean(button);
}
