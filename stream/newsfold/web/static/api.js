/** The JSON at one of this server's paths. A refusal becomes an Error with the server's reason. */
export async function get(path, parameters = {}, signal = undefined) {
  const url = new URL(path, location.origin + location.pathname);
  url.search = new URLSearchParams(parameters);
  const response = await fetch(url, { signal });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}
