// From consent to the exit: which screen fits the state of the session.

import { listLanguagesAndCountries } from "./screening.js";
import { $, confirmed, setup, show, showExit, showMessage, showProgress, text } from "./screens.js";
import { Session } from "./session.js";
import { loadTask, Trials } from "./trials.js";

const POLL_MS = 3000;
const UNNOTICED_MS = 500;
const EXPLAINED = ["bad_link", "already_joined"];

const session = new Session(setup);
const { store } = session;
const trials = new Trials(await loadTask(), session, render);
const blocks = new Map([...document.querySelectorAll("[data-block]")].map((b) => [b.dataset.block, b]));
let poll;
let focusedOption;

function render() {
  const { reply, refusal, offline } = session;
  clearTimeout(poll);
  const notice = offline ? text(session.leaving ? "offline_leaving" : "offline") : "";
  if ($("notice").textContent !== notice) $("notice").textContent = notice;
  const working = Boolean(reply && !reply.exit && !refusal && !session.leaving);
  $("tools").hidden = !store.get("token") || !reply || session.leaving;
  $("open-help").hidden = $("finish").hidden = !(working && store.get("started"));
  showProgress(working && store.get("started") ? session.count : null, session.length);

  if (refusal) return explain(refusal);
  if (working && trials.givingFeedback) return;
  const held = working ? session.trials : [];
  // A reply never swaps the trial on the screen for another while it can still be answered.
  const trial = held.find(({ id }) => id === trials.current?.id) ?? held[0];
  if (trial) return store.get("started") ? showTrial(trial) : show("instructions");
  if (session.busy || !reply) {
    if (session.unsent.length) return awaitTrial();
    if (!reply || session.leaving) return showMessage("loading", "connecting");
  }
  if (reply.exit) return leave(reply.exit);
  showMessage("wait_heading", reply.paused ? "wait_paused" : "wait");
  poll = setTimeout(() => session.refresh(), POLL_MS * (1 + Math.random()));
}

/** The next trial is usually a moment away, and a message in between would only flash. */
function awaitTrial() {
  if (!$("trial").hidden) focusedOption = document.activeElement.closest(".option");
  $("trial").hidden = true;
  const saving = () => showMessage("loading", "saving");
  if (session.offline || !session.reply || session.leaving || !$("message").hidden) saving();
  else poll = setTimeout(saving, UNNOTICED_MS);
}

function showTrial(trial) {
  const block = blocks.get(trial.block);
  if (block && store.get("block") !== trial.block) return show(block.id);
  $("help-block").replaceChildren(...(block?.querySelector(".prose").cloneNode(true).childNodes ?? []));
  trials.show(trial);
  focusedOption?.focus({ preventScroll: true });
  focusedOption = null;
}

function explain(refusal) {
  if (refusal === "unknown_token") store.clear(); // erased, or the study was made anew
  if (["unknown_token", "consent_changed"].includes(refusal)) location.reload();
  else showMessage("problem_heading", EXPLAINED.includes(refusal) ? refusal : "problem");
}

function leave(exit) {
  showExit(exit);
  if (setup.preview) {
    store.clear(); // so that reloading starts another preview
    $("tools").hidden = true;
  }
}

function join(details = {}) {
  session.join({ key: session.key, consent_version: setup.consentVersion, details });
}

function enter() {
  const linked = /^#resume=([0-9a-f]{48})$/.exec(location.hash)?.[1];
  if (linked) history.replaceState(null, "", location.pathname + location.search);
  // Answers that are still unsent belong to the person already here.
  const token = (!session.unsent.length && (linked ?? setup.door.token)) || store.get("token");
  if (token) {
    if (token !== store.get("token")) store.remove("leaving"); // that was somebody else's wish
    store.set("token", token);
    // A withdrawal that was confirmed without a connection goes first.
    const leaving = store.get("leaving");
    if (leaving) session.leave(leaving);
    if (leaving !== "erase") session.join({ token });
  } else if (setup.door.problem === "already_joined" && store.get("key")) join();
  else if (setup.door.problem) explain(setup.door.problem);
  else if (setup.door.exit) showExit(setup.door.exit);
  else show("consent");
}

$("agree").onclick = () => {
  if (!$("about")) return join();
  listLanguagesAndCountries();
  show("about");
};
$("decline").onclick = () => showExit(setup.noConsent);
$("about")?.addEventListener("submit", (event) => {
  event.preventDefault();
  join(Object.fromEntries(new FormData(event.target)));
});
$("start").onclick = () => {
  store.set("started", true);
  session.refresh();
};
for (const [name, block] of blocks) {
  block.querySelector("button").onclick = () => {
    store.set("block", name);
    render();
  };
}
$("open-help").onclick = () => $("help").showModal();
$("open-data").onclick = () => {
  $("participant").textContent = session.participant;
  $("resume").value = `${location.href.split("#")[0]}#resume=${store.get("token")}`;
  $("data").showModal();
};
$("resume").onfocus = () => $("resume").select();
for (const action of ["finish", "withdraw", "erase"]) {
  $(action).onclick = async () => {
    const early = action === "finish" && session.length && session.reply.trial;
    const question = text(`${action}_confirm`) + (early ? ` ${text("finish_early")}` : "");
    if (await confirmed(question, action)) session.leave(action);
  };
}

session.addEventListener("change", render);
// Back in this tab, its leases may have ended, or another tab may have moved on.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && session.reply?.trial) session.refresh();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => {
  if (session.offline && (session.unsent.length || session.leaving)) event.preventDefault();
});
enter();
