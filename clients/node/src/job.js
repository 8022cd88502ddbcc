/** @import * as api from "../forebay.js" */
/** @import { Gateway } from "./gateway.js" */
const { setTimeout: pause } = require("node:timers/promises");
const { ForebayError } = require("./error.js");
const { queuePath } = require("./gateway.js");

const WAIT = 20_000;
const SHORTEST_ROUND = 250;

/** @implements {api.Job} */
class Job {
  #gateway;

  /**
   * @param {Gateway} gateway
   * @param {string} queueName
   * @param {{ name: string, data?: unknown, opts?: api.JobsOptions }} sent
   * @param {{ id: string, status: api.JobStatus, reason?: string }} result
   */
  constructor(gateway, queueName, { name, data, opts = {} }, { id, status, reason }) {
    this.#gateway = gateway;
    this.id = id;
    this.name = name;
    this.data = data;
    this.opts = opts;
    this.queueName = queueName;
    this.status = status;
    this.reason = reason;
  }

  /**
   * @param {unknown} [_queueEvents]
   * @param {number} [ttl]
   */
  async waitUntilFinished(_queueEvents, ttl) {
    const path = `${queuePath(this.queueName, "jobs", this.id)}?wait=${WAIT}ms`;
    const until = performance.now() + (ttl || Infinity);
    while (performance.now() < until) {
      const nextRound = Math.min(performance.now() + SHORTEST_ROUND, until);
      const job = await this.#gateway.send("GET", path, { wait: WAIT, until }).catch((error) => {
        // The ttl cuts the last request short, and a timer can fire a little early.
        if (error.code !== "timeout" || until - performance.now() > SHORTEST_ROUND) throw error;
      });
      if (!job) break;
      if (job.state === "completed") return job.returnvalue ?? null;
      if (job.state === "failed") throw new ForebayError({ code: "job_failed", detail: job.failedReason });
      if (job.state === "expired") throw new ForebayError({ code: "job_expired", detail: `Job ${this.id} expired` });
      // A gateway that is busy or stopping may answer at once.
      await pause(Math.max(0, nextRound - performance.now()));
    }
    throw new ForebayError({ code: "wait_timeout", detail: `Job ${this.id} timed out before finishing in ${ttl} ms` });
  }
}

exports.Job = Job;
