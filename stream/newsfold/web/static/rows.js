// The rows of every list, on the front of the page and in the reader.

import { badge, bar, el, link, note, quoted, titleLink } from "./dom.js";
import { FLAWS, REASONS, clock, count, dateAndTime, number } from "./format.js";

/** An editor's correction outranks the verdict. A re-crawl is no drop: its page was judged before. */
function badgeOf({ verdict, reason, released_as, folded_into }) {
  if (released_as) return badge("related", "released");
  if (folded_into) return badge("duplicate", "folded");
  return reason === "recrawl" ? badge("recrawl", "re-crawl") : badge(verdict);
}

export function articleRow(article, { tag = "li", time = article.time } = {}) {
  const { event_id, verdict, reason, title, source, compared, match, score, rule, flaw, withdrawn } = article;
  const why = match && el("span", {}, `${REASONS[reason]} `, quoted((compared ?? match).title || "an earlier article"));
  const isScored = verdict === "duplicate" && ["copy", "same_report", "follow_up"].includes(reason);
  const decider = rule === "llm" ? "decided by a language model" : isScored && `score ${score?.toFixed(2)}`;
  const warning = flaw && el("span", { class: "flaw" }, FLAWS[flaw]);
  const about = note(time && clock(time), source && quoted(source), warning, decider, why);
  const name = titleLink({ article: event_id }, withdrawn ? "Withdrawn" : title);
  name.classList.toggle("gone", withdrawn);
  return el(tag, { class: "article" }, badgeOf(article), el("div", {}, name, about));
}

export function byline({ source, published_at }) {
  return [source && quoted(source), published_at && dateAndTime(new Date(published_at))];
}

export function storyCounts(articles, outlets, clusters) {
  return [count(articles, "article"), outlets && count(outlets, "outlet"), clusters > 1 && count(clusters, "development")];
}

function clusterRow({ center, size, sources }) {
  const sizeMark = el("span", { class: "size", title: `${count(size, "article")} in this cluster` }, `×${number(size)}`);
  return el("li", {}, sizeMark, el("div", {}, titleLink({ article: center.event_id }, center.title), note(quoted(sources.join(", ")))));
}

export function bigStoryRow({ story_id, best, articles, source_count, cluster_count, clusters }) {
  const others = clusters.filter((cluster) => cluster.center.title !== best.title).slice(0, clusters.length > 1 ? 2 : 0);
  const counts = note(...storyCounts(articles, source_count, cluster_count));
  return el("li", { class: "story" }, titleLink({ story: story_id }, best.title), counts, el("ol", {}, others.map(clusterRow)));
}

export function storyRow({ story_id, best, latest, excerpt, sources, article_count, source_count, cluster_count }) {
  const isLater = latest && latest.title !== best.title && cluster_count > 1 && !(latest.published_at < best.published_at);
  const outlets = source_count > 1 && quoted(sources.slice(0, 8).join(", "));
  return el(
    "li",
    { class: "story" },
    el("p", { class: "reach" }, storyCounts(article_count, source_count, cluster_count).filter(Boolean).join(" · ")),
    el("h3", {}, titleLink({ story: story_id }, best.title || excerpt)),
    note(...byline(best)),
    excerpt && el("p", { class: "excerpt" }, quoted(excerpt)),
    isLater && el("p", { class: "latest" }, el("strong", {}, "Latest "), link({ article: latest.event_id }, quoted(latest.title))),
    outlets && el("p", { class: "note outlets" }, outlets),
  );
}

export function sourceRow({ source, articles, repeats, repeated, flaws, most }) {
  const whom = Object.entries(repeated).sort((a, b) => b[1] - a[1]);
  const names = whom.flatMap(([name, times], at) => [at ? ", " : ": ", quoted(name), `\u00a0×${number(times)}`]);
  const repeating = repeats > 0 && el("span", {}, `${number(repeats)} of ${number(articles)} repeat others`, names);
  const flawed = Object.entries(flaws).map(([flaw, times]) =>
    el("span", { class: "flaw" }, `${FLAWS[flaw]} in ${number(times)} of ${number(articles)}`),
  );
  const about = el("div", {}, el("p", { class: "name" }, link({ source }, quoted(source))), note(repeating, ...flawed));
  return el("li", { class: "source" }, about, repeats > 0 && [bar(["duplicate", repeats / most]), el("strong", {}, number(repeats))]);
}

export function deadLetterRow({ id, time, cause, detail, origin, excerpt, withdrawn }) {
  const name = link({ letter: id }, el("code", { class: "cause" }, cause), " ", quoted(withdrawn ? "of a withdrawn page" : detail));
  name.className = "title";
  return el("li", { class: "dead-letter" }, name, note(clock(time), quoted(origin)), excerpt && el("pre", {}, excerpt));
}
