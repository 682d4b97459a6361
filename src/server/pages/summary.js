// Draws the banner, the timeline, the questions and the emotions.
import { button, clock, element, language, make, word, write } from "./common.js";

/** @import { Banner, Summary } from "./types" */

const MOODS = ["positive", "neutral", "negative"];
const EMOTIONS = ["happy", "love", "proud", "surprised", "sad", "disappointed", "angry", "scared"];

/** @param {string} state @param {string} count @param {string} text @param {string} detail */
function setBanner(state, count, text, detail) {
  element("banner").dataset.state = state;
  write("banner-count", count);
  write("banner-text", text);
  write("banner-detail", detail);
}

/** @param {Banner} banner @param {boolean} hasLesson */
export function drawBanner({ state, active, alert, others }, hasLesson) {
  write("banner-others", others.map(({ concern, senders }) => `${senders} ${word(`banner_${concern}`)}`).join("\n"));
  if (alert) {
    const evidence = word("banner_evidence", alert.active, alert.window, Math.round(alert.baseline * 100));
    setBanner(state, String(alert.senders), word(`banner_${state}`), evidence);
  } else if (state === "idle") {
    const key = hasLesson ? "banner_ended" : "banner_idle";
    setBanner(state, "", word(key), word(`${key}_detail`));
  } else {
    setBanner(state, "", word(`banner_${state}`), word("banner_active", active));
  }
}

/** @param {Date} since */
export function drawStale(since) {
  write("banner-others", "");
  setBanner("stale", "", word("banner_stale"), word("banner_stale_detail", since.toLocaleTimeString()));
}

/** @param {string} chart The server's own SVG, in which it has escaped all text. */
export function drawTimeline(chart) {
  const holder = element("timeline");
  holder.innerHTML = chart;
  holder.querySelector("svg")?.setAttribute("aria-label", word("timeline"));
  for (const name of holder.querySelectorAll(".strip")) name.textContent = word(name.textContent ?? "");
}

/** @param {Summary} summary */
export function drawCounts({ mood, messages, emotions }) {
  const share = (/** @type {string} */ name) => (messages ? ` ${Math.round((100 * mood[name]) / messages)}%` : "");
  element("mood").replaceChildren(...MOODS.map((name) => make("span", name, word(name) + share(name))));
  const most = Math.max(1, ...Object.values(emotions));
  const rows = EMOTIONS.map((name) => {
    const bar = make("dd", "bar");
    bar.style.width = `${(100 * emotions[name]) / most}%`;
    return make("div", name, make("dt", "", word(name)), bar, make("dd", "number", String(emotions[name])));
  });
  element("emotions").replaceChildren(...rows);
}

let drawnQuestions = "";

/** @param {Summary} summary @param {(sequence: number) => unknown} answer */
export function drawQuestions({ questions, open_questions: count }, answer) {
  write("question-count", count ? String(count) : "");
  // Drawing an unchanged list again would swallow a tap that is under way.
  const content = language + JSON.stringify(questions);
  if (content === drawnQuestions) return;
  drawnQuestions = content;
  const items = questions.map(({ sequence, text, time, senders }) =>
    make(
      "li",
      senders > 1 ? "repeated" : "",
      make("b", "", `×${senders}`),
      make("span", "text", text),
      make("time", "", time === null ? "" : clock(time)),
      button("", word("answered"), () => answer(sequence)),
    ),
  );
  element("questions").replaceChildren(...items);
}
