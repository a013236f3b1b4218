// What every task shares: timing, keys, and the feedback after a practice trial.
// A task's widget.js exports `draw(trial, send)`, which fills #options and calls `send(choice)`,
// and `press(key, focused)`, which says whether it used the key. An answer with further parts is
// `send(choice, details)`; `draw` gets a third function that stops the clock before it asks them.
// It may export `nameOf(accepted)`, the words for what a practice trial expected.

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
  #stoppedAt = null;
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
    this.#stoppedAt = null;
    const stopClock = () => (this.#stoppedAt = this.#elapsed);
    this.task.draw(trial, (choice, details) => this.#answer(trial, choice, details), stopClock);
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

  #answer(trial, choice, details) {
    if (trial !== this.current) return;
    this.current = null;
    if (trial.phase === "practice") this.#giveFeedback(trial, choice);
    const response_ms = Math.min(Math.round(this.#stoppedAt ?? this.#elapsed), LONGEST_MS);
    this.session.answer(trial, { choice, details, response_ms, left_tab: this.#leftTab });
  }

  #giveFeedback({ expected, expected_choice: whole, accepted = whole ?? [expected], options, feedback }, choice) {
    if (expected === undefined && !feedback) return;
    this.givingFeedback = true;
    const right = whole ? `${whole}` === `${choice}` : accepted.some((option) => choice.includes(option));
    const answer = this.task.nameOf?.(accepted) ?? options[expected];
    const verdict = text(right ? "feedback_right" : "feedback_wrong", { answer });
    fill("verdict", expected === undefined ? "" : verdict);
    fill("explanation", feedback);
    for (const button of $("options").children) button.disabled = true;
    for (const option of accepted) $("options").children[option]?.classList.add("expected");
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
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    if (this.task.press(digit ?? event.key, event.target)) event.preventDefault();
  }
}

export const loadTask = () => import(setup.widget);
