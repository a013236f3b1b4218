// What every task shares: timing, keys, and the feedback after a practice trial.
// A task's widget.js exports `draw(trial, send)`, which fills #options and calls `send(choice)`,
// and `press(key, focused)`, which says whether it used the key.

import { $, fill, setup, show, text } from "./screens.js";

const DOUBLE_PRESS_MS = 350; // nobody reads a question sooner
const LONGEST_MS = 2 ** 31 - 1;
const SMALLEST_SCALE = 0.5;

/** A word broken across lines is another stimulus, so all options shrink alike until none is. */
function keepWordsWhole() {
  const { classList, style } = $("options");
  const texts = [...$("options").querySelectorAll(".wording")];
  style.setProperty("--scale", 1);
  classList.add("unbroken");
  const room = Math.min(...texts.map((part) => (part.clientWidth - 2) / part.scrollWidth));
  const overflows = texts.some((part) => part.scrollWidth > part.clientWidth);
  style.setProperty("--scale", overflows ? Math.max(room, SMALLEST_SCALE) : 1);
  classList.remove("unbroken");
}

export class Trials {
  current = null;
  givingFeedback = false;
  #shownAt = 0;
  #leftTab = false;
  #lastPressed = null;

  constructor(task, session, onward) {
    Object.assign(this, { task, session });
    $("onward").onclick = () => {
      this.givingFeedback = false;
      onward();
    };
    document.addEventListener("visibilitychange", () => (this.#leftTab = true));
    document.addEventListener("keydown", (event) => this.#onKey(event));
    $("options").addEventListener("click", (event) => this.#dropDoublePress(event), { capture: true });
    addEventListener("resize", keepWordsWhole);
  }

  get #elapsed() {
    return performance.now() - this.#shownAt;
  }

  show(trial) {
    if (trial.id === this.current?.id && !$("trial").hidden) return;
    this.current = trial;
    fill("phase", trial.phase && text(trial.phase));
    fill("source", trial.source);
    $("feedback").hidden = true;
    $("reminder").hidden = !trial.phase?.startsWith("quiz");
    show("trial");
    this.task.draw(trial, (choice) => this.#answer(trial, choice));
    keepWordsWhole();
    if (!$("trial").contains(document.activeElement) || document.activeElement === $("onward")) {
      $("question").focus({ preventScroll: true });
    }
    if (!matchMedia("(prefers-reduced-motion)").matches) {
      for (const part of $("trial").querySelectorAll("#source, .wording")) {
        part.animate({ opacity: [0.2, 1] }, 120);
      }
    }
    this.#shownAt = performance.now();
    this.#leftTab = document.hidden;
  }

  #answer(trial, choice) {
    if (trial !== this.current) return;
    this.current = null;
    if (trial.phase === "practice") this.#giveFeedback(trial, choice);
    const response_ms = Math.min(Math.round(this.#elapsed), LONGEST_MS);
    this.session.answer(trial, { choice, response_ms, left_tab: this.#leftTab });
  }

  #giveFeedback({ expected, options, feedback }, choice) {
    this.givingFeedback = true;
    const verdict = choice.includes(expected) ? "feedback_right" : "feedback_wrong";
    fill("verdict", text(verdict, { answer: options[expected] }));
    fill("explanation", feedback);
    for (const button of $("options").children) button.disabled = true;
    $("options").children[expected].classList.add("expected");
    $("sending").hidden = true;
    $("feedback").hidden = false;
    $("onward").focus();
  }

  /** The second half of a double tap or key press must not answer a question that nobody has read. */
  #dropDoublePress(event) {
    const pressed = event.target.closest(".option");
    const byKey = event.detail === 0;
    const again = byKey ? pressed === this.#lastPressed : event.detail > 1;
    if (again && this.#elapsed < DOUBLE_PRESS_MS) event.stopPropagation();
    this.#lastPressed = pressed;
  }

  #onKey(event) {
    if ($("trial").hidden || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    // A key held down would race through the questions.
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.repeat || !this.current) return;
    // By position, since some layouts need Shift for digits and others have digits of their own.
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
    if (this.task.press(digit ?? event.key, event.target)) event.preventDefault();
  }
}

export const loadTask = () => import(setup.widget);
