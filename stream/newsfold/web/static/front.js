// The Top stories view. Its filters stand in the address, so that a front page can be linked to.

import { get } from "./api.js";
import { byId, el, showRows } from "./dom.js";
import { storyRow } from "./rows.js";

const STORIES = 20;
const REFRESH_MS = 30000; // a front page that moved every few seconds could not be read

const form = byId("front-filters");
let pages = 1;
let shownAt = 0;
let turn = 0;

/** The start of a day in the reader's zone, this many days after the given one. */
function midnight(day, days) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + days);
  return day && date.toJSON();
}

export function offerCategories(names) {
  const select = form.elements.category;
  const offered = [...select.options].map((option) => option.value);
  select.append(...names.filter((name) => !offered.includes(name)).map((name) => el("option", { value: name }, name)));
}

export async function showFront({ atOnce }) {
  if (!atOnce && Date.now() - shownAt < REFRESH_MS) return;
  const own = ++turn;
  const { from, to, ...filters } = Object.fromEntries(new FormData(form));
  const query = { ...filters, since: midnight(from, 0), until: midnight(to, 1), limit: STORIES };
  const stories = [];
  let answer;
  for (let page = 0; page < pages && answer?.next !== null; page++) {
    answer = await get("v1/stories", { ...query, after: answer?.next });
    stories.push(...answer.stories);
  }
  if (own !== turn) return;
  shownAt = stories.length && !answer.incomplete ? Date.now() : 0;
  showRows(byId("front-stories"), stories, storyRow);
  byId("front-note").textContent = stories.length ? "" : "No story to show.";
  byId("front-more").hidden = !answer.next;
}

function showAtOnce() {
  return showFront({ atOnce: true }).catch((error) => (byId("front-note").textContent = error.message));
}

export function startFront() {
  const address = new URLSearchParams(location.search);
  offerCategories(address.getAll("category"));
  for (const field of form.elements) field.value = address.get(field.name) ?? field.value;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const given = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams([["view", "top"], ...given])}`);
    pages = 1;
    showAtOnce();
  });
  byId("front-more").addEventListener("click", async () => {
    pages++;
    await showAtOnce();
    byId("front-stories").children[(pages - 1) * STORIES]?.querySelector("a").focus();
  });
}
