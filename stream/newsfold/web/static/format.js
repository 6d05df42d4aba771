export const VERDICTS = ["unique", "related", "duplicate"];

export const REASONS = {
  new: "nothing earlier on this story",
  follow_up: "follows up",
  same_report: "same report as",
  copy: "copy of",
  exact_copy: "exact copy of",
  recrawl: "re-crawl of",
  revision: "revision of",
  released: "released, after it was dropped for",
};

export const FLAWS = { wall: "a paywall or notice for a text", error_title: "an error page", garbled: "garbled text" };

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

export function duration(seconds) {
  if (seconds < 120) return `${number(seconds)} s`;
  if (seconds < 2 * 3600) return `${number(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${number(seconds / 3600)} h`;
  return `${number(seconds / 86400)} days`;
}

export function bytes(value) {
  return value < 2 ** 30 ? `${number(value / 2 ** 20)} MiB` : `${number(value / 2 ** 30)} GiB`;
}

// Swedish writes dates as ISO 8601 does. Midnight is left out, as it mostly means that only the day is known.
export const dateAndTime = (date) => date.toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }).replace(" 00:00", "");

/** The time of day, with the date if that is not today. */
export function clock(epochSeconds) {
  const date = new Date(epochSeconds * 1000);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString("sv") : dateAndTime(date);
}
