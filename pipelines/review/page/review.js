import { Cell } from "./cell.js";

// A longer pause is a break, and counts only this much.
const LONGEST_PAUSE_SECONDS = 60;

const $ = (id) => document.getElementById(id);
const tab = (sessionStorage.tab ??= crypto.randomUUID());
const visited = [];
let cells = [], current = 0, seen = 0, shownQueue, busy = false, lastTick = performance.now();

async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body), keepalive: path === "leave" };
  const reply = await fetch(`api/${path}`, post).catch(() => {
    throw new Error("the server does not answer. Your text is still here: start it again on the same port");
  });
  const content = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(content.error), { status: reply.status });
  return content;
}

function say(text, fault = false) {
  Object.assign($("status"), { textContent: text, className: fault ? "fault" : "quiet" });
}

// One request at a time, so that a second key press cannot decide a row that nobody has seen.
async function act(action) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await action();
  } catch (error) {
    say(`Not done: ${error.message}.`, true);
  } finally {
    document.body.ariaBusy = busy = false;
  }
}

async function load(again) {
  const languages = $("language").value ? [$("language").value] : [];
  const visit = { tab, queue: $("queue").value, languages, ...again };
  const row = await call("row", visit);
  [seen, shownQueue] = [row.seen, visit.queue];
  cells = row.cells.map((data) => new Cell(data, shownQueue));
  $("cells").replaceChildren(...cells.map((cell) => cell.card));
  $("finished").hidden = cells.length > 0;
  $("row").hidden = $("accept").disabled = $("skip").disabled = !cells.length;
  $("withdraw").hidden = !row.cells.some((data) => data.decided);
  $("back").disabled = !visited.length;
  $("find").value = "";
  if (cells.length) show(row.cells[0]);
  label();
  lastTick = performance.now();
}

function show(data) {
  $("english").lang = data.source_language;
  for (const name of ["place", "id", "source"]) $(name).textContent = data[name];
  for (const name of ["previous", "following"]) $(name).textContent = data[name].join(" ");
  Object.assign($("link"), { href: data.link ?? "", hidden: !data.link });
  cells.forEach((cell, index) => cell.card.addEventListener("focusin", () => choose(index, false)));
  choose(0);
}

function choose(index, focus = true) {
  tick();
  current = Math.max(0, Math.min(index, cells.length - 1));
  cells.forEach((cell, place) => cell.card.classList.toggle("current", place === current));
  if (focus) cells[current].card.focus();
}

function label() {
  const decides = cells.some((cell) => cell.changed || cell.rejected);
  $("accept").firstChild.textContent = decides ? "Save" : shownQueue === "sample" ? "Save the ratings" : "Accept";
}

// Time in a text box is that cell's. Reading time is shared among the row's cells.
function tick() {
  const seconds = Math.min((performance.now() - lastTick) / 1000, LONGEST_PAUSE_SECONDS);
  lastTick = performance.now();
  const editing = cells.filter((cell) => cell.box === document.activeElement);
  const owners = editing.length ? editing : cells;
  for (const cell of owners) cell.seconds += seconds / owners.length;
}

async function save(verdictOf) {
  if (!cells.length) return;
  tick();
  const again = { id: cells[0].data.id, queue: shownQueue, languages: cells.map((cell) => cell.data.language) };
  const answers = Object.fromEntries(cells.map((cell) => [cell.data.language, cell.answer(verdictOf(cell))]));
  try {
    const { decisions } = await call("save", { tab, ...again, reviewer: $("reviewer").value, seen, answers });
    const done = Object.entries(decisions).map(([code, what]) => `${code} ${what.replace("undecided", "rated")}`);
    say(done.length ? `Last row: ${done.join(", ")}.` : "Last row: skipped.");
  } catch (error) {
    if (error.status !== 409) throw error;
    const theirs = await call("row", { tab, ...again });
    seen = theirs.seen;
    theirs.cells.forEach(({ text, decided }, index) => cells[index].compare(text, decided?.reviewer || "Now"));
    const verdicts = theirs.cells.filter((data) => data.decided).map((data) => `${data.name} ${data.decided.decision}`);
    return say(`Not saved: ${[error.message, ...verdicts].join("; ")}. Save again to overrule them, or skip.`, true);
  }
  visited.push(again);
  await load();
  summarise();
}

