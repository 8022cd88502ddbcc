import { Agent, request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { median, percentile } from "../statistics.mjs";

const REPLY_TIMEOUT_MS = 30_000;
// Below the gateway's `maxConnections`, beyond which it may hang up without a reply.
const MAX_IN_FLIGHT = 8000;
const TICK_MS = 5;
const RETRY_AFTER_MS = 1000;

function storedJobs(request, status, body) {
  if (status < 300) {
    return request.jobs;
  }
  // A 503 can still list some jobs of an array as stored.
  return status === 503 ? (JSON.parse(body).jobs ?? []).filter((job) => job.status !== "failed").length : 0;
}

/** Sends requests to the gateway over connections of its own, and counts what comes of them. */
export class Sender {
  sent = 0;
  sentJobs = 0;
  acknowledgedJobs = 0;
  /** By status, or by what was wrong with the reply. */
  replies = {};
  #agent = new Agent({ keepAlive: true, maxFreeSockets: MAX_IN_FLIGHT });
  #latencies = [];
  #port;

  constructor(port) {
    this.#port = port;
  }

  get medianMs() {
    return median(this.#latencies);
  }

  get p99Ms() {
    return percentile(this.#latencies, 0.99);
  }

  /** Resolves to whether the answer was 2xx. */
  async send(request) {
    const startedAt = performance.now();
    this.sent++;
    this.sentJobs += request.jobs;
    const outcome = await this.#post(request).then(
      ({ status, headers, body }) => {
        const stored = storedJobs(request, status, body);
        this.acknowledgedJobs += stored;
        if (status === 503 && stored > 0) {
          return "503, partly stored";
        }
        if (status === 503 && headers["retry-after"] !== `${RETRY_AFTER_MS / 1000}`) {
          return "503 without Retry-After";
        }
        return status < 300 ? "2xx" : `${status}`;
      },
      (error) => error.code ?? error.message,
    );
    this.replies[outcome] = (this.replies[outcome] ?? 0) + 1;
    this.#latencies.push(performance.now() - startedAt);
    return outcome === "2xx";
  }

  /** Each connection waits for its reply, and for `Retry-After`. Resolves to the 2xx replies per second. */
  async saturate(request, { connections, seconds }) {
    const startedAt = performance.now();
    let accepted = 0;
    const keepSending = async () => {
      while (performance.now() - startedAt < seconds * 1000) {
        const isAccepted = await this.send(request);
        const isInTime = performance.now() - startedAt < seconds * 1000;
        accepted += isAccepted && isInTime ? 1 : 0;
        if (!isAccepted && isInTime) {
          await sleep(RETRY_AFTER_MS);
        }
      }
    };
    await Promise.all(Array.from({ length: connections }, keepSending));
    return accepted / seconds;
  }

  /** Keeps to the rate whatever the replies, opening connections as needed. Resolves once all are answered. */
  async offer(request, { perSecond, seconds }) {
    const inFlight = new Set();
    const startedAt = performance.now();
    for (let count = 0, elapsed = 0; elapsed < seconds; ) {
      await sleep(TICK_MS);
      elapsed = (performance.now() - startedAt) / 1000;
      for (; count < Math.min(elapsed, seconds) * perSecond && inFlight.size < MAX_IN_FLIGHT; count++) {
        const reply = this.send(request).then(() => inFlight.delete(reply));
        inFlight.add(reply);
      }
    }
    await Promise.all(inFlight);
  }

  close() {
    this.#agent.destroy();
  }

  #post({ path, headers, send }) {
    return new Promise((resolve, reject) => {
      const target = { host: "127.0.0.1", port: this.#port, path, method: "POST", agent: this.#agent };
      const message = httpRequest({ ...target, headers: { "content-type": "application/json", ...headers } });
      const timer = setTimeout(() => message.destroy(new Error("no reply")), REPLY_TIMEOUT_MS);
      message.on("error", reject).on("close", () => clearTimeout(timer));
      message.on("response", (reply) =>
        buffer(reply).then((body) => resolve({ status: reply.statusCode, headers: reply.headers, body }), reject),
      );
      send(message);
    });
  }
}
