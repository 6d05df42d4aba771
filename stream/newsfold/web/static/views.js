// What the reader can show. Each view takes its part of the address, and gives an element with a `data-title`.

import { get, getElement } from "./api.js";
import { button, el, link, note, problem, quoted, titleLink } from "./dom.js";
import { clock, count, dateAndTime, number } from "./format.js";
import { articleRow, deadLetterRow, storyCounts, storyRow } from "./rows.js";

const view = (title, ...content) => el("div", { class: "view", "data-title": title }, ...content);

/** The first answer, its rows, and a button that adds each next page. */
async function paged(path, query, field, makeRow, signal) {
  const list = el("ol", { class: "rows" });
  let after = null;
  const more = button("Show more", async () => {
    const last = list.lastElementChild;
    more.disabled = true;
    await add().catch((error) => more.before(problem(error.message)));
    more.disabled = false;
    last.nextElementSibling?.querySelector("a").focus();
  });

  async function add() {
    const answer = await get(path, { ...query, after, limit: 30 }, signal);
    list.append(...answer[field].map((item) => makeRow(item)));
    after = answer.next;
    more.hidden = !after;
    return answer;
  }

  return [await add(), [list, more]];
}

function choices(name, current, labels) {
  const links = labels.map(([value, label]) => {
    const node = link({ [name]: value }, label);
    if (value === current) node.ariaCurrent = "true";
    return node;
  });
  return el("nav", { class: "choices" }, links);
}

async function search(query, signal) {
  const [{ articles, next, reach, next_skip }, rows] = await paged("v1/articles", query, "articles", articleRow, signal);
  const found = articles.length ? `${next ? "Over " : ""}${count(articles.length, "article")} found.` : "No article found.";
  const back = reach.since ? `, back to ${dateAndTime(new Date(reach.since * 1000))}` : "";
  const reached = query.id ? `The index${next_skip ? " was" : " and all of Kafka were"} searched.` : `Words are sought in the last ${count(reach.articles, "article")}${back}.`;
  const further = (next_skip || (query.q && !articles.length)) && link({ scan: query.q ?? query.id }, "Search all of Kafka for it as an id or a URL");
  const sought = el("p", { class: "best" }, quoted(Object.values(query)[0]));
  return view("Search", sought, el("p", { class: "note" }, `${found} ${reached} `, further), rows);
}

/** A kept article, what it adds, and its copies. */
function development(members) {
  const first = members.find((member) => member.verdict !== "duplicate") ?? members[0];
  const copies = members.filter((member) => member !== first);
  const adds = first.adds.filter((sentence) => sentence !== first.title);
  const outlets = [...new Set(copies.map((copy) => copy.source).filter(Boolean))];
  const row = (article, tag) => articleRow(article, { tag, time: article.published_at ?? article.time });
  const head = row({ ...first, match: first.reason === "follow_up" ? null : first.match }, "div");
  const summary = el("summary", {}, count(copies.length, "copy", "copies"), outlets.length > 0 && [": ", quoted(outlets.join(", "))]);
  return el(
    "li",
    { class: "development" },
    head,
    adds.length > 0 && el("ul", { class: "adds" }, adds.map((sentence) => el("li", {}, quoted(sentence)))),
    copies.length > 0 && el("details", {}, summary, el("ol", { class: "rows" }, copies.map((copy) => row(copy, "li")))),
  );
}

async function story(id, signal) {
  const { story: state, articles } = await get(`v1/stories/${encodeURIComponent(id)}`, {}, signal);
  const clusters = [...Map.groupBy(articles, (article) => article.cluster_id).values()];
  const best = state?.best;
  const head = best && el("div", {}, note("Best article", best.source && quoted(best.source)), el("p", { class: "best" }, titleLink({ article: best.event_id }, best.title)));
  const counts = state && note(...storyCounts(state.article_count, state.source_count, clusters.length));
  return view("Story", head, counts, el("ol", { class: "rows" }, clusters.map(development)));
}

async function stories(order, signal) {
  const [, rows] = await paged("v1/stories", { order }, "stories", storyRow, signal);
  return view("Stories", choices("stories", order, [["biggest", "Biggest"], ["newest", "Newest"]]), rows);
}

async function letters(cause, signal) {
  const [{ total, causes }, rows] = await paged("v1/dead-letters", { cause }, "dead_letters", deadLetterRow, signal);
  const labels = Object.entries(causes).map(([name, letters]) => [name, `${name} ${number(letters)}`]);
  const advice = note(el("span", {}, "Input that could not be used. ", el("code", {}, "newsfold dead-letters"), " can send it again."));
  return view("Dead letters", advice, choices("letters", cause, [["", `All ${number(total)}`], ...labels]), rows);
}

async function letter(id, signal) {
  const { dead_letter: { cause, detail, time, origin, size, withdrawn }, text } = await get(`v1/dead-letters/${encodeURIComponent(id)}`, {}, signal);
  const why = el("p", {}, el("code", { class: "cause" }, cause), " ", quoted(detail));
  const content = withdrawn ? el("p", { class: "state" }, "It names a page that was withdrawn, so its text is not shown.") : el("pre", { class: "whole" }, text || "(empty)");
  return view("Dead letter", why, note(clock(time), quoted(origin), count(size, "byte")), content);
}

async function article(eventId, signal) {
  const element = await getElement("article", { event_id: eventId }, signal);
  for (const time of element.querySelectorAll("time")) time.textContent = dateAndTime(new Date(time.dateTime));
  return element;
}

export const VIEWS = {
  article,
  q: (q, signal) => search({ q }, signal),
  id: (id, signal) => search({ id }, signal),
  scan: (id, signal) => search({ id, skip: 1 }, signal),
  source: (source, signal) => search({ source }, signal),
  story,
  stories,
  letters,
  letter,
};
