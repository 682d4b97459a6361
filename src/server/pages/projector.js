// Scrolls messages across the screen, in lanes, so that none covers another.
import { element, follow, make, request, showPicture, spaced, translate, word, write } from "./common.js";

/** @typedef {{sequence: number, text: string}} Bullet */

const CROSSING_TIME = 11_000;
const LANE_HEIGHT = 1.55;
const LONGEST = 80;
/** In a flood the screen shows the newest, and the teacher's page has them all. */
const MOST_WAITING = 40;
const SILENCE = 40_000;

const stage = element("stage");
/** @type {Bullet[]} */
let waiting = [];
/** When each lane's last message will have come fully into view. @type {number[]} */
const freeAt = [];

function launch() {
  const size = parseFloat(getComputedStyle(stage).fontSize);
  const lanes = Math.max(1, Math.floor(stage.clientHeight / (size * LANE_HEIGHT)));
  const pixelsPerMillisecond = Math.max(stage.clientWidth, 600) / CROSSING_TIME;
  for (let lane = 0; lane < lanes; lane++) {
    const bullet = (freeAt[lane] ?? 0) <= performance.now() && waiting.shift();
    if (!bullet) continue;
    const characters = [...bullet.text.replace(/\s+/g, " ")];
    const text = characters.slice(0, LONGEST).join("") + (characters.length > LONGEST ? "…" : "");
    const node = make("p", `tint-${bullet.sequence % 6}`, text);
    node.id = `bullet-${bullet.sequence}`;
    node.style.top = `${lane * LANE_HEIGHT}em`;
    stage.append(node);
    const distance = stage.clientWidth + node.offsetWidth;
    const path = [{ transform: "translateX(0)" }, { transform: `translateX(${-distance}px)` }];
    node.animate(path, distance / pixelsPerMillisecond).onfinish = () => node.remove();
    freeAt[lane] = performance.now() + (node.offsetWidth + 3 * size) / pixelsPerMillisecond;
  }
}

function clear() {
  waiting = [];
  stage.replaceChildren();
}

const handlers = {
  /** @param {Bullet[]} bullets */
  show(bullets) {
    waiting = [...waiting, ...bullets].slice(-MOST_WAITING);
    launch();
  },
  /** @param {number[]} sequences */
  withdraw(sequences) {
    waiting = waiting.filter((bullet) => !sequences.includes(bullet.sequence));
    for (const sequence of sequences) document.getElementById(`bullet-${sequence}`)?.remove();
  },
  /** @param {{running: boolean, paused: boolean, locked: boolean, title: string | null, code: string}} status */
  async status({ running, paused, locked, title, code }) {
    if (paused || !running) clear();
    write("title", title || word("join_heading"));
    write("code", spaced(code));
    write("status", !running ? word("no_lesson") : paused ? word("paused") : locked ? word("locked") : "");
    const { data } = await request("GET", `/api/invitation${location.search}`);
    if (!data) return;
    write("address", data.address.replace("http://", ""));
    showPicture("qr", data.qr);
  },
};

translate(() => {});
setInterval(launch, 200);
follow(`/api/projector${location.search}`, SILENCE, handlers, () => {
  // A message that is hidden meanwhile could not be withdrawn.
  clear();
  write("status", word("offline"));
});
