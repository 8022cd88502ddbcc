/** @import * as api from "../forebay.js" */
const { setTimeout: pause } = require("node:timers/promises");
const { ForebayError } = require("./error.js");

const PASSING_STATUSES = [408, 429, 502, 503, 504];
const FIRST_BACKOFF = 100;
const LONGEST_BACKOFF = 5000;

/**
 * @typedef {object} Request
 * @property {string} [body]
 * @property {string} [key] The idempotency key, which every try repeats.
 * @property {number} [wait] How long the gateway is asked to hold the request.
 * @property {number} [until] When to give up whatever the options say, by `performance.now()`.
 * @property {(problem: any) => void} [onDoubt] Hears of each failed try that may have stored something.
 */

/** Makes requests to a gateway, and repeats those that fail for a passing reason. */
class Gateway {
  #url;
  #token;
  #timeout;
  #retryFor;

  /** @param {api.ClientOptions} options */
  constructor({ url, token, connection, timeout = 10_000, retryFor = 30_000 }) {
    const named = isHttp(Object(connection).url) ? Object(connection) : {};
    url ??= named.url ?? process.env.FOREBAY_URL;
    token = (token ?? named.token ?? process.env.FOREBAY_TOKEN)?.trim();
    // These are checked here because the errors of fetch would quote them.
    if (!url || !isHttp(url)) {
      throw new TypeError("Set FOREBAY_URL or the option url to the gateway's http(s) URL, without a user or a query");
    }
    if (!token || /[^ -~]/.test(token)) {
      throw new TypeError("Set FOREBAY_TOKEN or the option token to a client's token, in printable ASCII");
    }
    if (!(timeout > 0 && retryFor >= 0)) {
      throw new TypeError("The option timeout must be above 0, and retryFor at least 0");
    }
    this.#url = url.replace(/\/+$/, "");
    this.#token = token;
    this.#timeout = timeout;
    this.#retryFor = retryFor;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Request} [request]
   * @returns {Promise<any>}
   */
  async send(method, path, request = {}) {
    const { wait = 0, until = Infinity, onDoubt } = request;
    const lastTry = Math.min(performance.now() + wait + this.#retryFor, until);
    for (let backoff = FIRST_BACKOFF; ; backoff = Math.min(2 * backoff, LONGEST_BACKOFF)) {
      const { reply, problem, retryAfter = 0 } = await this.#try(method, path, request);
      if (!problem) return reply;
      if (mayHaveStored(problem)) onDoubt?.(problem);
      const passing = problem.status === undefined || PASSING_STATUSES.includes(problem.status);
      const delay = retryAfter + backoff * (0.5 + Math.random() / 2);
      if (!passing || performance.now() + delay >= lastTry) throw new ForebayError(problem);
      await pause(delay);
    }
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Request} request
   * @returns {Promise<{ reply?: any, problem?: any, retryAfter?: number }>}
   */
  async #try(method, path, { body, key, wait = 0, until = Infinity }) {
    // Node's timers take whole milliseconds, of up to 31 bits.
    const timeout = Math.ceil(Math.max(1, Math.min(this.#timeout + wait, until - performance.now(), 2 ** 31 - 1)));
    const signal = AbortSignal.timeout(timeout);
    const headers = {
      Authorization: `Bearer ${this.#token}`,
      ...(body && { "Content-Type": "application/json" }),
      ...(key && { "Idempotency-Key": key }),
    };
    try {
      // To follow a redirect would turn a POST into a GET.
      const response = await fetch(this.#url + path, { method, headers, body, signal, redirect: "manual" });
      const reply = parse(await response.text());
      if (response.ok && reply) return { reply };
      // Only the gateway's own words are passed on, since a proxy's error page may echo the request.
      const problem = response.headers.get("Content-Type")?.startsWith("application/problem+json") && reply?.code;
      const unexpected = { code: "unexpected_reply", detail: `Got ${response.status}, and not from a Forebay gateway` };
      return {
        problem: { ...(problem ? reply : unexpected), status: response.status },
        retryAfter: millisOf(response.headers.get("Retry-After") ?? ""),
      };
    } catch (error) {
      if (signal.aborted) {
        return { problem: { code: "timeout", detail: `No reply from ${this.#url} within ${timeout} ms` } };
      }
      const cause = Object(error).cause?.code ?? "the request failed";
      return { problem: { code: "unreachable", detail: `No reply from ${this.#url}: ${cause}`, cause } };
    }
  }
}

/** @param {{ status?: number, code: string, cause?: string }} problem */
function mayHaveStored({ status = 0, code, cause }) {
  const refused = (status >= 300 && status < 500) || code === "overloaded";
  return !refused && cause !== "ECONNREFUSED" && cause !== "ENOTFOUND";
}

/** @param {unknown} url */
function isHttp(url) {
  return typeof url === "string" && /^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url);
}

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @param {string} retryAfter Seconds, or a date. */
function millisOf(retryAfter) {
  return /^\d+$/.test(retryAfter) ? 1000 * Number(retryAfter) : Math.max(0, Date.parse(retryAfter) - Date.now() || 0);
}

/**
 * Gives a path under a queue's.
 * @param {string[]} segments The first is the queue's name.
 */
function queuePath(...segments) {
  // A URL drops such a segment even when it is escaped, so the request would go to another path.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment ?? ""))) {
    throw new TypeError('A name or an id must not be missing, empty, "." or ".."');
  }
  return `/v1/queues/${segments.map(encodeURIComponent).join("/")}`;
}

exports.Gateway = Gateway;
exports.queuePath = queuePath;
