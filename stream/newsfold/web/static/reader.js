// The dialog that shows one of the views. The address's fragment says which, so that each can be linked to.

import { byId, el, note, problem } from "./dom.js";
import { offerRepairs } from "./repairs.js";
import { VIEWS } from "./views.js";

let current = new AbortController();
let opened = 0; // views since the dialog opened
let followed = "";

function show(view) {
  byId("reader-title").textContent = view.dataset.title;
  byId("reader-body").replaceChildren(view);
  byId("reader-body").scrollTop = 0;
  byId("reader-body").focus();
}

async function follow() {
  current.abort();
  const { signal } = (current = new AbortController());
  followed = location.hash;
  const wanted = new URLSearchParams(followed.slice(1));
  const name = Object.keys(VIEWS).find((each) => wanted.has(each));
  if (!name) return byId("reader").close();
  byId("back").hidden = !opened++;
  byId("reader").showModal();
  show(el("div", { "data-title": "" }, note(name === "scan" ? "Searching all of Kafka…" : "Searching…")));
  try {
    show(await VIEWS[name](wanted.get(name), signal));
  } catch (error) {
    if (!signal.aborted) show(el("div", { "data-title": "Not shown" }, problem(error.message)));
  }
}

export function startReader(onRepair) {
  const reader = byId("reader");
  addEventListener("hashchange", follow);
  byId("look-up").addEventListener("submit", (event) => {
    event.preventDefault();
    const box = event.target.elements.q;
    box.value = box.value.trim();
    if (box.value) location.hash = new URLSearchParams({ q: box.value });
    else box.focus();
  });
  byId("back").addEventListener("click", () => history.back());
  byId("close").addEventListener("click", () => reader.close());
  reader.addEventListener("close", () => {
    if (reader.open || location.hash !== followed) return; // another view was asked for before this event came
    current.abort();
    opened = 0;
    byId("reader-body").replaceChildren();
    history.replaceState(null, "", location.pathname);
  });
  offerRepairs(byId("reader-body"), () => Promise.all([follow(), onRepair()]));
  follow();
}
