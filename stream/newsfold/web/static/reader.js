// The dialog that shows one of the views. The address's fragment says which, so that each can be linked to.

import { offerCorrections } from "./corrections.js";
import { byId, el, note, problem } from "./dom.js";
import { VIEWS } from "./views.js";

const reader = byId("reader");
const body = byId("reader-body");
let current = new AbortController();
let followed = "";
let depth = 0; // how many of this page's views lie behind the open one in the browser's history, with itself
let shownText = "";

function show(view) {
  shownText = view.textContent;
  byId("reader-title").textContent = view.dataset.title;
  body.replaceChildren(view);
  body.focus();
}

function viewOf(address) {
  return Object.keys(VIEWS).find((name) => address.has(name));
}

/** The view that the address names, or null if another has been asked for meanwhile. */
async function load() {
  current.abort();
  const { signal } = (current = new AbortController());
  const address = new URLSearchParams(followed.slice(1));
  const name = viewOf(address);
  const view = await VIEWS[name](address.get(name), signal, address).catch((error) => el("div", { "data-title": "Not shown" }, problem(error.message)));
  return signal.aborted ? null : view;
}

async function follow() {
  followed = location.hash;
  if (!viewOf(new URLSearchParams(followed.slice(1)))) return reader.close();
  depth = history.state?.depth ?? (reader.open ? depth + 1 : 1);
  history.replaceState({ depth }, "");
  byId("back").hidden = depth === 1;
  reader.showModal();
  show(el("div", { "data-title": "" }, note("Searching…")));
  const view = await load();
  if (view) show(view);
  body.scrollTop = 0;
}

/** Call it when some page has been withdrawn. A view that this does not change stays as it is. */
export async function dropWithdrawnText() {
  body.querySelector(".confirm [type=search]")?.dispatchEvent(new Event("input")); // its choices are read again
  const view = reader.open && (await load());
  if (view && (view.textContent !== shownText || body.querySelector("[data-is-extended]"))) show(view);
}

async function showCorrected(said, onCorrected) {
  await onCorrected();
  const view = reader.open && (await load());
  if (!view) return;
  show(view);
  const done = el("p", { class: "state done", role: "status", tabindex: -1 }, said);
  view.prepend(done);
  done.focus();
}

export function startReader(onCorrected) {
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
    history.replaceState(null, "", location.pathname + location.search);
    const hasLostFocus = !document.activeElement.closest("main, .top"); // the link that opened the view is gone
    body.replaceChildren();
    if (hasLostFocus) (document.querySelector("#stream a, #front-stories a") ?? document.querySelector("main")).focus({ preventScroll: true });
  });
  offerCorrections(body, (said) => showCorrected(said, onCorrected));
  follow();
}
