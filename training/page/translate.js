const byId = (id) => document.getElementById(id);
const [form, source, translation, direction] = ["form", "source", "translation", "direction"].map(byId);
let model;
// Only the newest request may fill the page.
let newest = 0;

async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("the server does not answer");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function show(text, status = "", fault = false) {
  translation.textContent = text;
  translation.ariaBusy = "false";
  byId("status").textContent = status;
  byId("status").classList.toggle("fault", fault);
}

function showCount() {
  const count = [...source.value].length;
  byId("count").textContent = `${count.toLocaleString("en")} / ${model.most_characters.toLocaleString("en")}`;
  byId("count").classList.toggle("fault", count > model.most_characters);
}

function showDirection() {
  const { from, to } = model.directions[direction.selectedIndex];
  [source.lang, translation.lang] = [from, to];
  byId("source-name").textContent = model.languages[from];
  byId("target-name").textContent = model.languages[to];
  newest += 1;
  show("");
}

async function translate(event) {
  event.preventDefault();
  const request = ++newest;
  translation.ariaBusy = "true";
  try {
    const reply = await call("api/translate", { text: source.value, ...model.directions[direction.selectedIndex] });
    const left = reply.untranslated.length;
    if (request === newest) show(reply.translation, left ? `Sentences left untranslated: ${left}` : "", left > 0);
  } catch (error) {
    if (request === newest) show("", `Not translated: ${error.message}.`, true);
  }
}

try {
  model = await call("api/model");
  byId("model").textContent = model.name;
  direction.append(...model.directions.map(({ from, to }) => new Option(`${model.languages[from]} → ${model.languages[to]}`)));
  direction.addEventListener("change", showDirection);
  form.addEventListener("submit", translate);
  source.addEventListener("input", showCount);
  source.addEventListener("keydown", (event) => {
    // An Indic input method uses Enter to accept a word.
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
  });
  showDirection();
  showCount();
  byId("translate").disabled = false;
} catch (error) {
  show("", `Cannot start: ${error.message}.`, true);
}
