// The conversation with the server. Requests go one at a time and are retried until answered.
// An answer is written to this browser's storage first, and removed only once it is acknowledged.
// So is the wish to stop, withdraw or be erased.

const AHEAD = 4;
const TIMEOUT_MS = 20_000;
const LONGEST_PAUSE_MS = 4_000;

/** Storage for one person in one study. Where the browser refuses storage, memory has to do. */
class Store {
  #memory = new Map();

  constructor(scope, area) {
    Object.assign(this, { scope, area });
  }

  #disk(use) {
    try {
      return use(window[this.area]);
    } catch {
      return null;
    }
  }

  get(key) {
    return this.#memory.get(key) ?? this.#disk((disk) => JSON.parse(disk[this.scope + key]));
  }

  set(key, value) {
    this.#memory.set(key, value);
    this.#disk((disk) => disk.setItem(this.scope + key, JSON.stringify(value)));
  }

  remove(key) {
    this.#memory.delete(key);
    this.#disk((disk) => disk.removeItem(this.scope + key));
  }

  keys() {
    const stored = (this.#disk(Object.keys) ?? []).filter((key) => key.startsWith(this.scope));
    return [...new Set([...this.#memory.keys(), ...stored.map((k) => k.slice(this.scope.length))])];
  }

  clear() {
    for (const key of this.keys()) this.remove(key);
  }
}

/** Fires "change" whenever `reply`, `refusal`, `offline` or the unsent answers may differ. */
export class Session extends EventTarget {
  reply = null;
  refusal = null;
  offline = false;
  #requests = [];
  #answered = new Set();
  #running = false;
  #retryNow = () => {};

  constructor({ scope, preview, joinUrl }) {
    super();
    this.store = new Store(scope, preview ? "sessionStorage" : "localStorage");
    this.joinUrl = joinUrl;
    addEventListener("online", () => this.#retryNow());
  }

  /** One key each, so that two tabs never overwrite one another's. */
  get unsent() {
    const keys = this.store.keys().filter((key) => key.startsWith("answer:"));
    const answers = keys.map((key) => this.store.get(key)).filter(Boolean);
    return answers.sort((a, b) => a.trial - b.trial);
  }

  get busy() {
    return this.#requests.length > 0 || this.unsent.length > 0;
  }

  /** Finishing, withdrawing or erasing is under way. */
  get leaving() {
    return this.#requests.some((request) => request.last);
  }

  /** None once the unsent answers fill the batch, whatever the server has dealt meanwhile. */
  get trials() {
    const held = this.reply?.trial ? [this.reply.trial, ...(this.reply.ahead ?? [])] : [];
    if (this.length && this.count >= this.length) return [];
    return held.filter(({ id }) => !this.#answered.has(id) && !this.store.get(`answer:${id}`));
  }

  /** The number of answers in this person's batch, if they work in batches. */
  get length() {
    return this.reply?.session_length;
  }

  get count() {
    const unsent = this.unsent.filter((answer) => answer.counts).length;
    return Math.min((this.reply?.answered ?? 0) + unsent, this.length ?? Infinity);
  }

  // Nothing is leased ahead while the person may still be reading the instructions.
  get #ahead() {
    return this.store.get("started") ? AHEAD : 0;
  }

  join(fields) {
    const entry = Object.fromEntries(
      [...new URLSearchParams(location.search)].filter(([, value]) => value.length <= 200),
    );
    this.#ask({ url: this.joinUrl, body: { consent: true, entry, ahead: this.#ahead, ...fields } });
  }

  /** Joining with the same key twice, after a lost reply or in two tabs, makes one participant. */
  get key() {
    if (!this.store.get("key")) {
      this.store.set("key", crypto.getRandomValues(new Uint32Array(8)).join("-"));
    }
    return this.store.get("key");
  }

  answer(trial, fields) {
    this.#answered.add(trial.id);
    this.store.set(`answer:${trial.id}`, { trial: trial.id, counts: !trial.phase, ...fields });
    this.#ask();
  }

  refresh() {
    this.#ask(this.busy ? null : { url: `/api/v1/trial/?ahead=${this.#ahead}` });
  }

  leave(how) {
    this.store.set("leaving", how);
    this.#ask({ url: `/api/v1/${how}/`, body: {}, last: how });
  }

  #ask(request) {
    if (request) this.#requests.push(request);
    this.#run();
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  async #run() {
    if (this.#running) return;
    this.#running = true;
    while (this.busy) {
      const [answer] = this.unsent;
      await (answer ? this.#sendAnswer(answer) : this.#sendRequest(this.#requests[0]));
      this.#changed();
    }
    this.#running = false;
  }

  async #sendAnswer({ counts, ...answer }) {
    const body = { ...answer, ahead: this.#ahead };
    const { ok, data } = await this.#fetch({ url: "/api/v1/answers/", body });
    this.#answered.add(answer.trial);
    this.store.remove(`answer:${answer.trial}`);
    if (ok) this.reply = data;
    // Another tab answered first, say. Sending it again cannot help, so ask how things stand.
    else this.refresh();
  }

  async #sendRequest(request) {
    const { ok, data } = await this.#fetch(request);
    this.#requests.shift();
    if (request.last) this.store.remove("leaving");
    if (data.token) {
      this.store.set("token", data.token);
      this.participant = data.participant;
    }
    if (request.last === "erase" && (ok || data.code === "unknown_token")) {
      this.store.clear();
      this.reply = ok ? data : { exit: { reason: "erased", pay: "none", next: "close" } };
    } else if (ok) this.reply = data;
    else this.refusal = data.code;
  }

  async #fetch({ url, body }) {
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        const response = await fetch(url, {
          method: body ? "POST" : "GET",
          body: body && JSON.stringify(body),
          credentials: "omit",
          headers: {
            Authorization: `Bearer ${this.store.get("token")}`,
            "Content-Type": "application/json",
          },
          signal: AbortSignal.timeout?.(TIMEOUT_MS),
        });
        // Only our own server's word counts, not that of a proxy or a hotel's sign-in page.
        const data = await response.json();
        const refused = data.code && response.status < 500 && response.status !== 429;
        if (response.ok ? "trial" in data : refused) {
          this.offline = false;
          return { ok: response.ok, data };
        }
      } catch {
        // No usable reply: try again.
      }
      this.offline = true;
      this.#changed();
      await new Promise((resolve) => {
        this.#retryNow = resolve;
        setTimeout(resolve, pause * (0.5 + Math.random()));
      });
    }
  }
}
