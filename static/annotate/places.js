// For widgets whose answer gives named places, such as first and second, to different options.

import { $, announce, text } from "./screens.js";

export function part(className, content = "") {
  return Object.assign(document.createElement("span"), { className, textContent: content });
}

export class Places {
  #picks = []; // for each place, an option's index or null

  /** `names` are the keys of the places' texts. `mark(option, place)` shows one, or none for -1. */
  constructor(names, reminder, mark) {
    Object.assign(this, { names, reminder, mark });
    $("sending").append(Object.assign(part("quiet"), { id: "hint", role: "status" }));
  }

  /** Show a trial's options, each of which has a `.wording`. */
  offer(options, send) {
    this.#picks = this.names.map(() => null);
    $("options").replaceChildren(...options);
    $("sending").hidden = false;
    $("send").onclick = () => {
      if (this.#picks.includes(null)) $("hint").textContent = this.reminder;
      else send([...this.#picks]);
    };
    this.#paint();
    announce("");
    scrollTo(0, 0);
  }

  /** Give an option a place, or take it back if it has that one. */
  put(index, place) {
    const held = this.#picks.indexOf(index);
    if (held >= 0) this.#picks[held] = null;
    if (held !== place) this.#picks[place] = index;
    this.#paint();
    const wording = $("options").children[index].querySelector(".wording").textContent;
    announce(held === place ? "" : `${text(this.names[place])}: ${wording}`);
  }

  /** A chosen option is unchosen; another takes the first free place, or else the last. */
  toggle(index) {
    const places = [this.#picks.indexOf(index), this.#picks.indexOf(null), this.#picks.length - 1];
    this.put(index, places.find((place) => place >= 0));
  }

  press(key, focused) {
    if (/^[1-9]$/.test(key)) {
      const option = $("options").children[key - 1];
      if (!option) return true;
      this.toggle(key - 1);
      // Or Enter would press a button that was clicked earlier.
      (option.querySelector("[aria-pressed=true]") ?? option.querySelector("button") ?? option).focus();
      return true;
    }
    // Enter presses the button that has the focus, but on an option already chosen it sends.
    const onChoice = focused.matches("[aria-pressed=true]");
    if (key !== "Enter" || (focused.closest("button, a") && !onChoice)) return false;
    $("send").click();
    return true;
  }

  #paint() {
    [...$("options").children].forEach((option, index) => this.mark(option, this.#picks.indexOf(index)));
    $("send").setAttribute("aria-disabled", this.#picks.includes(null));
    $("hint").textContent = "";
  }
}
