// One language's text box, with its ratings and the effort spent on it.

import { byId, element } from "./shared/api.js";

const RATINGS = ["adequacy", "fluency"];
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Escape", "Tab"];

export function labelled(className, label, text, writing = { dir: "auto" }) {
  const parts = [element("span", { className: "label" }, `${label}:`), element("span", { className: "text", ...writing }, text)];
  return element("p", { className }, ...parts);
}

export class Cell {
  seconds = 0;
  keystrokes = 0;
  ratings = { adequacy: null, fluency: null };
  // The rating that the next digit sets.
  turn = 0;

  constructor(data, queue) {
    this.queue = queue;
    this.card = byId("cell").content.firstElementChild.cloneNode(true);
    this.box = Object.assign(this.part("textarea"), { ariaLabel: data.name, ...data.writing });
    this.show(data);
    this.firstText = data.text;
    for (const name of RATINGS) {
      for (let value = 1; value <= 5; value++) {
        const onclick = () => this.rate(name, this.ratings[name] === value ? null : value);
        this.part(`[data-name=${name}]`).append(element("button", { value, tabIndex: -1, onclick }, value));
      }
      this.rate(name, data.rated[name] ?? null);
    }
    this.part(".reject").onclick = () => (this.rejected = !this.rejected);
    this.box.onkeydown = (event) => {
      const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
      if (!MODIFIERS.includes(event.key) && !saves) this.keystrokes++;
    };
    // The value is never written to while someone types: that would break an input method's composition.
    this.box.oninput = () => {
      this.rejected = false;
      this.compare();
    };
  }

  part(selector) {
    return this.card.querySelector(selector);
  }

  // Shows the cell as it now stands. What this person has done to it stays, with the new text beneath.
  show(data) {
    const typed = this.data && this.changed, toggled = this.data && this.toggled;
    const overtaken = (typed || toggled) && data.version !== this.data.version;
    this.data = data;
    if (!typed) this.box.value = data.text;
    if (!typed && !toggled) this.rejected = this.wasRejected;
    if (overtaken || !this.other) this.other = { label: "Was", text: data.before };
    if (overtaken && typed) this.other = { label: data.decided?.reviewer || "Now", text: data.text };

    // A score would sway the ratings of a sample.
    const score = data.score !== null && this.queue !== "sample" && `score ${data.score.toFixed(2)}`;
    const decided = data.decided && `${data.decided.decision} by ${data.decided.reviewer || "someone"}`;
    this.part(".name").textContent = data.name;
    this.part(".making").textContent = [data.origin, score, decided].filter(Boolean).join(" · ");
    const fault = [data.reason, data.meaning].filter(Boolean).join(": ");
    Object.assign(this.part(".fault"), { textContent: fault, title: data.detail ?? "" });
    const comments = data.comments.map(({ reviewer, comment }) => labelled("comment", reviewer || "Comment", comment));
    this.part(".comments").replaceChildren(...comments);
    this.compare();
  }

  get rejected() {
    return this.part(".reject").ariaPressed === "true";
  }

  set rejected(value) {
    this.part(".reject").ariaPressed = String(value);
  }

  get wasRejected() {
    return this.data.decided?.decision === "rejected";
  }

  get toggled() {
    return this.rejected !== this.wasRejected;
  }

  get changed() {
    return this.box.value !== this.data.text;
  }

  compare() {
    const { label, text } = this.other;
    this.part(".before").hidden = !text || text === this.box.value;
    this.part(".before .label").textContent = `${label}:`;
    Object.assign(this.part(".before .text"), { textContent: text, ...this.data.writing });
  }

  rate(name, value) {
    this.ratings[name] = value;
    for (const button of this.card.querySelectorAll(`[data-name=${name}] button`)) {
      button.ariaPressed = String(Number(button.value) === value);
    }
  }

  // Returns whether that was the last rating.
  rateInTurn(value) {
    this.rate(RATINGS[this.turn], value);
    this.turn = (this.turn + 1) % RATINGS.length;
    return this.turn === 0;
  }

  // What saving would decide, if anything. An earlier decision that was not touched stays its maker's.
  get decision() {
    if (this.rejected) return this.toggled ? { verdict: "reject" } : null;
    if (this.changed) return { verdict: "accept", text: this.box.value };
    // Rating a sample accepts nothing: only what is corrected, rejected or restored there changes the corpus.
    return this.toggled || (!this.data.decided && this.queue !== "sample") ? { verdict: "accept" } : null;
  }

  // What this person did. A skip decides nothing.
  action(skipped) {
    const rated = RATINGS.some((name) => this.ratings[name] !== (this.data.rated[name] ?? null));
    return {
      version: this.data.version,
      shown: this.firstText,
      seconds: Math.round(this.seconds * 10) / 10,
      keystrokes: this.keystrokes,
      read: !skipped && this.queue === "sample" && !this.data.decided,
      ...(rated && this.ratings),
      ...(!skipped && this.decision),
    };
  }
}
