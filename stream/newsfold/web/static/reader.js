// The dialog that shows an article beside the one it matched, or the results of a look-up.
// The address's fragment says which, so that either can be linked to.

import { get } from "./api.js";
import { badge, byId, el, languageOf, note, outsideLink, quoted } from "./dom.js";
import { REASONS, count, dateAndTime, number } from "./format.js";
import { articleRow } from "./panels.js";

const MOST_FOUND = 100;

let current = new AbortController();

function show(title, ...content) {
  byId("reader-title").textContent = title;
  byId("reader-body").replaceChildren(...content.filter(Boolean));
}

function passage(mark, text) {
  if (mark === "same") return text;
  const words = text.trimEnd();
  return el("span", {}, el("mark", { class: mark }, words), text.slice(words.length));
}

function marked(tag, passages) {
  const lang = languageOf(passages.map(({ text }) => text).join(""));
  return el(tag, { lang, dir: "auto" }, passages.map(({ text, mark }) => passage(mark, text)));
}

function facts(pairs) {
  const given = Object.entries(pairs).filter(([, value]) => value);
  return el("dl", { class: "facts" }, given.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, quoted(value))]));
}

function side(role, { event, title, body, cut }) {
  const published = event.published_at && dateAndTime(new Date(event.published_at));
  return el(
    "article",
    {},
    el("p", { class: "role" }, badge(event.verdict), role),
    marked("h3", title),
    el("div", {}, note(event.source && quoted(event.source), published), event.url && outsideLink(event.url)),
    el("div", { class: "body" }, marked("p", body), cut && note("Cut here. The event holds the whole text.")),
    facts({ id: event.id, event: event.event_id, cluster: event.cluster_id, story: event.story_id, key: event.key }),
  );
}

async function showArticle(eventId, signal) {
  show("Article", note("Reading it from Kafka…"));
  const { article, match } = await get("v1/comparison", { event_id: eventId }, signal);
  const { verdict, reason, scores, match: named } = article.event;
  const dropped = verdict === "duplicate";
  const why = `${REASONS[reason]}${named ? " an earlier article" : ""}`;
  const figures = Object.entries(scores ?? {}).map(([name, score]) => `${name}\u00a0${score.toFixed(2)}`);
  show(
    `${dropped ? "Dropped" : "Kept"}: ${why}`,
    note(match && passage("new", "not in the other"), match && passage("reworded", "moved or reworded"), ...figures),
    el("div", { class: "sides" }, side("This article", article), match && side("The earlier article, kept", match)),
    named && !match && note("The earlier article was not found in Kafka", named.title && quoted(named.title)),
    dropped && note(el("span", {}, "Dropped wrongly? ", el("code", {}, `newsfold release ${article.event.event_id}`))),
  );
}

async function showLookUp(id, signal) {
  const found = new Map();
  const list = el("ol", { class: "rows" });
  const progress = note("Searching…");
  show("Look-up", el("p", { class: "sought" }, quoted(id)), list, progress);
  for (let skip = 0; skip !== null && found.size < MOST_FOUND; ) {
    const answer = await get("v1/articles", { id, skip }, signal);
    for (const article of answer.articles) found.set(article.event_id, article);
    list.replaceChildren(...[...found.values()].map(articleRow));
    skip = answer.next_skip;
    progress.textContent = `Searching further back: ${number(skip ?? 0)} offsets into each partition…`;
  }
  progress.textContent = found.size
    ? `${count(found.size, "article")} found${found.size < MOST_FOUND ? "" : ", and there may be older ones"}.`
    : "No article in the index or the topics has this id. It may still be waiting, or be a dead letter.";
}

async function follow() {
  current.abort();
  const { signal } = (current = new AbortController());
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (!wanted.has("article") && !wanted.has("id")) return byId("reader").close();
  byId("reader").showModal();
  try {
    await (wanted.has("article") ? showArticle(wanted.get("article"), signal) : showLookUp(wanted.get("id"), signal));
  } catch (error) {
    if (!signal.aborted) byId("reader-body").append(el("p", { class: "problem" }, error.message));
  }
}

export function startReader() {
  const reader = byId("reader");
  addEventListener("hashchange", follow);
  byId("look-up").addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = new URLSearchParams({ id: new FormData(event.target).get("id").trim() });
  });
  byId("close").addEventListener("click", () => reader.close());
  reader.addEventListener("close", () => {
    if (reader.open) return; // opened again before this event came
    current.abort();
    history.replaceState(null, "", location.pathname);
  });
  follow();
}
