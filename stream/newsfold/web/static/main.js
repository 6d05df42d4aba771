import { get } from "./api.js";
import { drawLag, drawThroughput } from "./charts.js";
import { byId, showRows } from "./dom.js";
import { offerCategories, showFront, startFront } from "./front.js";
import { showHealth, showLists, showShares, showStatus } from "./panels.js";
import { dropWithdrawnText, startReader } from "./reader.js";
import { articleRow } from "./rows.js";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 15000;
const ROWS = 25;
const NO_SERVER = { level: "failing", summary: "newsfold serve does not answer", detail: "What this page shows is out of date." };

const isFront = new URLSearchParams(location.search).get("view") === "top";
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
  if (!latest || isFront) return;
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

async function showStreamPage(signal) {
  const own = ++turn;
  const filter = chosen("filter");
  const query = { [filter === "closest" ? "order" : "verdict"]: filter, after: stream.pages.at(-1), limit: ROWS };
  const page = await get("v1/articles", query, signal);
  if (own !== turn) return;
  if (page.articles.length || !stream.pages.length) return showStream(page);
  stream.pages.pop(); // all of this page has left the list
  return showStreamPage(signal);
}

/** Even a paused list drops the text of a page that has been withdrawn. */
async function refresh({ lists, isAsked = false }) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const overview = await get("v1/overview", {}, signal);
    const hasErased = latest && overview.erasures !== latest.erasures;
    latest = overview;
    if (hasErased) dropWithdrawnText();
    document.body.dataset.writing = latest.writing;
    if (isFront) {
      offerCategories(latest.categories);
      await showFront({ atOnce: hasErased || isAsked });
    } else if (lists || hasErased) {
      showLists(latest);
      await showStreamPage(signal);
    }
  } catch (error) {
    const failure = { ...NO_SERVER, ...(error.status && { summary: "The page cannot be updated", detail: error.message }) };
    return showHealth(failure, [failure]);
  }
  const { health, problems } = latest.status;
  const isStillReading = latest.incomplete && !problems.some((each) => each.kind === "kafka");
  const reading = { level: "warning", summary: "The lists are not complete", detail: latest.incomplete };
  showHealth(health, isStillReading ? [...problems, reading] : problems);
  showStatus(latest.status, latest.throughput);
  showShares(latest.verdicts);
  drawCharts();
}

async function keepRefreshing() {
  if (!document.hidden || !latest) await refresh({ lists: byId("pause").ariaPressed !== "true" });
  setTimeout(keepRefreshing, REFRESH_MS);
}

async function turnTo(pages) {
  stream.pages = pages;
  byId("stream").scrollTop = 0;
  const pressed = document.activeElement;
  await refresh({ lists: true });
  if (pressed.disabled) byId("stream").querySelector("a")?.focus(); // a button loses the focus at the list's end
}

offerChoices("span", drawCharts);
offerChoices("filter", () => turnTo([]));
byId("older").addEventListener("click", () => turnTo([...new Set([...stream.pages, stream.next])]));
byId("newer").addEventListener("click", () => turnTo(stream.pages.slice(0, -1)));
byId("pause").addEventListener("click", () => {
  byId("pause").ariaPressed = byId("pause").ariaPressed !== "true";
});
addEventListener("resize", drawCharts);
byId(isFront ? "front" : "pipeline").hidden = false;
byId(isFront ? "to-top" : "to-pipeline").ariaCurrent = "page";
if (isFront) startFront();
startReader(() => refresh({ lists: true, isAsked: true }));
keepRefreshing();
