import { refreshHistory, startHistory } from "./history.js";
import { actionOf } from "./keys.js";
import { Row } from "./row.js";
import { byId, call } from "./shared/api.js";

// Nobody reads a row in this time, so a key or a tap within it is the second half of a double one.
const UNREAD_MILLISECONDS = 450;
const RENEW_HOLD_MILLISECONDS = 60_000;
const CONFLICT = 409, LOCKED = 423;

const tab = (sessionStorage.tab ??= crypto.randomUUID());
const visited = [];
let row = new Row(), busy = false, unread = false, unreadTimer, heldAt = 0, menus, byArrow = false;

const signed = (body) => ({ tab, reviewer: byId("reviewer").value, ...body });
const say = (text, fault = false) => Object.assign(byId("status"), { textContent: text, className: fault ? "fault" : "quiet" });
const mayDiscard = () => !row.changed || confirm("Discard your changes to this row?");

// In order: a renewal of the last row's hold that came late would take the hold off the next row.
let lastRequest = Promise.resolve();
function ask(path, body) {
  const send = () => call(path, signed(body));
  return (lastRequest = lastRequest.then(send, send));
}

// One action at a time. What was typed meanwhile would be lost with the row, so the boxes take nothing.
async function act(action) {
  if (busy) return;
  setBusy(true);
  try {
    await action();
  } catch (error) {
    const advice = error.status === 0 ? ". Your text is still here: start it again on the same port" : "";
    say(`Not done: ${error.message}${advice}.`, true);
  } finally {
    setBusy(false);
  }
}

function setBusy(value) {
  busy = value;
  for (const cell of row.cells) cell.box.readOnly = busy;
  showState();
}

function showState() {
  const decides = row.cells.some((cell) => cell.changed || cell.toggled);
  const accepts = !row.cells.length || row.cells.some((cell) => cell.decision);
  byId("accept").firstChild.textContent = decides ? "Save" : row.queue === "sample" ? "Save the ratings" : accepts ? "Accept" : "Next";
  byId("accept").disabled = byId("skip").disabled = !row.cells.length;
  byId("withdraw").hidden = !row.cells.some((cell) => cell.data.decided || cell.data.own);
  byId("back").disabled = !visited.length;
  document.body.ariaBusy = busy || unread;
}

function startReading() {
  heldAt = performance.now();
  unread = true;
  clearTimeout(unreadTimer);
  unreadTimer = setTimeout(() => {
    unread = false;
    showState();
  }, UNREAD_MILLISECONDS);
}

async function load(address) {
  const chosen = { queue: byId("queue").value, language: byId("language").value };
  const visit = { queue: chosen.queue, languages: chosen.language ? [chosen.language] : [], ...address };
  const { cells } = await ask("row", visit);
  [row, menus] = [new Row(cells, visit.queue), chosen];
  byId("finished").hidden = cells.length > 0;
  startReading();
  // Someone who is typing a name or going through a menu would press the row's keys unawares.
  if (!document.activeElement.matches("input, select")) row.enter();
}

async function reload() {
  row.update((await ask("row", row.address)).cells);
  startReading();
}

async function save(skipped) {
  row.tick();
  const actions = Object.fromEntries(row.cells.map((cell) => [cell.data.language, cell.action(skipped)]));
  try {
    const { decisions } = await ask("save", { ...row.address, actions, despite_hold: row.warned });
    const done = Object.entries(decisions).map(([code, what]) => `${code} ${what.replace("undecided", "rated")}`);
    say(`Last row: ${done.join(", ") || (skipped ? "skipped" : "left as it was")}.`);
  } catch (error) {
    if (![CONFLICT, LOCKED].includes(error.status)) throw error;
    await reload();
    row.warned ||= error.status === LOCKED;
    return say(`Not saved: ${error.message}. ${error.status === LOCKED ? "Save again to go ahead, or skip." : conflict()}`, true);
  }
  visited.push(row.address);
  await load().catch((error) => {
    // It is saved, and must not be saved again.
    row = new Row();
    throw new Error(`the row was saved, but the next did not come (${error.message}). Reload the page`);
  });
  refreshHistory();
}

function conflict() {
  const decided = row.cells.filter((cell) => cell.data.decided);
  const news = decided.map(({ data }) => `${data.name} was ${data.decided.decision} by ${data.decided.reviewer || "someone"}.`);
  const overrules = decided.some((cell) => cell.decision);
  return [...news, overrules ? "Save again to overrule them, or skip." : "It is shown as it now stands."].join(" ");
}

