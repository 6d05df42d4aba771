import { get } from "./api.js";
import { drawLag, drawThroughput } from "./charts.js";
import { byId, showRows } from "./dom.js";
import { showHealth, showLists, showShares, showStatus } from "./panels.js";
import { startReader } from "./reader.js";
import { articleRow } from "./rows.js";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 15000;
const ROWS = 25;
const NO_SERVER = { level: "failing", summary: "newsfold serve does not answer", detail: "What this page shows is out of date." };

let latest = null;
let turn = 0;
const stream = { pages: [], next: null }; // each page's `after`, but the first's

const chosen = (id) => byId(id).querySelector("[aria-pressed=true]").value;

function offerChoices(id, onChoice) {
  const buttons = [...byId(id).children];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = other === button;
      onChoice();
    });
  }
}

function drawCharts() {
  if (!latest) return;
  const span = Number(chosen("span"));
  drawThroughput(byId("throughput-chart"), latest.throughput, latest.status.time, span);
  drawLag(byId("lag-chart"), latest.lag, latest.status.time, span);
}

function showStream({ articles, next }) {
  showRows(byId("stream"), articles, articleRow);
  stream.next = next;
  byId("newer").disabled = !stream.pages.length;
  byId("older").disabled = !next;
  byId("page").textContent = stream.pages.length ? `Page ${stream.pages.length + 1}` : "";
}

async function refresh({ lists }) {
  const own = lists && ++turn;
  const filter = chosen("filter");
  const query = { [filter === "closest" ? "order" : "verdict"]: filter, after: stream.pages.at(-1), limit: ROWS };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let page;
  try {
    [latest, page] = await Promise.all([get("v1/overview", {}, signal), lists && get("v1/articles", query, signal)]);
  } catch {
    return showHealth(NO_SERVER, [NO_SERVER]);
  }
  showHealth(latest.status.health, latest.status.problems);
  showStatus(latest.status, latest.throughput);
  showShares(latest.verdicts);
  drawCharts();
  if (lists && own === turn) {
    showStream(page);
    showLists(latest);
  }
}

async function keepRefreshing() {
  if (!document.hidden || !latest) await refresh({ lists: byId("pause").ariaPressed !== "true" });
  setTimeout(keepRefreshing, REFRESH_MS);
}

function turnTo(pages) {
  stream.pages = pages;
  byId("stream").scrollTop = 0;
  refresh({ lists: true });
}

offerChoices("span", drawCharts);
offerChoices("filter", () => turnTo([]));
byId("older").addEventListener("click", () => turnTo([...new Set([...stream.pages, stream.next])]));
byId("newer").addEventListener("click", () => turnTo(stream.pages.slice(0, -1)));
byId("pause").addEventListener("click", () => {
  byId("pause").ariaPressed = byId("pause").ariaPressed !== "true";
});
addEventListener("resize", drawCharts);
startReader(() => refresh({ lists: true }));
keepRefreshing();
