import { articleLink, badge, bar, byId, el, note, quoted, showRows } from "./dom.js";
import { REASONS, VERDICTS, bytes, clock, count, duration, number, percent } from "./format.js";

export function showProblems(problems) {
  const row = ({ summary, detail }) => el("p", { class: "problem" }, el("strong", {}, `${summary}. `), detail);
  showRows(byId("problems"), problems, row);
  byId("health").textContent = problems.length ? problems[0].summary : "Running";
  byId("health").className = `health ${problems.length ? "down" : "up"}`;
}

function showFigure(id, figure, remark) {
  byId(id).querySelector(".figure").textContent = figure ?? "–";
  byId(id).querySelector(".note").textContent = remark ?? "unknown";
}

export function showStatus({ name, lag, rates, members, index }) {
  byId("name").textContent = name;
  const waiting = lag && (lag.messages ? `${count(lag.messages, "message")} waiting` : "caught up");
  showFigure("lag", lag && duration(lag.seconds), waiting);
  showFigure("rate", rates && number(rates.processed * 60), rates && `${number(rates.input * 60)} a minute coming in`);
  const held = members?.reduce((sum, member) => sum + member.partitions.length, 0);
  showFigure("workers", members && number(members.length), lag && `on ${held} of ${count(lag.partitions.length, "partition")}`);
  const limit = index?.max_bytes ? ` of ${bytes(index.max_bytes)}` : "";
  showFigure("index", index && number(index.articles), index && `Redis uses ${bytes(index.used_bytes)}${limit}`);
}

export function showShares(verdicts) {
  const total = VERDICTS.reduce((sum, verdict) => sum + verdicts[verdict], 0);
  const shares = VERDICTS.map((verdict) => [verdict, verdicts[verdict] / (total || 1)]);
  const keys = shares.map(([verdict, share]) =>
    el("span", { class: `key ${verdict}` }, el("strong", {}, total ? percent(share) : ""), ` ${verdict}`),
  );
  const base = el("span", { class: "note" }, total ? `of the last ${count(total, "article")}` : "");
  byId("shares").replaceChildren(bar(...shares), el("p", { class: "legend" }, keys, base));
}

export function articleRow({ event_id, verdict, reason, title, source, match, time }) {
  const why = match && el("span", {}, `${REASONS[reason]} `, quoted(match.title || "an earlier article"));
  const about = note(time && clock(time), source && quoted(source), why);
  return el("li", { class: "article" }, badge(verdict), el("div", {}, articleLink(event_id, title), about));
}

function clusterRow({ center, size, sources }) {
  const names = sources.length > 0 && quoted(sources.join(", "));
  const sizeMark = el("span", { class: "size", title: `${count(size, "article")} in this cluster` }, `×${number(size)}`);
  return el("li", {}, sizeMark, el("div", {}, articleLink(center.event_id, center.title), note(names)));
}

function storyRow({ articles, cluster_count, clusters }) {
  const more = cluster_count > clusters.length && note(`and ${count(cluster_count - clusters.length, "more cluster")}`);
  const heading = el("h3", {}, count(articles, "article"), el("span", { class: "note" }, ` in ${count(cluster_count, "cluster")}`));
  return el("li", { class: "story" }, heading, el("ol", {}, clusters.map(clusterRow)), more);
}

function sourceRow({ source, articles, repeats, most_repeated }) {
  const share = repeats / articles;
  const whom = most_repeated && el("span", {}, "mostly of ", quoted(most_repeated));
  const about = el("div", {}, el("p", { class: "name" }, quoted(source)), note(`${number(repeats)} of ${number(articles)}`, whom));
  return el("li", { class: "source" }, about, bar(["duplicate", share]), el("strong", {}, percent(share)));
}

function deadLetterRow({ time, cause, detail, origin, excerpt }) {
  const why = el("p", {}, el("code", { class: "cause" }, cause), " ", quoted(detail));
  return el("li", { class: "dead-letter" }, why, note(clock(time), origin), excerpt && el("pre", {}, excerpt));
}

export function showLists({ articles, stories, sources, dead_letters }) {
  showRows(byId("stream"), articles, articleRow);
  showRows(byId("stories"), stories, storyRow);
  showRows(byId("sources"), sources, sourceRow);
  showRows(byId("dead-letters"), dead_letters, deadLetterRow);
}
