// The teacher's page: wires the event stream and the buttons to the parts that draw.
import { clock, element, field, follow, notify, spaced, translate, word, write } from "./common.js";
import { act, ask, localDate, openInvitation, openLessons, openMessage, openSettings } from "./dialogs.js";
import { Feed } from "./feed.js";
import { drawBanner, drawCounts, drawQuestions, drawStale, drawTimeline } from "./summary.js";

/** @import { Room, Summary } from "./types" */

/** The server sends a summary every second. */
const SILENCE = 4000;

/** @type {Room} */
let room;
/** @type {Summary | undefined} */
let summary;
let timeline = "";
let lastHeard = new Date();
let stale = false;
let lastDated = "";

const lessonPath = () => `/api/lessons/${room.lesson?.id}`;
const isRunning = () => room.lesson?.state === "running";
const feed = new Feed({
  open: (message) => openMessage(room, message),
  approve: (message) => act("PATCH", `${lessonPath()}/messages/${message.sequence}`, { held: false }),
  older: (sequence) => act("GET", `${lessonPath()}/feed/${sequence}`),
  isMuted: (author) => room.muted.includes(author),
});

function drawRoom() {
  write("title", room.lesson ? room.lesson.title || word("untitled") : "classpulse");
  write("code", spaced(room.code));
  write("pause", word(room.paused ? "resume" : "pause"));
  write("lock", word(room.locked ? "unlock" : "lock"));
  element("pause").setAttribute("aria-pressed", String(room.paused));
  element("lock").setAttribute("aria-pressed", String(room.locked));
  element("start").hidden = isRunning();
  element("end").hidden = !isRunning();
  for (const id of ["section", "pause", "lock"]) field(id).disabled = !isRunning();
  feed.redraw();
}

function drawSummary() {
  document.body.classList.toggle("stale", stale);
  if (stale) return drawStale(lastHeard);
  if (!summary) return;
  const people = summary.joined ? word("joined", summary.joined) : word("sender_count", summary.senders);
  const facts = [!isRunning() && room.lesson?.date, clock(summary.elapsed), people, word("message_count", summary.messages)];
  write("facts", room.lesson ? facts.filter(Boolean).join(" · ") : "");
  notify("fault", summary.fault);
  drawBanner(summary.banner, Boolean(room.lesson));
  drawCounts(summary);
  drawQuestions(summary, (sequence) => act("POST", `${lessonPath()}/messages/${sequence}/answer`));
}

/** The box has no clock, so a lesson that a bridge opened gets its date from this browser. */
function supplyDate() {
  if (!summary || !room.lesson || !isRunning() || room.lesson.date || lastDated === room.lesson.id) return;
  lastDated = room.lesson.id;
  act("PATCH", lessonPath(), { date: localDate(new Date(Date.now() - summary.elapsed * 1000)) });
}

/** @type {Record<string, () => unknown>} */
const actions = {
  invite: openInvitation,
  settings: () => openSettings(room),
  lessons: () => openLessons(isRunning()),
  pause: () => act("PATCH", "/api/room", { paused: !room.paused }),
  lock: () => act("PATCH", "/api/room", { locked: !room.locked }),
  async start() {
    const title = await ask({ heading: word("start_lesson"), detail: "start_detail", confirm: "start_lesson", text: true });
    if (title !== null) act("POST", "/api/lessons", { title, date: localDate(new Date()) });
  },
  async section() {
    const title = await ask({ heading: word("mark_section"), detail: "section_detail", confirm: "save", text: true });
    if (title !== null) act("POST", `${lessonPath()}/sections`, { title });
  },
  async end() {
    const path = lessonPath();
    const reply = await ask({ heading: word("end_lesson"), detail: "end_detail", confirm: "end_lesson" });
    if (reply !== null) act("POST", `${path}/end`);
  },
};
for (const [id, action] of Object.entries(actions)) {
  element(id).addEventListener("click", () => room && action());
}

/** @type {Record<string, (data: any) => void>} */
const handlers = {
  room(latest) {
    room = latest;
    drawRoom();
  },
  summary(latest) {
    [summary, lastHeard, stale] = [latest, new Date(), false];
    drawSummary();
    supplyDate();
  },
  timeline: (latest) => drawTimeline((timeline = latest)),
  feed: (messages) => feed.reset(messages),
  messages: (messages) => feed.add(messages),
};

translate(() => {
  if (room) drawRoom();
  drawSummary();
  drawTimeline(timeline);
});
follow("/api/events", SILENCE, handlers, (refusal) => {
  if (refusal === "unauthorized") location.reload();
  stale = true;
  drawSummary();
});
