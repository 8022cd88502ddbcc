/** @import * as api from "../forebay.js" */
const { Batch } = require("./batch.js");
const { Gateway, queuePath } = require("./gateway.js");
const { Job } = require("./job.js");
const { Producer } = require("./producer.js");

/** @implements {api.Queue} */
class Queue extends Producer {
  #gateway;
  #jobsPath;

  /**
   * @param {string} name
   * @param {api.QueueOptions} [options]
   */
  constructor(name, options = {}) {
    super();
    this.#gateway = new Gateway(options);
    this.#jobsPath = queuePath(name, "jobs");
    this.name = name;
    this.defaultJobOptions = { ...options.defaultJobOptions };
  }

  /** @type {api.Queue["add"]} */
  async add(name, data, opts) {
    const job = this.#withDefaults({ name, data, opts });
    const [result] = await this.track(new Batch(this.#gateway, this.#jobsPath, [job]).sendEach());
    return new Job(this.#gateway, this.name, job, result);
  }

  /** @type {api.Queue["addBulk"]} */
  async addBulk(given) {
    const jobs = given.map((job) => this.#withDefaults(job));
    const results = await this.track(new Batch(this.#gateway, this.#jobsPath, jobs).sendInParts());
    return jobs.map((job, index) => new Job(this.#gateway, this.name, job, results[index]));
  }

  /** @type {api.Queue["upsertJobScheduler"]} */
  async upsertJobScheduler(id, repeat, { name = id, data = {}, opts } = {}) {
    // The gateway refuses these in a template, and defaults that were meant for `add` should not cause that.
    const { jobId, delay, timestamp, deduplication, debounce, group, ...defaults } = this.defaultJobOptions;
    const template = { name, data, opts: { ...defaults, ...opts } };
    const dates = { startDate: epochMillis(repeat.startDate), endDate: epochMillis(repeat.endDate) };
    const body = JSON.stringify({ ...repeat, ...dates, template });
    const scheduler = await this.track(this.#gateway.send("PUT", queuePath(this.name, "schedulers", id), { body }));
    return new Job(this.#gateway, this.name, template, { id: scheduler.jobId, status: "enqueued" });
  }

  /** @type {api.Queue["getJobScheduler"]} */
  async getJobScheduler(id) {
    return this.#gateway.send("GET", queuePath(this.name, "schedulers", id)).then(schedulerJson, ignoreUnknown);
  }

  /** @type {api.Queue["getJobSchedulers"]} */
  async getJobSchedulers(start = 0, end = -1, asc = false) {
    const all = [];
    for (let query = ""; ; ) {
      const { schedulers, next } = await this.#gateway.send("GET", queuePath(this.name, "schedulers") + query);
      all.push(...schedulers.map(schedulerJson));
      if (!next) return (asc ? all : all.reverse()).slice(start, end === -1 ? undefined : end + 1);
      query = `?after=${encodeURIComponent(next)}`;
    }
  }

  /** @type {api.Queue["removeJobScheduler"]} */
  async removeJobScheduler(id) {
    const removal = this.#gateway.send("DELETE", queuePath(this.name, "schedulers", id));
    return Boolean(await this.track(removal).catch(ignoreUnknown));
  }

  /** @param {{ name: string, data: unknown, opts?: api.JobsOptions }} job */
  #withDefaults({ name, data, opts }) {
    // BullMQ takes no id from the defaults either, since all jobs but the first would be duplicates.
    const { jobId, ...defaults } = this.defaultJobOptions;
    return { name, data, opts: { ...defaults, ...opts } };
  }
}

/**
 * BullMQ takes any text that `Date` does. What that cannot read is left for the gateway to refuse.
 * @param {Date | string | number} [date]
 */
function epochMillis(date) {
  return date ? new Date(date).getTime() || String(date) : undefined;
}

/**
 * @param {any} scheduler
 * @returns {api.JobSchedulerJson}
 */
function schedulerJson({ id, jobId, template, ...schedule }) {
  return { key: id, ...schedule, template: { data: template.data, opts: template.opts } };
}

/** @param {api.ForebayError} error */
function ignoreUnknown(error) {
  if (error.code !== "unknown_scheduler") throw error;
  return undefined;
}

exports.Queue = Queue;
