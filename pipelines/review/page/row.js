// The row on the screen: its cells, which of them has the keys, and the time spent on each.

import { Cell } from "./cell.js";
import { byId } from "./shared/api.js";

// A longer pause is a break, and counts only this much.
const LONGEST_PAUSE_SECONDS = 60;

export class Row {
  current = 0;
  lastTick = performance.now();
  // Whether the reviewer has tried to save it, and been told that someone else has it.
  warned = false;

  constructor(found = [], queue = "need") {
    this.queue = queue;
    this.cells = found.map((data) => new Cell(data, queue));
    byId("cells").replaceChildren(...this.cells.map((cell) => cell.card));
    byId("row").hidden = !found.length;
    if (!found.length) return;
    const [data] = found;
    Object.assign(byId("sources"), data.source_writing);
    for (const name of ["place", "id", "source"]) byId(name).textContent = data[name];
    for (const name of ["previous", "following"]) byId(name).textContent = data[name].join(" ");
    Object.assign(byId("link"), { href: data.link ?? "", hidden: !data.link });
    this.cells.forEach((cell, index) => cell.card.addEventListener("focusin", () => this.choose(index, false)));
    this.choose(0, false);
    this.showHold();
  }

  get cell() {
    return this.cells[this.current];
  }

  // What the server needs to find it again.
  get address() {
    return { id: this.cell.data.id, queue: this.queue, languages: this.cells.map((cell) => cell.data.language) };
  }

  get changed() {
    return this.cells.some((cell) => cell.changed);
  }

  update(found) {
    for (const data of found) this.cells.find((cell) => cell.data.language === data.language)?.show(data);
    this.showHold();
  }

  showHold() {
    const hold = this.cells.map((cell) => cell.data.hold).find(Boolean);
    Object.assign(byId("hold"), { hidden: !hold, textContent: hold ? `On hold: ${hold}.` : "" });
  }

  // Gives it the keys. On a phone, the first cell would push the source off the screen.
  enter() {
    this.choose(0);
    byId("source").scrollIntoView({ block: "nearest" });
  }

  choose(index, focus = true) {
    this.tick();
    this.current = Math.max(0, Math.min(index, this.cells.length - 1));
    this.cells.forEach((cell) => cell.card.classList.toggle("current", cell === this.cell));
    if (focus) this.cell?.card.focus();
  }

  // Time in a text box is that cell's. Reading time is shared among the row's cells.
  tick() {
    const now = performance.now();
    const seconds = Math.min((now - this.lastTick) / 1000, LONGEST_PAUSE_SECONDS);
    this.lastTick = now;
    const editing = this.cells.filter((cell) => cell.box === document.activeElement);
    const owners = editing.length ? editing : this.cells;
    for (const cell of owners) cell.seconds += seconds / owners.length;
  }
}
