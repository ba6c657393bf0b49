// The foot of the page: past decisions, which can be searched, and the summary.

import { labelled } from "./cell.js";
import { byId, call, element } from "./shared/api.js";

const PAGE_LINES = 20;
let handlers, count = PAGE_LINES;
// How often each has been asked for. The answer to an earlier request may come last, and is dropped.
let lists = 0, summaries = 0;

// `open` takes a line of the list and shows its row, and `withdraw` takes it back.
export function startHistory({ open, withdraw }) {
  handlers = { open, withdraw };
  byId("past").ontoggle = list;
  byId("search").oninput = () => list((count = PAGE_LINES));
  byId("more").onclick = () => list((count *= 2));
}

export function refreshHistory() {
  return Promise.all([list(), summarise()]);
}

async function list() {
  if (!byId("past").open) return;
  const turn = ++lists;
  const found = await call("decisions", { text: byId("search").value, count }).catch((error) => ({ error, lines: [] }));
  if (turn !== lists) return;
  byId("found").textContent = found.error ? `Not searched: ${found.error.message}.` : `${found.count.toLocaleString("en")} found`;
  byId("decisions").replaceChildren(...found.lines.map(item));
  byId("more").hidden = !(found.count > found.lines.length);
}

function item(line) {
  const ratings = ["adequacy", "fluency"].filter((name) => line[name]).map((name) => `${name} ${line[name]}`);
  const when = new Date(line.made).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const facts = [line.status, line.reviewer || "someone", ...ratings, when].join(" · ");
  const button = (name, action) => element("button", { onclick: () => action(line) }, name);
  const buttons = [button("Open", handlers.open), ...(line.stands ? [button("Withdraw", handlers.withdraw)] : [])];
  const parts = [
    element("p", { className: "facts" }, element("b", { className: "name" }, line.name), facts, ...buttons),
    element("p", { className: "quiet", ...line.source_writing }, line.source),
    element("p", line.writing, line.after),
    line.before && line.before !== line.after && labelled("before quiet", "Was", line.before, line.writing),
    line.comment && labelled("comment", "Comment", line.comment),
  ];
  return element("li", { translate: false }, ...parts.filter(Boolean));
}

async function summarise() {
  const turn = ++summaries;
  const found = await call("summary").catch(() => []);
  if (turn !== summaries) return;
  const tables = found.map(({ title, header, rows }) => {
    const row = (kind, texts) => element("tr", {}, ...texts.map((text) => element(kind, {}, text)));
    const body = element("tbody", {}, row("th", header), ...rows.map((texts) => row("td", texts)));
    return element("div", { className: "card" }, element("table", {}, element("caption", {}, title), body));
  });
  byId("summary").replaceChildren(...tables);
}
