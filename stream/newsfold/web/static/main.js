import { get } from "./api.js";
import { drawLag, drawThroughput } from "./charts.js";
import { byId } from "./dom.js";
import { showLists, showProblems, showShares, showStatus } from "./panels.js";
import { startReader } from "./reader.js";

const REFRESH_MS = 2000;
const TIMEOUT_MS = 10000;
const NO_SERVER = { summary: "newsfold serve does not answer", detail: "What this page shows is out of date." };

let latest = null;

const chosen = (id) => byId(id).querySelector("[aria-pressed=true]").value;
const paused = () => byId("pause").ariaPressed === "true";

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

async function refresh({ lists }) {
  const verdict = chosen("filter");
  try {
    latest = await get("v1/overview", verdict ? { verdict } : {}, AbortSignal.timeout(TIMEOUT_MS));
  } catch {
    return showProblems([NO_SERVER]);
  }
  showProblems(latest.status.problems);
  showStatus(latest.status);
  showShares(latest.verdicts);
  drawCharts();
  if (lists && verdict === chosen("filter")) showLists(latest);
}

async function keepRefreshing() {
  if (!document.hidden || !latest) await refresh({ lists: !paused() });
  setTimeout(keepRefreshing, REFRESH_MS);
}

offerChoices("span", drawCharts);
offerChoices("filter", () => refresh({ lists: true }));
byId("pause").addEventListener("click", () => {
  byId("pause").ariaPressed = !paused();
});
addEventListener("resize", drawCharts);
startReader();
keepRefreshing();
