// What the reader can show. Each view takes its part of the address, and gives an element with a `data-title`.

import { get, getElement } from "./api.js";
import { button, el, link, note, problem, quoted, shortfall, titleLink } from "./dom.js";
import { clock, count, dateAndTime, number } from "./format.js";
import { articleRow, byline, deadLetterRow, storyCounts } from "./rows.js";

const MAIN_DEVELOPMENTS = 8;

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
    list.dataset.isExtended = true;
    (last.nextElementSibling ?? last).querySelector("a").focus();
  });

  async function add(signal) {
    const answer = await get(path, { ...query, after, limit: 30 }, signal);
    list.append(...answer[field].map((item) => makeRow(item)));
    after = answer.next;
    more.hidden = !after;
    return answer;
  }

  const first = await add(signal);
  return [first, [shortfall(first), list, more]];
}

async function search(query, signal) {
  const [answer, rows] = await paged("v1/articles", query, "articles", articleRow, signal);
  const { articles, next, reach, next_skip, dead_letters, incomplete } = answer;
  const text = Object.values(query)[0];
  const found = articles.length ? `${next ? "Over " : ""}${count(articles.length, "article")} found.` : "No article found.";
  const back = reach.since ? `, back to ${dateAndTime(new Date(reach.since * 1000))}` : "";
  const everywhere = next_skip || incomplete ? "" : "All the articles that Kafka keeps were searched.";
  const reached = query.id ? everywhere : `Matches in headlines come first. The search covers the last ${count(reach.articles, "article")}${back}.`;
  const further = (next_skip || (query.q && !articles.length && !dead_letters.length)) && link({ scan: text }, "Search older articles for it as an id or a URL");
  const letters = dead_letters.length > 0 && [
    el("p", { class: "state" }, "It was found in messages that could not be used, and so were never judged. ", link({ letters: "", about: text }, "All such dead letters")),
    el("ol", { class: "rows" }, dead_letters.map(deadLetterRow)),
  ];
  return view("Search", el("p", { class: "best" }, quoted(text)), el("p", { class: "note" }, `${found} ${reached} `, further), rows, letters);
}

/** A kept article, what it adds, and its copies. */
function development({ event_id }, members) {
  const first = members.find((member) => member.event_id === event_id);
  const copies = members.filter((member) => member !== first);
  const { adds } = first;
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

/** A long story first shows its start, its end, and the developments that the most outlets carried. */
function timeline(developments, articles) {
  const members = Map.groupBy(articles, (article) => article.cluster_id);
  const rows = developments.map((each) => development(each, members.get(each.cluster_id)));
  const lesser = new Set(developments.slice(1, -1).reverse().sort((a, b) => b.source_count - a.source_count).slice(MAIN_DEVELOPMENTS));
  const minor = rows.filter((_, at) => lesser.has(developments[at]));
  for (const row of minor) row.hidden = true;
  const all = button(`Show all ${number(rows.length)} developments`, () => {
    for (const row of minor) row.hidden = false;
    minor[0].querySelector("a").focus();
    all.remove();
  });
  return [minor.length > 0 && all, el("ol", { class: "rows" }, rows)];
}

async function story(id, signal) {
  const answer = await get(`v1/stories/${encodeURIComponent(id)}`, {}, signal);
  const { story: state, articles, developments } = answer;
  const own = state?.story_id ?? id;
  const { best, first, excerpt, pinned } = state ?? {};
  const outlets = [...new Set(articles.map((article) => article.source).filter(Boolean))];
  const head = best && [
    note(pinned ? "Best article, pinned by an editor" : "Best article", ...byline(best)),
    el("p", { class: "best" }, titleLink({ article: best.event_id }, best.title)),
    excerpt && el("p", { class: "excerpt" }, quoted(excerpt)),
  ];
  const element = view(
    "Story",
    own !== id && el("p", { class: "state" }, "The story at this address was merged into this one."),
    el("div", {}, head),
    el("p", { class: "actions" }, el("button", { name: "merge", value: own }, "Merge into another story…"), pinned && el("button", { name: "unpin", value: own }, "Unpin…")),
    state && note(...storyCounts(state.article_count, state.source_count, developments.length)),
    first && articles.length > 1 && note("First", ...byline(first), link({ article: first.event_id }, quoted(first.title))),
    outlets.length > 1 && el("p", { class: "note" }, "Outlets, in order of time: ", quoted(outlets.join(", "))),
    shortfall(answer),
    timeline(developments, articles),
  );
  element.dataset.story = own;
  return element;
}

async function letters(cause, signal, address) {
  const q = address.get("about");
  const [{ total, causes }, rows] = await paged("v1/dead-letters", { cause, q }, "dead_letters", deadLetterRow, signal);
  const choice = ([name, letters]) => Object.assign(link({ letters: name }, `${name || "All"} ${number(letters)}`), { ariaCurrent: name === cause || null });
  const choices = el("nav", { class: "choices" }, [["", total], ...Object.entries(causes)].map(choice));
  const advice = note(el("span", {}, "These messages could not be used as articles. ", el("code", {}, "newsfold dead-letters"), " can send them again."));
  return view("Dead letters", advice, q ? el("p", { class: "best" }, quoted(q)) : choices, rows);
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
  letters,
  letter,
};
