// A text above a scale of points or a slider, then perhaps a comprehension question.

import { $, announce, setup, text } from "../annotate/screens.js";

const { kind, points, labels, comments, longestComment } = setup.page;
const LONG_TEXT = 240;
const UNREAD_MS = 350; // a second tap this soon was meant for the rating
const hasEnds = kind !== "yes-no" && labels.length === 2 && (kind === "slider" || points.length > 2);
// Pressing 1 for the point 10, or 3 for -3, would give another rating.
const numbered = kind === "yes-no" ? ["1", "2"] : points.every((p) => p.length === 1) ? points : [];
const confirming = kind === "slider" || comments;

let trial, send, stopClock, chosen, askedAt;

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

function pointButton(point, index) {
  const button = element("button", { className: "option", onclick: () => choose(index) });
  const end = { 0: labels[0], [points.length - 1]: labels.at(-1) }[index];
  if (kind === "yes-no") button.append(element("bdi", {}, labels[index]));
  else button.append(element("span", { dir: "ltr" }, point.replace("-", "−")));
  if (hasEnds && end) button.setAttribute("aria-label", `${point}, ${end}`);
  else if (!hasEnds && kind !== "yes-no") button.append(element("small", { dir: "auto" }, labels[index]));
  return button;
}

const buttons = kind === "slider" ? [] : points.map(pointButton);
const slider = element("input", { id: "slider", type: "range", min: 0, max: points.length - 1 });
const comment = element("textarea", { id: "comment", rows: 2, maxLength: longestComment, dir: "auto" });
const context = element("p", { id: "context", dir: "auto" });
const ends = element("p", { id: "ends", hidden: !hasEnds });
const asking = element("h2", { id: "asking", dir: "auto", tabIndex: -1 });
const choices = element("div", { id: "choices", role: "group" });
const checking = element("div", { id: "checking", hidden: true }, asking, choices);
const optional = element("span", { className: "quiet" }, `(${text("optional")})`);

if (hasEnds) ends.append(...labels.map((label) => element("span", {}, element("bdi", {}, label))));
$("source").before(context);
$("options").append(...(kind === "slider" ? [slider] : buttons));
$("options").classList.toggle("labelled", !hasEnds && kind !== "yes-no");
$("options").after(
  ends,
  element("label", { id: "commenting", hidden: !comments }, `${text("comment")} `, optional, comment),
  checking,
);
if (!numbered.length) $("trial").querySelector(".keys").textContent = text("keys_without_numbers");
choices.setAttribute("aria-labelledby", "asking");
slider.setAttribute("aria-labelledby", "question");
slider.setAttribute("aria-describedby", "ends");
// A press where the hidden thumb happens to rest changes no value, and is a rating all the same.
slider.oninput = slider.onclick = () => choose(Number(slider.value));
$("send").onclick = confirm;

function mark(index) {
  chosen = index;
  for (const [place, button] of buttons.entries()) {
    if (confirming) button.setAttribute("aria-pressed", place === index);
  }
  slider.classList.toggle("unset", index === null);
  slider.setAttribute("aria-valuetext", index === null ? text("slider_unset") : points[index]);
  $("send").setAttribute("aria-disabled", index === null);
}

function choose(index) {
  mark(index);
  if (confirming) return;
  buttons[index].animate({ borderColor: ["var(--accent)", "var(--line)"] }, 400);
  confirm();
}

function confirm() {
  if (chosen === null) return announce(text("need_rating"));
  if (!trial.question) return finish();
  stopClock();
  askedAt = performance.now();
  asking.textContent = trial.question;
  choices.replaceChildren(
    ...trial.choices.map((choice) => {
      const onclick = () => performance.now() - askedAt > UNREAD_MS && finish(choice);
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
  send([chosen], { comment: typed || undefined, answer });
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
  slider.value = (points.length - 1) >> 1;
  comment.value = "";
  mark(null);
  ask(false);
  $("sending").hidden = !confirming;
  scrollTo(0, 0);
  announce(`${context.textContent} ${$("source").textContent}`);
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
