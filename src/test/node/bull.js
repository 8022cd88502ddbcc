// Stock BullMQ on one queue at a time, driven by one JSON command per line of standard input.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import Redis from "ioredis";

const report = (message) => console.log(JSON.stringify(message));
const reportError = (error) => report({ error: error.message });

let bullmq, Worker, url, prefix, name, queue, taker, stepper, flows;
const leased = new Map();
const taken = [];
const workers = [];
const connections = [];

function connect() {
  const connection = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => 50 });
  connections.push(connection);
  return connection;
}

async function run(job) {
  const { id, data, opts, timestamp, attemptsMade } = job;
  const startedAt = Date.now();
  report({ run: { id, name: job.name, data, opts, timestamp, startedAt } });
  for (let line = 1; line <= data?.logs; line++) {
    await job.log(`line ${line}`);
  }
  if (data?.millis) {
    await pause(data.millis);
  }
  if (attemptsMade < data?.failures) {
    throw new Error("failing as asked");
  }
}

async function startWorker(handler, options, Type = Worker) {
  const settings = { backoffStrategy: () => 150 };
  const worker = new Type(name, handler, { connection: connect(), prefix, settings, ...options });
  workers.push(worker);
  worker.on("error", reportError);
  await worker.waitUntilReady();
  return worker;
}

async function idle() {
  const states = ["waiting", "prioritized", "delayed", "active"];
  while ((await queue.getJobCountByTypes(...states)) > 0) {
    await pause(20);
  }
}

/** Everything in the event stream so far, as a listener gets it. */
async function hearEvents(QueueEvents) {
  const connection = connect();
  await connection.xadd(`${prefix}:${name}:events`, "*", "event", "end-of-test");
  const listener = new QueueEvents(name, { connection, prefix, lastEventId: "0" });
  const heard = [];
  for (const event of ["added", "waiting", "delayed", "duplicated", "deduplicated", "removed", "completed"]) {
    listener.on(event, (fields) => heard.push({ event, ...fields }));
  }
  await once(listener, "end-of-test");
  await listener.close();
  connection.disconnect();
  return heard;
}

/** Ends everything that could touch a queue. */
async function closeAll() {
  await Promise.all([queue, flows, ...workers.splice(0)].map((client) => client?.close(true)));
  for (const connection of connections.splice(0)) {
    connection.disconnect();
  }
  taken.length = 0;
  leased.clear();
  taker = stepper = flows = undefined;
  while (process.getActiveResourcesInfo().includes("TCPSocketWrap")) {
    await pause(1);
  }
  return true;
}

const LOCK_TOKEN = "taken";

/** Ends an attempt as a running worker does, but takes no next job. */
function settle(job, handler) {
  stepper.processFn = handler;
  return stepper.processJob(job, LOCK_TOKEN, () => false);
}

const idsOf = ({ job, children = [] }) => [job.id, ...children.flatMap(idsOf)];

const commands = {
  async open(packageName, ...address) {
    bullmq = await import(packageName);
    [url, prefix, name] = address;
    Worker = bullmq.Worker;
    queue = new bullmq.Queue(name, { connection: connect(), prefix });
    queue.on("error", reportError);
  },
  /** Tells whether the process is fit for another queue. With a Redis that is down or frozen, it may not be. */
  close: () => Promise.race([closeAll().catch(() => false), pause(500, false)]),
  async work(concurrency) {
    await startWorker(run, { concurrency });
  },
  workWith: (options) => startWorker(run, options).then(() => null),
  async takeAndDie() {
    const dying = await startWorker(null, { lockDuration: 200 });
    const job = await dying.getNextJob(LOCK_TOKEN, { block: false });
    await dying.close(true);
    return job?.id;
  },
  async workTraced() {
    const { telemetry, currentTraceId } = await import("./tracing.js");
    await startWorker(async () => currentTraceId(), { telemetry });
  },
  async take() {
    taker ??= await startWorker(null, { lockDuration: 3_600_000 });
    const job = await taker.getNextJob(LOCK_TOKEN, { block: false });
    if (job) {
      taken.push(job);
    }
  },
  async completeTaken() {
    await taken.shift()?.moveToCompleted("done", LOCK_TOKEN, false);
  },
  async consume(consumerPackage) {
    const consumer = await import(consumerPackage);
    while (taken.length > 0) {
      await commands.completeTaken();
    }
    await queue.promoteJobs();
    const names = [];
    const worker = await startWorker(async (job) => names.push(job.name), {}, consumer.Worker);
    await idle();
    await worker.close();
    return { names, events: await hearEvents(consumer.QueueEvents) };
  },
  async lease(most) {
    stepper ??= await startWorker(null, { lockDuration: 3_600_000 });
    const jobs = [];
    while (jobs.length < most) {
      stepper.limitUntil = 0;
      const job = await stepper.getNextJob(LOCK_TOKEN, { block: false });
      if (!job) break;
      if (job.deferredFailure) {
        await settle(job, null);
        continue;
      }
      leased.set(job.id, job);
      const { id, data, priority } = job;
      jobs.push({ id, name: job.name, data, priority, attempt: job.attemptsMade + 1 });
    }
    return jobs;
  },
  ack: (id, result) => settle(leased.get(id), async () => result),
  nack: (id, error) => settle(leased.get(id), () => Promise.reject(new Error(error))),
  "give-up": (id, error) => settle(leased.get(id), () => Promise.reject(new bullmq.UnrecoverableError(error))),
  async extend(id, { progress, log }) {
    await leased.get(id).extendLock(LOCK_TOKEN, 3_600_000);
    await leased.get(id).log(log);
    await leased.get(id).updateProgress(progress);
  },
  /** BullMQ suspects a job in one round, and moves it in the next. */
  async checkStalled() {
    const redis = connections[0];
    for (const leftovers of [["stalled-check"], ["stalled-check", "stalled"]]) {
      await stepper.moveStalledJobsToWait();
      await redis.del(leftovers.map((key) => `${prefix}:${name}:${key}`));
    }
  },
  promote: async (id) => (await queue.getJob(id)).promote(),
  retry: async (id) => (await queue.getJob(id)).retry(),
  async addFlow(flow) {
    flows ??= new bullmq.FlowProducer({ connection: connect(), prefix });
    return idsOf(await flows.add(flow));
  },
  // Adds jobs one at a time, each until Redis has answered.
  async addEach(jobs, pauseMillis) {
    for (const job of jobs) {
      await queue.add(job.name, job.data, job.opts);
      await pause(pauseMillis);
    }
  },
  // Adds a job, and waits for its end both by its own method and by the events of the queue that runs it.
  async addAndAwait(jobId, runsIn) {
    const listener = new bullmq.QueueEvents(runsIn, { connection: connect(), prefix, lastEventId: "0" });
    workers.push(listener);
    const completed = new Promise((resolve) => listener.once(`completed:${jobId}`, resolve));
    const job = await queue.add("work", {}, { jobId });
    return { event: await completed, own: await job.waitUntilFinished(listener).catch((error) => error.message) };
  },
  async awaitResult(id) {
    const listener = new bullmq.QueueEvents(name, { connection: connect(), prefix });
    workers.push(listener);
    return (await queue.getJob(id)).waitUntilFinished(listener);
  },
  idle,
  queue: (method, ...args) => queue[method](...args),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...args] = JSON.parse(line);
  try {
    report({ result: (await commands[command](...args)) ?? null });
  } catch (error) {
    report({ failure: error.message });
  }
}
process.exit();
