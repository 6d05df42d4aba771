import { svg } from "./dom.js";
import { VERDICTS, clock, compact, count, duration, number } from "./format.js";

const MARGIN = { left: 50, right: 2, top: 8, bottom: 20 };
const BARS = 60;
const LAG_CEILINGS = [2, 4, 10, 20, 40, 60, 240, 600, 1200, 2400, 3600, 14400, 43200, 86400];
const LONGEST_GAP = 20; // seconds without a reading that a line may bridge

function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}

/** Clear the chart, draw its axes, and return the functions from time and value to position. */
function drawAxes(chart, from, to, ceiling, label) {
  const { width, height } = chart.getBoundingClientRect();
  const plotWidth = Math.max(width - MARGIN.left - MARGIN.right, 0);
  const x = (time) => MARGIN.left + ((time - from) / (to - from)) * plotWidth;
  const y = (value) => height - MARGIN.bottom - (value / ceiling) * (height - MARGIN.top - MARGIN.bottom);
  chart.replaceChildren();
  for (const value of [0, ceiling / 2, ceiling]) {
    chart.append(
      svg("line", { x1: x(from), x2: x(to), y1: y(value), y2: y(value) }),
      svg("text", { x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end" }, label(value)),
    );
  }
  const step = (to - from) / 5;
  for (let time = Math.ceil(from / step) * step; time < to - step / 3; time += step) {
    const minute = new Date(time * 1000).toLocaleTimeString("sv", { timeStyle: "short" });
    chart.append(svg("text", { x: x(time), y: height - 3, "text-anchor": "middle" }, minute));
  }
  return { x, y };
}

/** Shade the time that nothing is known of, so that it is not taken for zero. */
function shadeUnknown(chart, { x, y }, from, until, ceiling) {
  if (until <= from) return;
  const width = x(until) - x(from);
  chart.append(svg("rect", { class: "unknown", x: x(from), y: y(ceiling), width, height: y(0) - y(ceiling) }));
  if (width > 110) {
    chart.append(svg("text", { x: x(from) + width / 2, y: y(ceiling * 0.72), "text-anchor": "middle" }, "not measured"));
  }
}

export function drawThroughput(chart, { slots, since }, now, span) {
  const step = span / BARS;
  const to = (Math.floor(now / step) + 1) * step;
  const from = to - span;
  const bars = Array.from({ length: BARS }, () => ({ unique: 0, related: 0, duplicate: 0, all: 0 }));
  for (const slot of slots) {
    const bar = bars[Math.floor((slot.time - from) / step)];
    for (const verdict of bar ? VERDICTS : []) {
      bar[verdict] += slot[verdict];
      bar.all += slot[verdict];
    }
  }
  const peak = Math.max(...bars.map((bar) => bar.all));
  const ceiling = roundUp(Math.max(peak, 4));
  const axes = drawAxes(chart, from, to, ceiling, compact);
  const { x, y } = axes;
  shadeUnknown(chart, axes, from, since, ceiling);
  bars.forEach((bar, at) => {
    const start = from + at * step;
    const counts = VERDICTS.map((verdict) => `${number(bar[verdict])} ${verdict}`).join(", ");
    const group = svg("g", {}, svg("title", {}, `${clock(start)}: ${counts}`));
    let top = 0;
    for (const verdict of VERDICTS.filter((name) => bar[name])) {
      top += bar[verdict];
      const width = (x(start + step) - x(start)) * 0.8;
      group.append(svg("rect", { class: verdict, x: x(start), y: y(top), width, height: y(0) - y(bar[verdict]) }));
    }
    chart.append(group);
  });
  chart.previousElementSibling.textContent = `Articles judged in each ${duration(step)}`;
  chart.setAttribute("aria-label", `Throughput, at most ${count(peak, "article")} in ${duration(step)}`);
}

/** The readings, cut where Kafka did not answer. */
function unbrokenRuns(readings) {
  const runs = [];
  readings.forEach((reading, at) => {
    if (at === 0 || reading.time - readings[at - 1].time > LONGEST_GAP) runs.push([]);
    runs.at(-1).push(reading);
  });
  return runs;
}

export function drawLag(chart, history, now, span) {
  const from = now - span;
  const readings = history.filter((reading) => reading.time >= from);
  const peak = Math.max(0, ...readings.map((reading) => reading.seconds));
  const ceiling = LAG_CEILINGS.find((seconds) => seconds >= peak) ?? roundUp(peak / 86400) * 86400;
  const axes = drawAxes(chart, from, now, ceiling, duration);
  const { x, y } = axes;
  let known = from;
  for (const run of unbrokenRuns(readings)) {
    if (run[0].time - known > LONGEST_GAP) shadeUnknown(chart, axes, known, run[0].time, ceiling);
    known = run.at(-1).time;
    const points = run.map((reading) => `${x(reading.time)},${y(reading.seconds)}`).join(" ");
    chart.append(
      svg("polygon", { class: "area", points: `${x(run[0].time)},${y(0)} ${points} ${x(known)},${y(0)}` }),
      svg("polyline", { points }),
    );
  }
  if (now - known > LONGEST_GAP) shadeUnknown(chart, axes, known, now, ceiling);
  chart.setAttribute("aria-label", `Lag, at most ${duration(peak)}`);
}
