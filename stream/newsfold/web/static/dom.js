// Everything reaches the page through these functions, as text nodes. Nothing is ever parsed as HTML.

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
export function languageOf(text) {
  if (/\p{Script=Hangul}/u.test(text)) return "ko";
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text)) return "ja";
  return /\p{Script=Han}/u.test(text) ? "zh" : null;
}

/** A crawler's text, kept from turning the writing direction of what stands beside it. */
export function quoted(text) {
  return el("bdi", { lang: languageOf(text) }, text);
}

export function articleLink(eventId, title) {
  return el("a", { class: "title", href: `#${new URLSearchParams({ article: eventId })}` }, quoted(title || "(no title)"));
}

/** Only a web address becomes a link. */
export function outsideLink(url) {
  if (!/^https?:\/\//i.test(url)) return el("span", { class: "url" }, quoted(url));
  return el("a", { class: "url", href: url, target: "_blank", rel: "noopener noreferrer" }, quoted(url));
}

export function badge(verdict) {
  return el("span", { class: `badge ${verdict}` }, verdict);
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

/** Show one row for each item. An unchanged row stays in place, and keeps its focus and selection. */
export function showRows(list, items, makeRow) {
  const before = shown.get(list) ?? new Map();
  const rows = new Map();
  for (const item of items) {
    const key = JSON.stringify(item);
    rows.set(key, before.get(key) ?? makeRow(item));
  }
  for (const [key, row] of before) if (!rows.has(key)) row.remove();
  [...rows.values()].forEach((row, at) => {
    if (list.children[at] !== row) list.insertBefore(row, list.children[at] ?? null);
  });
  shown.set(list, rows);
}
