// The rows of every list, on the front of the page and in the reader.

import { badge, bar, el, link, note, quoted, titleLink } from "./dom.js";
import { FLAWS, REASONS, clock, count, number } from "./format.js";

export function articleRow(article, { tag = "li", time = article.time } = {}) {
  const { event_id, verdict, reason, title, source, compared, match, score, flaw, withdrawn } = article;
  const why = match && el("span", {}, `${REASONS[reason]} `, quoted((compared ?? match).title || "an earlier article"));
  const isScored = verdict === "duplicate" && ["copy", "same_report", "follow_up"].includes(reason);
  const warning = flaw && el("span", { class: "flaw" }, FLAWS[flaw]);
  const about = note(time && clock(time), source && quoted(source), warning, isScored && `score ${score?.toFixed(2)}`, why);
  const name = titleLink({ article: event_id }, withdrawn ? "Withdrawn" : title);
  name.classList.toggle("gone", withdrawn);
  return el(tag, { class: "article" }, badge(verdict), el("div", {}, name, about));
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

export function storyRow({ story_id, best, latest, article_count, source_count, cluster_count }) {
  const newest = latest && latest.event_id !== best.event_id && cluster_count > 1 && el("span", {}, "latest: ", quoted(latest.title));
  const counts = note(...storyCounts(article_count, source_count, cluster_count), newest);
  return el("li", { class: "story" }, titleLink({ story: story_id }, best.title), counts);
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