function mayDiscard() {
  return !cells.some((cell) => cell.changed) || confirm("Discard your changes to this row?");
}

// Rating a sample vouches for nothing: only what is corrected or rejected there changes the corpus.
const accept = () => save((cell) => (cell.rejected ? "reject" : shownQueue === "sample" ? null : "accept"));

const actions = {
  accept,
  async skip() {
    if (!mayDiscard()) return;
    for (const cell of cells) cell.box.value = cell.data.text;
    await save(() => null);
  },
  async back() {
    if (!visited.length || !mayDiscard()) return;
    await load(visited.at(-1));
    visited.pop();
    $("back").disabled = !visited.length;
  },
  withdraw: () => $("withdraw").hidden || save(() => "withdraw"),
};

function reject() {
  cells[current].rejected = !cells[current].rejected;
  if (cells.every((cell) => cell.rejected)) act(accept);
  else if (cells[current].rejected) choose(current + 1);
}

// By the key's place, not its letter, so that they work under a Hindi or Bengali layout.
const KEYS = {
  KeyA: () => act(accept),
  KeyS: () => act(actions.skip),
  KeyE: () => cells[current].edit(),
  KeyR: reject,
  KeyW: () => act(actions.withdraw),
  KeyV: () => $("link").hidden || $("link").click(),
  ArrowUp: () => choose(current - 1),
  ArrowDown: () => choose(current + 1),
};

function onKey(event) {
  tick();
  // Enter, Escape and the digits belong to an input method while it composes. Safari gives only the key code.
  if (event.isComposing || event.keyCode === 229 || event.target.matches("input, select")) return;
  const editing = event.target.matches("textarea"), digit = event.code.match(/^(?:Digit|Numpad)([1-5])$/);
  let action;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) action = KEYS.KeyA;
  else if (editing) action = { Escape: () => choose(current), Enter: () => {} }[event.key];
  else if (event.ctrlKey || event.metaKey || event.altKey) return;
  else if (event.code === "KeyB") action = () => act(actions.back);
  else if (!cells.length) return;
  else if (digit) action = () => cells[current].rateInTurn(Number(digit[1])) && choose(current + 1);
  else action = KEYS[event.code];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat && !busy) action();
  label();
}

async function summarise() {
  const tables = (await call("summary").catch(() => [])).map(({ title, header, rows }) => {
    const table = Object.assign(document.createElement("table"), { className: "card" });
    table.createCaption().textContent = title;
    for (const texts of [header, ...rows]) {
      const kind = texts === header ? "th" : "td";
      table.insertRow().append(...texts.map((text) => Object.assign(document.createElement(kind), { textContent: text })));
    }
    return table;
  });
  $("summary").replaceChildren(...tables);
}

document.addEventListener("keydown", onKey);
for (const name of ["input", "click"]) document.addEventListener(name, label);
document.addEventListener("pointerdown", tick);
addEventListener("beforeunload", (event) => cells.some((cell) => cell.changed) && event.preventDefault());
// Frees the row for someone else.
addEventListener("pagehide", () => call("leave", { tab }).catch(() => {}));
for (const [name, action] of Object.entries(actions)) $(name).onclick = () => act(action);
for (const name of ["queue", "language"]) $(name).onchange = () => mayDiscard() && act(load);
$("find").onchange = () => mayDiscard() && act(() => load({ id: $("find").value.trim().toLowerCase() }));
$("reviewer").onchange = () => (sessionStorage.reviewer = $("reviewer").value);

act(async () => {
  const start = await call("start");
  $("reviewer").value = sessionStorage.reviewer ?? start.reviewer;
  $("queue").value = start.queue;
  $("language").append(...Object.entries(start.languages).map(([code, name]) => new Option(name, code)));
  $("language").hidden = $("language").length <= 2;
  await load();
  summarise();
});