// `owners` has, for each language, the reviewer whose decision and ratings go.
async function withdraw(id, owners) {
  const others = Object.values(owners).filter((name) => name !== byId("reviewer").value.trim());
  if (others.length && !confirm(`Withdraw what ${others[0] || "someone else"} said about this cell?`)) return;
  const { withdrawn } = await ask("withdraw", { id, owners });
  say(`Withdrawn: ${withdrawn.join(", ") || "nothing"}.`);
  if (row.cell?.data.id === id) await (row.changed ? reload() : load(row.address));
  refreshHistory();
}

// This reviewer's own work on the row. With none, the current cell's decision, after asking.
function withdrawInRow() {
  const own = row.cells.filter((cell) => cell.data.own);
  const { id, language, decided } = row.cell.data, name = byId("reviewer").value.trim();
  if (own.length) return withdraw(id, Object.fromEntries(own.map((cell) => [cell.data.language, name])));
  if (decided) return withdraw(id, { [language]: decided.reviewer });
  say("Nothing to withdraw in this language.");
}

function goTo(id) {
  if (!id || busy || !mayDiscard()) return;
  act(async () => {
    const left = row.cell && row.address;
    await load({ id });
    if (left) visited.push(left);
    byId("find").value = "";
    say("");
    row.enter();
  });
}

// These change nothing that is stored.
const MOVES = {
  ignore() {},
  leave() {
    document.activeElement.blur();
    row.choose(row.current);
  },
  // An id may be copied from a vendor's file, with its language.
  find: () => goTo(byId("find").value.trim().toLowerCase().split("-").at(-1)),
  back: () => visited.length && mayDiscard() && act(() => load(visited.at(-1)).then(() => visited.pop())),
  edit: () => row.cell?.box.focus(),
  open: () => row.cell?.data.link && byId("link").click(),
  up: () => row.choose(row.current - 1),
  down: () => row.choose(row.current + 1),
  rate: (value) => row.cell?.rateInTurn(value) && row.choose(row.current + 1),
};

const DECISIONS = {
  accept: () => act(() => save(false)),
  skip: () => mayDiscard() && act(() => save(true)),
  withdraw: () => act(withdrawInRow),
  reject() {
    row.cell.rejected = !row.cell.rejected;
    if (row.cells.every((cell) => cell.rejected)) DECISIONS.accept();
    else if (row.cell.rejected) row.choose(row.current + 1);
  },
};

function perform(name, argument) {
  if (name in MOVES && (!busy || name === "leave")) MOVES[name](argument);
  else if (name in DECISIONS && !busy && row.cell && !unread) DECISIONS[name]();
  showState();
}

function onActivity() {
  row.tick();
  if (!row.cell || performance.now() - heldAt < RENEW_HOLD_MILLISECONDS) return;
  heldAt = performance.now();
  ask("hold", row.address).catch(() => {});
}

async function onMenu(event) {
  if (!byArrow) event.target.blur();
  if (mayDiscard()) await act(load);
  // The change was declined, or it failed.
  for (const [name, value] of Object.entries(menus ?? {})) byId(name).value = value;
}

document.addEventListener("keydown", (event) => {
  onActivity();
  byArrow = event.key.startsWith("Arrow");
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) perform(...action);
});
document.addEventListener("pointerdown", () => {
  onActivity();
  byArrow = false;
});
for (const name of ["input", "click"]) document.addEventListener(name, showState);
addEventListener("beforeunload", (event) => row.changed && event.preventDefault());
// Frees the row for someone else.
addEventListener("pagehide", () => call("hold", signed(), { keepalive: true }).catch(() => {}));
for (const name of ["accept", "skip", "back", "withdraw"]) byId(name).onclick = () => perform(name);
for (const name of ["queue", "language"]) byId(name).onchange = onMenu;
byId("reviewer").oninput = () => (sessionStorage.reviewer = byId("reviewer").value);
// What counts as this reviewer's own has changed.
byId("reviewer").onchange = () => row.cell && ask("row", row.address).then(({ cells }) => renamed(cells), () => {});

function renamed(cells) {
  for (const cell of row.cells) {
    const same = cells.find(({ id, language }) => id === cell.data.id && language === cell.data.language);
    if (same) cell.data.own = same.own;
  }
  showState();
}

startHistory({
  open: ({ id }) => goTo(id),
  withdraw: ({ id, language, reviewer }) => act(() => withdraw(id, { [language]: reviewer })),
});
act(async () => {
  const start = await call("start");
  byId("reviewer").value = sessionStorage.reviewer ?? start.reviewer;
  byId("queue").value = start.queue;
  byId("language").append(...Object.entries(start.languages).map(([code, name]) => new Option(name, code)));
  byId("language").hidden = byId("language").length <= 2;
  await load();
  refreshHistory();
});
