import { bar, byId, el, showRows } from "./dom.js";
import { VERDICTS, bytes, count, duration, number, percent } from "./format.js";
import { bigStoryRow, deadLetterRow, sourceRow } from "./rows.js";

export function showHealth(health, problems) {
  const row = ({ summary, detail, level }) => el("p", { class: `problem ${level}` }, el("strong", {}, `${summary}. `), detail);
  showRows(byId("problems"), problems, row);
  byId("health").textContent = health.summary;
  byId("health").className = `health ${health.level}`;
  document.title = health.level === "ok" ? "newsfold" : `${health.summary} – newsfold`;
}

function showFigure(id, figure, remark) {
  byId(id).querySelector(".figure").textContent = figure ?? "–";
  byId(id).querySelector(".note").textContent = remark ?? "unknown";
}

const waiting = ({ messages }) => (messages ? `${count(messages, "message")} waiting` : "caught up");

function topicRow(lag) {
  const state = lag.messages ? `${number(lag.messages)} waiting, ${duration(lag.seconds)}` : "caught up";
  return el("li", {}, el("span", {}, lag.topic), el("span", {}, state));
}

export function showStatus({ name, time, lag, members, index }, { slots }) {
  byId("name").textContent = name;
  showFigure("lag", lag && duration(lag.seconds), lag && waiting(lag));
  showRows(byId("topics"), lag?.topics.length > 1 ? lag.topics : [], topicRow);
  const lastMinute = slots.filter((slot) => slot.time > time - 60);
  const [unique, related, dropped] = VERDICTS.map((verdict) => lastMinute.reduce((sum, slot) => sum + slot[verdict], 0));
  showFigure("rate", lag && number(unique + related + dropped), lag && `${number(unique + related)} kept, ${number(dropped)} dropped`);
  const held = members?.reduce((sum, member) => sum + member.partitions.length, 0);
  showFigure("workers", members && number(members.length), lag && `on ${held} of ${count(lag.partitions.length, "partition")}`);
  const limit = index?.max_bytes ? ` of ${bytes(index.max_bytes)}` : "";
  const memory = index?.used_bytes ? `Redis uses ${bytes(index.used_bytes)}${limit}` : index && "articles";
  showFigure("index", index && number(index.articles), memory);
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

export function showLists({ stories, sources, dead_letters, dead_letter_count }) {
  showRows(byId("stories"), stories, bigStoryRow);
  showRows(byId("sources"), sources.map((source) => ({ ...source, most: sources[0].repeats })), sourceRow);
  showRows(byId("dead-letters"), dead_letters, deadLetterRow);
  byId("dead-letter-count").textContent = dead_letter_count ? `All ${number(dead_letter_count)}` : "";
}
