import { $, announce, text } from "../annotate/screens.js";

const PLACES = ["first_place", "second_place"];
let picks = []; // for each place, an option's index or null

function part(className, content = "") {
  return Object.assign(document.createElement("span"), { className, textContent: content });
}

/** A chosen option is unchosen; another takes the first free place, or else the second. */
function toggle(index) {
  const held = picks.indexOf(index);
  if (held >= 0) picks[held] = null;
  else picks[picks.includes(null) ? picks.indexOf(null) : picks.length - 1] = index;
  const button = $("options").children[index];
  paint();
  announce(held >= 0 ? "" : `${button.lastChild.textContent}: ${button.children[1].textContent}`);
}

function paint() {
  [...$("options").children].forEach((button, index) => {
    const place = picks.indexOf(index);
    button.setAttribute("aria-pressed", place >= 0);
    button.classList.toggle("first", place === 0);
    button.lastChild.textContent = place >= 0 ? text(PLACES[place]) : "";
  });
  $("send").setAttribute("aria-disabled", picks.includes(null));
  $("hint").textContent = "";
}

$("sending").append(Object.assign(part("quiet"), { id: "hint", role: "status" }));

export function draw({ options }, send) {
  picks = PLACES.slice(0, options.length).map(() => null);
  const buttons = options.map((option, index) => {
    const button = Object.assign(document.createElement("button"), { className: "option" });
    const wording = Object.assign(part("wording", option), { dir: "auto" });
    button.append(part("number", index + 1), wording, part("place"));
    button.onclick = () => toggle(index);
    return button;
  });
  $("options").replaceChildren(...buttons);
  $("sending").hidden = false;
  $("send").onclick = () => {
    if (picks.includes(null)) $("hint").textContent = text("need_both");
    else send([...picks]);
  };
  paint();
  announce("");
  scrollTo(0, 0);
  $("source").focus({ preventScroll: true });
}

export function press(key, focused) {
  if (/^[1-9]$/.test(key)) {
    $("options").children[key - 1]?.click();
    $("options").children[key - 1]?.focus(); // or Enter would press one that was clicked earlier
    return true;
  }
  // Enter presses the button that has the focus, but on an option already chosen it sends.
  const onChoice = focused.matches("[aria-pressed=true]");
  if (key !== "Enter" || (focused.closest("button, a") && !onChoice)) return false;
  $("send").click();
  return true;
}
