// The live feed, newest first.
import { button, clock, element, make, word } from "./common.js";

/**
 * @import { Message } from "./types"
 * @typedef {object} Actions
 * @property {(message: Message) => unknown} open
 * @property {(message: Message) => unknown} approve
 * @property {(sequence: number) => Promise<Message[] | undefined>} older
 * @property {(author: string) => boolean} isMuted
 */

const PAGE = 100;
const MOST_HELD = 300;
/** Only these are styled; a custom model's names must not become class names. */
const STYLED = /^(positive|negative|confused|question|understood|too_fast|too_slow|tech_trouble)$/;

const style = (/** @type {string} */ name) => (STYLED.test(name) ? name : "neutral");
const awaitsApproval = (/** @type {Message} */ message) => message.held && !message.hidden;

export class Feed {
  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
    this.list = element("feed");
    /** Newest first, as on the page. @type {{message: Message, node: HTMLElement}[]} */
    this.rows = [];
    this.length = PAGE;
    this.onlyHeld = false;
    element("held-filter").addEventListener("click", () => {
      this.onlyHeld = !this.onlyHeld;
      this.drawControls();
    });
    element("older").addEventListener("click", async () => {
      const last = this.rows[this.length - 1]?.message.sequence;
      const older = last && (await actions.older(last));
      this.length += PAGE;
      this.add(older || []);
    });
  }

  /** @param {Message[]} messages */
  reset(messages) {
    [this.rows, this.length] = [[], PAGE];
    this.list.replaceChildren();
    this.add(messages);
  }

  /** Takes new messages, and new states of old ones. @param {Message[]} messages */
  add(messages) {
    for (const message of messages) {
      const row = { message, node: this.draw(message) };
      const found = this.rows.findIndex((other) => other.message.sequence <= message.sequence);
      const index = found < 0 ? this.rows.length : found;
      this.list.insertBefore(row.node, this.rows[index]?.node ?? null);
      const replaces = this.rows[index]?.message.sequence === message.sequence;
      this.rows.splice(index, replaces ? 1 : 0, row)[0]?.node.remove();
    }
    this.rows = this.rows.filter(({ message, node }, index) => {
      const stays = index < this.length || (awaitsApproval(message) && index < this.length + MOST_HELD);
      if (!stays) node.remove();
      return stays;
    });
    this.drawControls();
  }

  redraw() {
    this.add(this.rows.map((row) => row.message));
  }

  drawControls() {
    const held = this.rows.filter((row) => awaitsApproval(row.message)).length;
    this.onlyHeld = this.onlyHeld && held > 0;
    const filter = element("held-filter");
    filter.hidden = held === 0;
    filter.textContent = word("held_count", held);
    filter.setAttribute("aria-pressed", String(this.onlyHeld));
    this.list.classList.toggle("only-held", this.onlyHeld);
    element("older").hidden = this.onlyHeld || this.rows.length < this.length;
  }

  /** @param {Message} message */
  draw(message) {
    const { time, author, pieces, label, signals, tap, corrected, hidden } = message;
    const muted = author !== null && this.actions.isMuted(author);
    const states = Object.entries({ tap, corrected, hidden, muted }).filter(([, holds]) => holds);
    const plain = [time === null ? "" : clock(time), author?.slice(0, 4) ?? "", word(label)];
    const details = [
      ...plain.filter(Boolean).map((text) => make("span", "", text)),
      ...signals.map((name) => make("b", style(name), word(name))),
      ...states.map(([name]) => make("i", "", word(`is_${name}`))),
    ];
    const text = pieces.map((piece, index) => (index % 2 ? make("mark", "", piece) : piece));
    const opener = button(`message ${style(label)}`, "", () => this.actions.open(message));
    opener.append(make("span", "text", ...text), make("small", "", ...details));
    const item = make("li", hidden ? "is-hidden" : awaitsApproval(message) ? "is-held" : "", opener);
    if (awaitsApproval(message)) item.append(button("approve", word("approve"), () => this.actions.approve(message)));
    return item;
  }
}
