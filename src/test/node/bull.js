// Stock BullMQ on one queue at a time, driven by one JSON command per line of standard input.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import Redis from "ioredis";

const report = (message) => console.log(JSON.stringify(message));
const reportError = (error) => report({ error: error.message });

let Worker, url, prefix, name, queue, taker;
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
  await Promise.all([queue, ...workers.splice(0)].map((client) => client.close(true)));
  for (const connection of connections.splice(0)) {
    connection.disconnect();
  }
  taken.length = 0;
  taker = undefined;
  while (process.getActiveResourcesInfo().includes("TCPSocketWrap")) {
    await pause(1);
  }
  return true;
}

const LOCK_TOKEN = "taken";

const commands = {
  async open(packageName, ...address) {
    const bullmq = await import(packageName);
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
