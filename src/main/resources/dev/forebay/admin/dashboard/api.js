// The admin API. Its URL is relative, so that the dashboard also works under a proxy's path prefix.

const TOKEN_KEY = "forebay.token";
const STATUS_DEADLINE_MS = 8_000;
const DEADLINE_MS = 60_000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** A reviver under which a payload's numbers stringify as they were written, where the browser can. */
export const keepingDigits = (_key, value, context) =>
  typeof value === "number" && context && context.source !== String(value) ? JSON.rawJSON(context.source) : value;

const MAY_HAVE_APPLIED = "The change may have been applied.";

/**
 * Fails with a sentence to show. The error has `status` and `code` if the gateway refused, and is `inDoubt` if a
 * change may have been made all the same.
 */
export async function call(method, segments, query = {}, { body, reviver, headers } = {}) {
  if (segments.some((segment) => /^\.\.?$/.test(segment))) {
    throw new Error("A browser cannot ask for a name that is only one or two dots.");
  }
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const isChange = method !== "GET" && !body?.dryRun;
  const unanswered = (why, more) =>
    Object.assign(new Error(isChange ? `${MAY_HAVE_APPLIED} ${why}` : why), { inDoubt: isChange, ...more });
  let response;
  let reply;
  try {
    response = await fetch(`admin/v1/${segments.map(encodeURIComponent).join("/")}?${parameters}`, {
      method,
      cache: "no-store",
      headers: {
        Authorization: `Bearer ${token.get()}`,
        ...(body && { "Content-Type": "application/json" }),
        ...headers,
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(segments[0] === "status" ? STATUS_DEADLINE_MS : DEADLINE_MS),
    });
    const text = await response.text();
    reply = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text, reviver) : null;
  } catch (cause) {
    throw unanswered("The gateway did not answer", { cause });
  }
  if (response.ok && reply) return reply;
  // Only the gateway's own word says what has become of a change. A proxy may have given up after passing it on.
  if (!reply?.code) throw unanswered(`HTTP ${response.status} came in place of the gateway's answer`);
  throw Object.assign(new Error(reply.detail), { status: response.status, code: reply.code, inDoubt: reply.inDoubt });
}
