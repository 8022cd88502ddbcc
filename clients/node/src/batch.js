/** @import { Gateway } from "./gateway.js" */
const { randomUUID } = require("node:crypto");
const { ForebayError } = require("./error.js");

const MOST_JOBS = 1000;
/** This is nginx's default limit, and a fifth of the gateway's. */
const MOST_BYTES = 1024 * 1024;

/** The jobs or flows of one call. It sends them in order, and keeps account of which have been added. */
class Batch {
  #gateway;
  #path;
  #bodies;
  #key = randomUUID();
  /** @type {any[]} */
  #results = [];
  /** @type {Set<number>} */
  #doubted = new Set();

  /**
   * @param {Gateway} gateway
   * @param {string} path
   * @param {object[]} items
   */
  constructor(gateway, path, items) {
    this.#gateway = gateway;
    this.#path = path;
    // An item that cannot be JSON throws here, before any is added.
    this.#bodies = items.map((item) => JSON.stringify(item));
  }

  /** Makes a request for each item, and gives their results. */
  async sendEach() {
    for (const [index, body] of this.#bodies.entries()) {
      await this.#send(index, index + 1, body).catch((error) => {
        throw this.#accountFor(error);
      });
    }
    return this.#results;
  }

  /** Sends the items in arrays that are as large as the gateway takes, and gives their results. */
  async sendInParts() {
    let mostBytes = MOST_BYTES;
    for (let start = 0; start < this.#bodies.length; ) {
      const end = this.#endOfPart(start, mostBytes);
      const body = `[${this.#bodies.slice(start, end).join(",")}]`;
      try {
        await this.#send(start, end, body);
        start = end;
      } catch (error) {
        if (!(error instanceof ForebayError)) throw error;
        const bodyTooLarge = error.status === 413 && error.code !== "job_too_large";
        if (!bodyTooLarge || end - start === 1) throw this.#accountFor(renumbered(error, start));
        mostBytes = Buffer.byteLength(body) / 2;
      }
    }
    return this.#results;
  }

  /**
   * A part has at least one item, however large.
   * @param {number} start
   * @param {number} mostBytes
   */
  #endOfPart(start, mostBytes) {
    const last = Math.min(start + MOST_JOBS, this.#bodies.length);
    let bytes = 1;
    for (let end = start; end < last; end++) {
      bytes += Buffer.byteLength(this.#bodies[end]) + 1;
      if (bytes > mostBytes && end > start) return end;
    }
    return last;
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} body
   */
  async #send(start, end, body) {
    /** @param {any} problem */
    const onDoubt = (problem) => {
      for (let index = start; index < end; index++) this.#doubted.add(index);
      this.#record(start, problem.jobs ?? []);
    };
    const reply = await this.#gateway.send("POST", this.#path, { body, key: `${this.#key}-${start}`, onDoubt });
    const results = reply.jobs ?? [reply];
    if (results.length !== end - start || !results[0].id) {
      onDoubt({});
      throw new ForebayError({ code: "unexpected_reply", detail: "The reply is not from a Forebay gateway" });
    }
    this.#record(start, results);
  }

  /**
   * The first confirmation stands, since a later try would call the job a duplicate of itself.
   * @param {number} start
   * @param {any[]} results
   */
  #record(start, results) {
    for (const [offset, result] of results.entries()) {
      if (result.status !== "failed") this.#results[start + offset] ??= result;
    }
  }

  /** @param {ForebayError} error */
  #accountFor(error) {
    error.added = this.#results.flatMap(({ id, status, reason }, index) => ({ index, id, status, reason }));
    error.uncertain = [...this.#doubted].filter((index) => !this.#results[index]);
    return error;
  }
}

/**
 * The gateway counts jobs from the start of a part, and the caller from the start of the batch.
 * @param {ForebayError} error
 * @param {number} start
 */
function renumbered({ status, code, detail, field }, start) {
  /** @param {string} text */
  const shift = (text) => text.replace(/^\[(\d+)]/, (_, index) => `[${start + Number(index)}]`);
  return new ForebayError({ status, code, detail: shift(detail), field: field && shift(field) });
}

exports.Batch = Batch;
