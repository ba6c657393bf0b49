// One language's text box, with its ratings and the effort spent on it.

const RATINGS = ["adequacy", "fluency"];
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Escape", "Tab"];

export class Cell {
  seconds = 0;
  keystrokes = 0;
  ratings = { adequacy: null, fluency: null };
  // The rating that the next digit sets.
  turn = 0;

  constructor(data, queue) {
    this.data = data;
    this.card = document.getElementById("cell").content.firstElementChild.cloneNode(true);
    const part = (selector) => this.card.querySelector(selector);
    const score = data.score === null ? null : `score ${data.score.toFixed(2)}`;
    const decided = data.decided && `${data.decided.decision} by ${data.decided.reviewer || "someone"}`;
    part(".name").textContent = data.name;
    // A score would sway the ratings of a sample.
    part(".making").textContent = [data.origin, queue !== "sample" && score, decided].filter(Boolean).join(" · ");
    part(".fault").textContent = data.reason ? `${data.reason}: ${data.meaning}` : "";
    part(".fault").title = data.detail ?? "";
    this.box = Object.assign(part("textarea"), { value: data.text, lang: data.language, ariaLabel: data.name });
    this.before = Object.assign(part(".before"), { lang: data.language });
    this.rejecter = part(".reject");
    this.rejected = data.decided?.decision === "rejected";
    this.compare(data.before);

    for (const name of RATINGS) {
      for (let value = 1; value <= 5; value++) {
        const button = Object.assign(document.createElement("button"), { textContent: value, value, tabIndex: -1 });
        button.onclick = () => this.rate(name, this.ratings[name] === value ? null : value);
        part(`[data-name=${name}]`).append(button);
      }
      this.rate(name, data.rated?.queue === queue ? data.rated[name] : null);
    }
    this.rejecter.onclick = () => (this.rejected = !this.rejected);
    this.box.onkeydown = (event) => {
      const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
      if (!MODIFIERS.includes(event.key) && !saves) this.keystrokes++;
    };
    // The value is never written to while someone types: that would break an input method's composition.
    this.box.oninput = () => {
      this.rejected = false;
      this.compare(data.before);
    };
  }

  get rejected() {
    return this.rejecter.ariaPressed === "true";
  }

  set rejected(value) {
    this.rejecter.ariaPressed = String(value);
  }

  get changed() {
    return this.box.value !== this.data.text;
  }

  compare(text, label = "Was") {
    this.before.textContent = text === this.box.value ? "" : text;
    this.before.dataset.label = label;
  }

  edit() {
    this.box.focus();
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

  answer(verdict) {
    const { seconds, keystrokes } = this;
    return { text: this.box.value, verdict, seconds: Math.round(seconds * 10) / 10, keystrokes, ...this.ratings };
  }
}
