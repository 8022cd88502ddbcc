// A request is `{ path, headers, jobs, send }`, where `send` writes the body to the outgoing message.
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { githubSignature } from "../../../scripts/lib/github-signature.mjs";
import { TOKEN } from "../launch-gateway.mjs";

export const SECRET = "overload-webhook-secret";
const AS_PRODUCER = { authorization: `Bearer ${TOKEN}` };
const HOOK = "/hooks/github";
export const KB = 2 ** 10;
export const MB = 2 ** 20;
const PIECE = Buffer.alloc(64 * KB, "x");

function whole(path, headers, body, jobs) {
  return { path, headers: { ...headers, "content-length": body.length }, jobs, send: (message) => message.end(body) };
}

export function webhook(bytes, source = "github", routes = 1) {
  // Postgres would compress a repeated character to nothing.
  const noise = createHash("shake256", { outputLength: bytes / 2 - 6 }).digest("hex");
  const body = Buffer.from(JSON.stringify({ noise }));
  return whole(`/hooks/${source}`, { "x-github-event": "push", ...githubSignature(SECRET, body) }, body, routes);
}

export function arrayOfSmallJobs(count) {
  const body = Buffer.from(JSON.stringify(Array.from({ length: count }, (_, n) => ({ name: "import", data: { n } }))));
  return whole("/v1/queues/jobs/jobs", AS_PRODUCER, body, count);
}

export function arrayOfEvents(count, routes) {
  const body = Buffer.from(JSON.stringify(Array.from({ length: count }, (_, n) => ({ data: { n } }))));
  return whole(`/v1/topics/to-${routes}/events`, AS_PRODUCER, body, count * routes);
}

/** The text of a request with no credential, up to where it stops. */
export function headWith(headerCount, { isFinished }) {
  const headers = Array.from({ length: headerCount }, (_, n) => `x-padding-${n}: 0123456789\r\n`).join("");
  return `POST ${HOOK} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 100\r\n${headers}${isFinished ? "\r\n" : ""}`;
}

export function gzipThatInflatesTo(bytes) {
  return whole(HOOK, { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(bytes, "x")), 0);
}

/** Sends as fast as the gateway reads. */
export function flood(bytes, { isDeclared }) {
  const headers = isDeclared ? { "content-length": bytes } : {};
  return {
    path: HOOK,
    headers,
    jobs: 0,
    send: (message) => Readable.from(Array(bytes / PIECE.length).fill(PIECE)).pipe(message),
  };
}

/** Declares 4 MB, sends so much of it at once, and then a byte a second. */
export function trickleAfter(bytes) {
  const head = Buffer.alloc(bytes, "x");
  async function send(message) {
    for (let piece = head; !message.destroyed; piece = "x") {
      message.write(piece);
      await sleep(1000);
    }
  }
  return { path: HOOK, headers: { "content-length": 4 * MB }, jobs: 0, send };
}
