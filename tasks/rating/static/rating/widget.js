// A text above a scale of points or a slider. Further ratings and a comprehension question may follow.

import { $, announce, setup, text } from "../annotate/screens.js";

const { kind, points, labels, further, comments, longestComment } = setup.page;
const LONG_TEXT = 240;
const UNREAD_MS = 350; // a second tap this soon was meant for the question before
const questions = [{ question: text("question"), labels }, ...further];
// Pressing 1 for the point 10, or 3 for -3, would give another rating.
const numbered = kind === "yes-no" ? ["1", "2"] : points.every((p) => p.length === 1) ? points : [];
const confirming = kind === "slider" || comments;

let trial, send, stopClock, ratings, chosen, askedAt;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A text with its emphasis. The server sends pieces and tags, and never HTML. */
function write(target, plain, pieces) {
  const parts = (pieces ?? [[plain, ""]]).map(([words, tag]) =>
    tag ? element(tag === "em" ? "em" : "strong", {}, words) : words,
  );
  target.replaceChildren(element("span", {}, ...parts));
  target.hidden = !plain;
}

const buttons = (kind === "slider" ? [] : points).map((_, index) =>
  element("button", { className: "option", onclick: () => choose(index) }),
);
const slider = element("input", { id: "slider", type: "range", min: 0, max: points.length - 1 });
const comment = element("textarea", { id: "comment", rows: 2, maxLength: longestComment, dir: "auto" });
const context = element("p", { id: "context", dir: "auto" });
const ends = element("p", { id: "ends" });
const asking = element("h2", { id: "asking", dir: "auto", tabIndex: -1 });
const choices = element("div", { id: "choices", role: "group" });
const checking = element("div", { id: "checking", hidden: true }, asking, choices);
const optional = element("span", { className: "quiet" }, `(${text("optional")})`);

$("source").before(context);
$("options").append(...(kind === "slider" ? [slider] : buttons));
$("options").after(
  ends,
  element("label", { id: "commenting", hidden: !comments }, `${text("comment")} `, optional, comment),
  checking,
);
if (!numbered.length) $("trial").querySelector(".keys").textContent = text("keys_without_numbers");
$("options").dataset.unset = text("slider_unset");
choices.setAttribute("aria-labelledby", "asking");
slider.setAttribute("aria-labelledby", "question");
slider.setAttribute("aria-describedby", "ends");
// A press where the hidden thumb happens to rest changes no value, and is a rating all the same.
slider.oninput = slider.onclick = () => choose(Number(slider.value));
$("send").onclick = confirm;

/** Put a question and its labels on the scale, with nothing chosen. */
function pose({ question, labels }) {
  const worded = kind === "yes-no";
  const atEnds = !worded && labels.length === 2 && buttons.length !== 2;
  $("question").textContent = question;
  $("options").classList.toggle("labelled", !atEnds && !worded);
  ends.hidden = !atEnds;
  ends.replaceChildren(...labels.map((label) => element("span", {}, element("bdi", {}, label))));
  buttons.forEach((button, index) => {
    const number = element("span", { dir: "ltr" }, points[index].replace("-", "−"));
    const end = { 0: labels[0], [points.length - 1]: labels.at(-1) }[index];
    if (worded) button.replaceChildren(element("bdi", {}, labels[index]));
    else if (!atEnds) button.replaceChildren(number, element("small", { dir: "auto" }, labels[index]));
    else button.replaceChildren(number, element("span", { className: "unseen" }, end ? `, ${end}` : ""));
  });
  slider.value = (points.length - 1) >> 1;
  mark(null);
}

function mark(index) {
  chosen = index;
  for (const [place, button] of buttons.entries()) {
    if (confirming) button.setAttribute("aria-pressed", place === index);
  }
  slider.classList.toggle("unset", index === null);
  slider.setAttribute("aria-valuetext", index === null ? text("slider_unset") : points[index]);
  $("send").setAttribute("aria-disabled", index === null);
}

const justAsked = () => ratings.length > 0 && performance.now() - askedAt < UNREAD_MS;

function choose(index) {
  if (justAsked() && !confirming) return;
  mark(index);
  if (confirming) return;
  buttons[index].animate({ borderColor: ["var(--accent)", "var(--line)"] }, 400);
  confirm();
}

function confirm() {
  if (chosen === null) return announce(text("need_rating"));
  if (!ratings.length) stopClock();
  askedAt = performance.now();
  const next = questions[ratings.push(chosen)];
  if (next) {
    pose(next);
    $("question").animate({ opacity: [0, 1] }, 300);
    return announce(next.question);
  }
  if (!trial.question) return finish();
  asking.textContent = trial.question;
  choices.replaceChildren(
    ...trial.choices.map((choice) => {
      const onclick = () => justAsked() || finish(choice);
      return element("button", { dir: "auto", onclick }, choice);
    }),
  );
  ask(true);
  asking.focus({ preventScroll: true });
}

function ask(open) {
  checking.hidden = !open;
  $("trial").classList.toggle("checking", open);
}

function finish(answer) {
  // Half of a surrogate pair is no JSON, and would cost the whole answer.
  const typed = comment.value.trim().replace(/\p{Cs}/gu, "");
  if (!checking.hidden || document.activeElement === $("send")) {
    ask(false);
    $("question").focus({ preventScroll: true });
  }
  slider.disabled = comment.disabled = trial.phase === "practice" && Boolean(trial.accepted || trial.feedback);
  const more = Object.fromEntries(further.map(({ name }, k) => [name, points[ratings[k + 1]]]));
  if (further.length) pose(questions[0]); // which any feedback is about
  send([ratings[0]], { ...more, comment: typed || undefined, answer });
}

export function draw(...given) {
  [trial, send, stopClock] = given;
  write(context, trial.context, trial.marked?.context);
  write($("source"), trial.source, trial.marked?.source);
  $("source").classList.toggle("long", trial.source.length > LONG_TEXT);
  for (const control of [...buttons, slider, comment]) {
    control.disabled = false;
    control.classList.remove("expected");
  }
  comment.value = "";
  ratings = [];
  pose(questions[0]);
  ask(false);
  $("sending").hidden = !confirming;
  scrollTo(0, 0);
  announce(`${further.length ? questions[0].question : ""} ${context.textContent} ${$("source").textContent}`);
}

export function nameOf(accepted) {
  const names = kind === "yes-no" ? labels : points;
  const [low, high] = [names[accepted[0]], names[accepted.at(-1)]];
  return accepted.length > 1 ? text("expected_range", { low, high }) : low;
}

export function press(key, focused) {
  if (focused === comment) return false;
  if (!checking.hidden) {
    choices.children[key - 1]?.click();
    return /^\d$/.test(key);
  }
  if (numbered.includes(key) && buttons.length) {
    buttons[numbered.indexOf(key)].click();
    return true;
  }
  const at = buttons.indexOf(focused);
  if (key === "Enter" && confirming && (at < 0 ? !focused.closest("button") : at === chosen)) {
    confirm();
    return true;
  }
  const step = { ArrowRight: 1, ArrowLeft: -1 }[key] * (document.dir === "rtl" ? -1 : 1);
  if (!step || focused === slider) return false;
  if (!buttons.length) {
    slider.focus();
    slider.stepUp(step);
    choose(Number(slider.value));
  } else if (at < 0) buttons[(buttons.length - 1) >> 1].focus();
  else buttons[at + step]?.focus();
  return true;
}
