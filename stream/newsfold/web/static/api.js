// The one place where text is parsed as HTML. The server's templates have escaped it.
const rendered = window.trustedTypes?.createPolicy("rendered", { createHTML: (html) => html });

/** A refusal becomes an Error with the server's reason and status. */
async function ask(path, parameters, options) {
  const url = new URL(path, location.origin + location.pathname);
  url.search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(url, options);
  if (response.status === 200) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export async function get(path, parameters = {}, signal = undefined) {
  return (await ask(path, parameters, { signal })).json();
}

export async function getElement(path, parameters, signal) {
  const html = await (await ask(path, parameters, { signal })).text();
  return new DOMParser().parseFromString(rendered?.createHTML(html) ?? html, "text/html").body.firstElementChild;
}

export async function post(path, body, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return (await ask(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
