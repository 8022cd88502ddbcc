import { githubSignature } from "../github-signature.mjs";

// Real senders give up after about this long.
const PATIENCE_MS = 3000;

/** Sends numbered, signed webhooks at a steady rate, never retries, and keeps every reply. */
export class Sender {
  /** In order of arrival: { number, acknowledged, status, millis }. */
  replies = [];
  #requests = [];
  #timer;
  #url;
  #secret;

  constructor(url, secret) {
    this.#url = url;
    this.#secret = secret;
  }

  start(perSecond) {
    this.#timer = setInterval(() => this.#requests.push(this.#send(this.#requests.length)), 1000 / perSecond);
  }

  async stop() {
    clearInterval(this.#timer);
    await Promise.all(this.#requests);
  }

  async #send(number) {
    const body = JSON.stringify({ number });
    const startedAt = performance.now();
    const outcome = await this.#post(body).catch(() => ({ acknowledged: false, status: "unanswered" }));
    this.replies.push({ number, ...outcome, millis: performance.now() - startedAt });
  }

  async #post(body) {
    const response = await fetch(this.#url, {
      method: "POST",
      body,
      // No delivery id: with one, deduplication could hide a job that was enqueued twice.
      headers: {
        "content-type": "application/json",
        "x-github-event": "push",
        ...githubSignature(this.#secret, body),
      },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    await response.arrayBuffer();
    return { acknowledged: response.ok, status: response.headers.get("forebay-status") };
  }
}
