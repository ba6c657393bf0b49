import { byId, call, element } from "./shared/api.js";

const [form, source, translation, from, to] = ["form", "source", "translation", "from", "to"].map(byId);
const HINT = "Type or paste some text and press Ctrl+Enter, or choose a subtitle file.";
// Seconds until the page says that the server is slow, and until it gives up on text and on a file.
const SLOW = 8, TEXT_LIMIT = 180, FILE_LIMIT = 3600;
// A run of Latin letters, digits and signs, which keeps its own order inside right-to-left text.
const FORMULA = /((?:[(\[{]|\w)(?:[ -~]*[\w)\]}])?)/;
let model;
// Ends the wait for the request in flight. Only the newest request may fill the page.
let abandon = () => {};

function say(message, fault = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("fault", fault);
}

function clear(message = HINT, fault = false) {
  abandon();
  translation.replaceChildren();
  URL.revokeObjectURL(byId("download").href);
  byId("download").hidden = true;
  say(message, fault);
}

function showCount() {
  const count = [...source.value].length;
  byId("count").textContent = `${count.toLocaleString("en")} / ${model.most_characters.toLocaleString("en")}`;
  byId("count").classList.toggle("fault", count > model.most_characters);
}

function offer(select, codes, wanted) {
  const distinct = [...new Set(codes)];
  const byName = distinct.toSorted((one, other) => model.languages[one].localeCompare(model.languages[other]));
  select.replaceChildren(...byName.map((code) => new Option(model.languages[code], code)));
  select.value = distinct.includes(wanted) ? wanted : distinct[0];
}

function setDirection(wantedFrom, wantedTo) {
  offer(from, model.directions.map((pair) => pair.from), wantedFrom);
  offer(to, model.directions.filter((pair) => pair.from === from.value).map((pair) => pair.to), wantedTo);
  byId("swap").disabled = !model.directions.some((pair) => pair.from === to.value && pair.to === from.value);
  Object.assign(source, model.writing[from.value]);
  Object.assign(translation, model.writing[to.value]);
  byId("source-name").textContent = model.languages[from.value];
  byId("target-name").textContent = model.languages[to.value];
  clear();
  remember();
}

// The tab's own storage: a reload keeps the text, and closing the tab forgets it.
function remember() {
  try {
    sessionStorage.setItem("draft", JSON.stringify({ text: source.value, from: from.value, to: to.value }));
  } catch {
    // Storage may be full or forbidden, and the page works without it.
  }
}

function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem("draft")) ?? {};
  } catch {
    return {};
  }
}

function showTranslation(text) {
  const parts = translation.dir === "rtl" ? text.split(FORMULA) : [text];
  const isolated = (part, place) => (place % 2 && isBalanced(part) ? element("bdi", { dir: "ltr" }, part) : part);
  translation.replaceChildren(...parts.map(isolated));
}

const isBalanced = (text) => text.split(/[(\[{]/).length === text.split(/[)\]}]/).length;

// Resolves to the reply, or to nothing if it failed or was given up.
async function ask(path, body, seconds) {
  clear("Translating…");
  const controller = new AbortController();
  const timers = [
    setTimeout(() => say("No answer yet. The model is slow or busy, or the server has hung."), SLOW * 1000),
    setTimeout(() => clear(`Not translated: the server has not answered in ${seconds} seconds.`, true), seconds * 1000),
  ];
  const busy = (waiting) => {
    translation.ariaBusy = String(waiting);
    byId("cancel").hidden = !waiting;
  };
  abandon = () => {
    controller.abort();
    timers.forEach(clearTimeout);
    busy(false);
  };
  busy(true);
  try {
    const reply = await call(path, { ...body, from: from.value, to: to.value }, { signal: controller.signal });
    abandon();
    const left = reply.untranslated.length;
    const faults = [...(reply.warnings ?? []), ...(left ? [`Sentences left untranslated: ${left}.`] : [])];
    say(faults.join(" ") || "Translated.", faults.length > 0);
    return reply;
  } catch (error) {
    if (!controller.signal.aborted) clear(`Not translated: ${error.message}.`, true);
  }
}

async function translateText(event) {
  event.preventDefault();
  if (!source.value.trim()) return clear("There is no text to translate.", true);
  const reply = await ask("translate", { text: source.value }, TEXT_LIMIT);
  if (reply) showTranslation(reply.translation);
}

async function translateFile(file) {
  if (!file) return;
  if (file.size > model.most_subtitle_bytes) {
    return clear(`Not translated: ${file.name} is over the limit of ${model.most_subtitle_bytes >> 20} MB.`, true);
  }
  const data = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  const reply = await ask("subtitles", { name: file.name, data }, FILE_LIMIT);
  if (!reply) return;
  showTranslation(reply.subtitles);
  const href = URL.createObjectURL(new Blob([reply.subtitles], { type: "application/octet-stream" }));
  Object.assign(byId("download"), { href, download: reply.name, textContent: `Save ${reply.name}`, hidden: false });
}

function listen() {
  for (const select of [from, to]) select.addEventListener("change", () => setDirection(from.value, to.value));
  byId("swap").addEventListener("click", () => setDirection(to.value, from.value));
  byId("cancel").addEventListener("click", () => clear());
  byId("choose").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    translateFile(target.files[0]);
    // Choosing the same file again must count as a change.
    target.value = "";
  });
  form.addEventListener("submit", translateText);
  source.addEventListener("input", () => {
    showCount();
    remember();
  });
  source.addEventListener("keydown", (event) => {
    // An Indic input method uses Enter to accept a word.
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
  });
}

try {
  say("Starting…");
  const draft = remembered();
  source.value ||= draft.text ?? "";
  model = await call("model", undefined, { seconds: 15 });
  byId("model").textContent = model.name;
  byId("file").accept = model.subtitle_formats.map((suffix) => `.${suffix}`).join();
  setDirection(draft.from, draft.to);
  showCount();
  listen();
  byId("translate").disabled = byId("choose").disabled = false;
} catch (error) {
  say(`Cannot start: ${error.message}.`, true);
}
