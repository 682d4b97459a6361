// The student's page. Each message gets its id here, so sending it again can never store it twice.
import { element, explain, field, follow, language, make, memory, notify, request, sleep, translate, word, write } from "./common.js";

/**
 * @typedef {{id: string, text: string, tap?: string, state: "sending" | "sent" | "refused", error?: string}} Note
 * @typedef {{code: string, ticket: string, author: string, notes: Note[]}} Seat
 */

const RETRY_AFTER = 2000;
const SILENCE = 40_000;
const NOTES_KEPT = 50;
/** Refusals that pass by themselves. */
const PASSING = ["offline", "too_many", "storage", "timed_out"];

/** @type {Seat | null} */
let seat = memory.read("seat");
let status = { running: true, paused: false, title: "" };
let connected = true;
/** @type {{error?: string, message?: string} | null} */
let entryProblem = null;
let stopFollowing = () => {};
let delivering = false;
let joinAttempt = 0;

function draw() {
  element("join").hidden = Boolean(seat);
  element("class").hidden = !seat;
  write("title", (seat && status.title) || "classpulse");
  if (!seat) return notify("notice", entryProblem && explain(entryProblem));
  notify("notice", !connected ? word("reconnecting") : status.paused ? word("paused") : null);
  field("controls").disabled = status.paused;
  write("author", seat.author.slice(0, 4));
  const items = seat.notes.map((note) => {
    const state = note.state === "refused" ? word("not_sent", explain(note)) : word(note.state);
    return make("li", note.state, make("p", "text", note.text), make("small", "", state));
  });
  element("sent").replaceChildren(...items.reverse());
}

function save() {
  memory.write("seat", seat);
  draw();
}

/** @param {string} code */
async function join(code) {
  const attempt = ++joinAttempt;
  while (attempt === joinAttempt) {
    const reply = await request("POST", "/api/join", { code });
    if (reply.data) return sit({ code, ...reply.data, notes: [] });
    entryProblem = reply;
    draw();
    if (reply.error !== "no_lesson" && reply.error !== "offline") return;
    await sleep(RETRY_AFTER * (1 + Math.random()));
  }
}

/** @param {Seat} taken */
function sit(taken) {
  seat = taken;
  status = { running: true, paused: false, title: "" };
  connected = true;
  stopFollowing();
  const handlers = {
    /** @param {typeof status} latest */
    status(latest) {
      [status, connected] = [latest, true];
      if (status.running) draw();
      else leave();
    },
  };
  stopFollowing = follow(`/api/seat?ticket=${taken.ticket}`, SILENCE, handlers, (refusal) => {
    connected = false;
    if (refusal === "no_seat") leave();
    else draw();
  });
  save();
  deliver();
}

function leave() {
  stopFollowing();
  [seat, entryProblem] = [null, { error: "no_seat" }];
  field("code").value = "";
  save();
}

/** Sends what is waiting, in order, until each is stored or refused for good. */
async function deliver() {
  if (delivering) return;
  delivering = true;
  for (let note; seat && (note = seat.notes.find(({ state }) => state === "sending")); ) {
    const { id, text, tap } = note;
    const { error } = await request("POST", "/api/say", { ticket: seat.ticket, id, text, tap, language });
    if (error === "no_seat") leave();
    else if (error && PASSING.includes(error)) await sleep(RETRY_AFTER);
    else Object.assign(note, { state: error ? "refused" : "sent", error });
    save();
  }
  delivering = false;
}

/** @param {string} text @param {string} [tap] */
function send(text, tap) {
  if (!seat || !text) return;
  const id = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  const excess = seat.notes.length - NOTES_KEPT;
  seat.notes = seat.notes.filter((note, index) => index >= excess || note.state === "sending");
  seat.notes.push({ id, text, tap, state: "sending" });
  save();
  deliver();
}

element("join").addEventListener("submit", (event) => {
  event.preventDefault();
  join(field("code").value.normalize("NFKC").replace(/\D/g, ""));
});
element("compose").addEventListener("submit", (event) => {
  event.preventDefault();
  send(field("text").value.trim());
  field("text").value = "";
});
for (const tap of document.querySelectorAll("[data-tap]")) {
  tap.addEventListener("click", () => send(tap.textContent ?? "", tap.getAttribute("data-tap") ?? ""));
}

translate(draw);
const scanned = new URLSearchParams(location.search).get("code");
if (seat && (!scanned || scanned === seat.code)) {
  sit(seat);
} else {
  seat = null;
  field("code").value = scanned ?? "";
  draw();
  if (scanned) join(scanned);
}
