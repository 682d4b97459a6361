// The teacher's dialogs, and the requests that they make.
import { button, element, explain, field, language, make, notify, request, showPicture, spaced, twoDigits, word, write } from "./common.js";

/** @import { Lesson, Message, Room } from "./types" */

const TOAST_TIME = 6000;
let toastTimer = 0;

/** Makes a request, and says so if it fails. @param {string} method @param {string} path @param {unknown} [body] */
export async function act(method, path, body) {
  const reply = await request(method, path, body);
  if (reply.error) {
    notify("toast", explain(reply));
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => notify("toast", null), TOAST_TIME);
  }
  return reply.data;
}

/** @param {Date} date */
export function localDate(date) {
  const [month, day, hour, minute] = [date.getMonth() + 1, date.getDate(), date.getHours(), date.getMinutes()].map(twoDigits);
  return `${date.getFullYear()}-${month}-${day} ${hour}:${minute}`;
}

const dialog = (/** @type {string} */ name) => /** @type {HTMLDialogElement} */ (element(`${name}-dialog`));

/** @param {string} name @returns {Promise<string>} The value of the button that closed it. */
function show(name) {
  const node = dialog(name);
  node.returnValue = "";
  node.showModal();
  return new Promise((resolve) => node.addEventListener("close", () => resolve(node.returnValue), { once: true }));
}

for (const closer of document.querySelectorAll("[data-close]")) {
  closer.addEventListener("click", () => closer.closest("dialog")?.close());
}

/**
 * @param {{heading: string, detail: string, confirm: string, text?: boolean}} question
 * @returns {Promise<string | null>} What was typed, or null if it was cancelled.
 */
export async function ask({ heading, detail, confirm, text = false }) {
  write("ask-heading", heading);
  write("ask-detail", word(detail));
  write("ask-confirm", word(confirm));
  element("ask-confirm").className = text ? "primary" : "danger";
  Object.assign(field("ask-text"), { hidden: !text, value: "" });
  return (await show("ask")) ? field("ask-text").value : null;
}

export async function openInvitation() {
  const invitation = await act("GET", "/api/invitation");
  if (!invitation) return;
  showPicture("invite-qr", invitation.qr);
  write("invite-address", invitation.address);
  write("invite-code", spaced(invitation.code));
  show("invite");
}

/**
 * Fills a group of boxes, and returns a function that reads the ticked ones.
 * @param {string} id @param {string} type @param {string[]} names @param {string[]} ticked
 */
function choices(id, type, names, ticked) {
  const boxes = names.map((value) => Object.assign(make("input", ""), { type, name: id, value, checked: ticked.includes(value) }));
  element(id).replaceChildren(...boxes.map((box) => make("label", "", box, word(box.value))));
  return () => boxes.filter((box) => box.checked).map((box) => box.value);
}

/** @param {Room} room @param {Message} message */
export async function openMessage(room, message) {
  const muted = room.muted.includes(message.author ?? "");
  write("message-text", message.pieces.join(""));
  write("message-hide", word(message.hidden ? "unhide" : "hide"));
  write("message-mute", word(muted ? "unmute" : "mute"));
  element("message-mute").hidden = !message.author || room.lesson?.state !== "running";
  const labels = choices("message-labels", "radio", room.labels, [message.label]);
  const signals = choices("message-signals", "checkbox", room.signals, message.signals);
  const path = `/api/lessons/${room.lesson?.id}/messages/${message.sequence}`;
  const choice = await show("message");
  if (choice === "correct") act("PATCH", path, { label: labels()[0], signals: signals() });
  if (choice === "hide") act("PATCH", path, { hidden: !message.hidden });
  if (choice === "mute") act(muted ? "DELETE" : "PUT", `/api/room/muted/${message.author}`);
}

/** @param {Room} room */
export async function openSettings(room) {
  const links = await act("POST", "/api/links");
  if (!links) return;
  field("projector-link").value = links.projector;
  element("projector-open").setAttribute("href", `/projector${new URL(links.projector).search}`);
  showPicture("teacher-qr", links.teacher_qr);
  write("teacher-link", links.teacher);
  write("model", room.model);
  // This page may be mirrored on the wall, so the sign-in code shows only when asked for.
  dialog("settings").querySelector("details")?.removeAttribute("open");
  field("hold").checked = room.hold;
  field("blocked").value = room.blocked_words.join("\n");
  field("seats").value = String(room.seats);
  if (!(await show("settings"))) return;
  const words = field("blocked").value.split(/[\n,，、;；]/);
  act("PATCH", "/api/room", { hold: field("hold").checked, blocked_words: words, seats: Number(field("seats").value) });
}

element("sign-out").addEventListener("click", async () => {
  if (await act("DELETE", "/api/session")) location.reload();
});

/** @param {boolean} isRunning */
export async function openLessons(isRunning) {
  /** @type {Lesson[] | undefined} */
  const lessons = await act("GET", "/api/lessons");
  if (!lessons) return;
  element("lesson-list").replaceChildren(...lessons.reverse().map((lesson) => lessonRow(lesson, isRunning)));
  show("lessons");
}

/** @param {Lesson} lesson @param {boolean} isRunning */
function lessonRow(lesson, isRunning) {
  const [path, title] = [`/api/lessons/${lesson.id}`, lesson.title || word("untitled")];
  const facts = [lesson.date, word("message_count", lesson.messages ?? 0)].filter(Boolean).join(" · ");
  const report = make("a", "button", word("report"));
  Object.assign(report, { href: `${path}/report?language=${language}`, target: "_blank" });
  const review = button("", word("review"), () => {
    dialog("lessons").close();
    act("POST", `${path}/show`);
  });
  review.disabled = isRunning;
  const remove = button("danger", word("delete"), async () => {
    dialog("lessons").close();
    const reply = await ask({ heading: word("delete_heading", title), detail: "delete_detail", confirm: "delete" });
    if (reply !== null && (await act("DELETE", path))) openLessons(isRunning && lesson.state !== "running");
  });
  return make("li", "", make("div", "", make("b", "text", title), make("p", "small", facts)), report, review, remove);
}
