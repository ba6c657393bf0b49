// Calls the page's own server: a GET, or a POST of `body` as JSON. `options` go to `fetch`.
// A refusal is thrown as an Error with the server's message and `status`. With no answer, `status` is 0.
export async function call(path, body, { seconds = 60, ...options } = {}) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let reply, content;
  try {
    reply = await fetch(`api/${path}`, { signal: AbortSignal.timeout(seconds * 1000), ...post, ...options });
    content = await reply.json();
  } catch (error) {
    const late = error.name === "TimeoutError";
    const message = late ? `the server has not answered in ${seconds} seconds` : "the server does not answer";
    throw Object.assign(new Error(message, { cause: error }), { status: 0 });
  }
  if (!reply.ok) throw Object.assign(new Error(content.error), { status: reply.status });
  return content;
}

export const byId = (id) => document.getElementById(id);

// Strings among `children` stay text.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
