// These functions put text on the page as text nodes, and never parse it.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Han characters differ in shape by language, and Korean wraps between words only. */
function languageOf(text) {
  if (/\p{Script=Hangul}/u.test(text)) return "ko";
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text)) return "ja";
  return /\p{Script=Han}/u.test(text) ? "zh" : null;
}

/** A crawler's text, kept from turning the writing direction of what stands beside it. */
export function quoted(text) {
  return el("bdi", { lang: languageOf(text) }, text);
}

/** A link that opens in the reader, as `link({ story: id }, "text")`. */
export function link(view, ...children) {
  return el("a", { href: `#${new URLSearchParams(view)}` }, ...children);
}

export function titleLink(view, title) {
  const node = link(view, quoted(title || "(no title)"));
  node.className = "title";
  return node;
}

export function button(label, onClick, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", onClick);
  return node;
}

export function problem(text) {
  return el("p", { class: "problem", role: "alert" }, text);
}

export function badge(verdict, label = verdict) {
  return el("span", { class: `badge ${verdict}` }, label);
}

/** Says why an answer may lack something, if it may. */
export function shortfall({ incomplete }) {
  return incomplete && el("p", { class: "problem warning" }, incomplete);
}

export function note(...parts) {
  const given = parts.filter(Boolean);
  return el("p", { class: "note" }, given.flatMap((part, at) => (at ? [" · ", part] : [part])));
}

export function bar(...parts) {
  const pieces = parts.map(([kind, share]) => {
    const piece = el("span", { class: kind });
    piece.style.width = `${share * 100}%`;
    return piece;
  });
  return el("div", { class: "bar" }, pieces);
}

const shown = new WeakMap();

/** Show one row for each item. An unchanged row stays in place, and keeps its selection. The focus stays in the list. */
export function showRows(list, items, makeRow) {
  const before = shown.get(list) ?? new Map();
  const rows = new Map();
  for (const item of items) {
    const key = JSON.stringify(item);
    rows.set(key, before.get(key) ?? makeRow(item));
  }
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  for (const [key, row] of before) if (!rows.has(key)) row.remove();
  [...rows.values()].forEach((row, at) => {
    if (list.children[at] !== row) list.insertBefore(row, list.children[at] ?? null);
  });
  shown.set(list, rows);
  if (focused >= 0 && !list.contains(document.activeElement)) {
    (list.children[focused] ?? list.lastElementChild)?.querySelector("a")?.focus({ preventScroll: true });
  }
}
