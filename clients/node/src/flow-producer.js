/** @import * as api from "../forebay.js" */
const { Batch } = require("./batch.js");
const { Gateway } = require("./gateway.js");
const { Job } = require("./job.js");
const { Producer } = require("./producer.js");

/** @implements {api.FlowProducer} */
class FlowProducer extends Producer {
  #gateway;
  #prefix;

  /** @param {api.ClientOptions} [options] */
  constructor(options = {}) {
    super();
    this.#gateway = new Gateway(options);
    this.#prefix = options.prefix;
  }

  /** @type {api.FlowProducer["add"]} */
  async add(flow, opts) {
    const [node] = await this.#addAll([this.#withDefaults(flow, opts)]);
    return node;
  }

  /** @type {api.FlowProducer["addBulk"]} */
  async addBulk(flows) {
    return this.#addAll(flows.map((flow) => this.#withDefaults(flow)));
  }

  /** @param {api.FlowJob[]} flows */
  async #addAll(flows) {
    const results = await this.track(new Batch(this.#gateway, "/v1/flows", flows).sendEach());
    return flows.map((flow, index) => this.#nodeOf(flow, results[index]));
  }

  /**
   * @param {api.FlowJob} flow
   * @param {api.FlowOpts} [flowOpts]
   * @returns {api.FlowJob}
   */
  #withDefaults({ name, queueName, data, prefix, opts, children }, flowOpts) {
    const { jobId, ...defaults } = flowOpts?.queuesOptions?.[queueName]?.defaultJobOptions ?? {};
    return {
      name,
      queueName,
      data,
      prefix: prefix || this.#prefix,
      opts: { ...defaults, ...opts },
      children: children?.length ? children.map((child) => this.#withDefaults(child, flowOpts)) : undefined,
    };
  }

  /**
   * @param {api.FlowJob} flow
   * @param {any} result
   * @returns {api.JobNode}
   */
  #nodeOf(flow, result) {
    const job = new Job(this.#gateway, flow.queueName, flow, result);
    const children = flow.children?.map((child, index) => this.#nodeOf(child, result.children[index]));
    return children ? { job, children } : { job };
  }
}

exports.FlowProducer = FlowProducer;
