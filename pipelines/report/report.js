// Searches, sorts and pages the lists of sources and documents. The rest of the page needs no script.

const PAGE = 15;
const MAIN_REASONS = 3;
const names = JSON.parse(document.getElementById("names").textContent);
const figure = (count) => count.toLocaleString("en-US");
const folded = (text) => text.normalize("NFC").toLowerCase();

function share(part, whole) {
  const text = `${((100 * part) / whole).toFixed(1)}%`;
  if (text === "0.0%" && part) return "<0.1%";
  return text === "100.0%" && part < whole ? ">99.9%" : text;
}

// The layout is described in breakdown.py.
async function unpack({ subject, fates, packed }) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const numbers = new Uint32Array(await new Response(stream).arrayBuffer());
  const reasons = fates.split(" ").slice(1);
  const count = numbers.length / (reasons.length + 2);
  return Array.from({ length: count }, (_, rank) => {
    const [name, about] = names[subject][numbers[rank]];
    const kept = numbers[count + rank];
    const losses = reasons.map((reason, at) => [reason, numbers[(at + 2) * count + rank]]).filter(([, rows]) => rows);
    const lost = losses.reduce((sum, [, rows]) => sum + rows, 0);
    const words = folded([name ?? "not stated", about, ...losses.map(([reason]) => reason)].join(" "));
    return { rank, place: numbers[rank], name, about, kept, lost, losses, words };
  });
}

// A line that the page has no examples for.
function plainLine({ name, about, kept, lost, losses }) {
  const line = document.getElementById("plain-line").content.firstElementChild.cloneNode(true);
  const main = losses.toSorted((first, second) => second[1] - first[1]).slice(0, MAIN_REASONS);
  const texts = {
    name: name ?? "not stated",
    about,
    read: figure(kept + lost),
    stayed: figure(kept),
    share: share(kept, kept + lost),
    reasons: main.map(([reason, rows]) => `${reason} ${figure(rows)}`).join(", "),
  };
  for (const [part, text] of Object.entries(texts)) line.querySelector(`.${part}`).textContent = text;
  return line;
}

const ORDERS = {
  worst: (first, second) => first.rank - second.rank,
  lost: (first, second) => second.lost - first.lost || first.rank - second.rank,
  name: (first, second) => first.place - second.place,
};

async function makeSearchable(section) {
  const [search, order, status, list, more] = ["input", "select", "output", ".lines", "button"].map((selector) =>
    section.querySelector(selector),
  );
  const lines = await unpack(section.dataset);
  const written = [...list.children];
  let found = [];

  function showMore() {
    const next = found.slice(list.children.length, Math.max(PAGE, 2 * list.children.length));
    for (const line of next) list.append(written[line.rank] ?? plainLine(line));
    status.value = found.length ? `${figure(list.children.length)} of ${figure(found.length)}` : "None matches";
    more.hidden = list.children.length === found.length;
  }

  function find() {
    const wanted = folded(search.value).split(/\s+/);
    found = lines.filter((line) => wanted.every((word) => line.words.includes(word))).sort(ORDERS[order.value]);
    list.replaceChildren();
    showMore();
  }

  search.addEventListener("input", find);
  order.addEventListener("change", find);
  more.addEventListener("click", showMore);
  section.querySelector(".controls").hidden = lines.length < 2;
  section.classList.add("ready");
  find();
}

// Only the lists of the corpus in view are unpacked.
function followLink() {
  for (const section of document.querySelectorAll(".breakdown:not(.started)")) {
    if (section.offsetParent) {
      section.classList.add("started");
      makeSearchable(section);
    }
  }
  const target = document.getElementById(location.hash.slice(1));
  const fold = target?.closest("details");
  if (fold && !fold.open) {
    fold.open = true;
    target.scrollIntoView();
  }
}

document.documentElement.classList.add("scripted");
addEventListener("hashchange", followLink);
addEventListener("load", followLink);
