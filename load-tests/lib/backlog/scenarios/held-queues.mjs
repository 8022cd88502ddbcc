import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "bullmq";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { median, repeat } from "../../statistics.mjs";
import { describeShares, forEachNumber, measureCost, millisOf, mustHappen } from "../cost.mjs";
import { addJobs, admin, api, startGateway } from "../gateway.mjs";
import { postgres, redis } from "../stores.mjs";

const QUEUES = 5000;
const MAX_WAITING = 2;
const HELD_EACH = 2;
const RELEASED = 20_000;
const ONE_JOB = JSON.stringify({ name: "work", data: {} });

const waiting = (queue) => redis.llen(`bull:${queue}:wait`);

async function releaseRate() {
  await admin("POST", "/admin/v1/queues/bulk/pause");
  await addJobs("bulk", RELEASED);
  const millis = await millisOf(async () => {
    await admin("POST", "/admin/v1/queues/bulk/resume");
    await mustHappen(async () => (await waiting("bulk")) === RELEASED, 10);
  });
  await redis.del("bull:bulk:wait");
  return (1000 * RELEASED) / millis;
}

async function freeJobMillis(trial) {
  await sleep(40 + ((trial * 37) % 100));
  const before = await waiting("free");
  await api("POST", "/v1/queues/free/jobs", ONE_JOB);
  return millisOf(() => mustHappen(async () => (await waiting("free")) === before + 1));
}

/** From the end of the outage until jobs go straight to Redis again, under steady traffic. */
async function catchUpMillis() {
  const before = await waiting("plain");
  let sent = 0;
  async function isDirect() {
    sent++;
    return JSON.parse(await api("POST", "/v1/queues/plain/jobs", ONE_JOB)).status === "enqueued";
  }
  await redis.call("CLIENT", "PAUSE", 1000);
  const backAt = performance.now() + 1000;
  await mustHappen(async () => (await isDirect()) && performance.now() > backAt);
  const millis = Math.round(performance.now() - backAt);
  await mustHappen(async () => (await waiting("plain")) === before + sent);
  return millis;
}

async function measure(pid) {
  return {
    cost: await measureCost(pid, 8),
    rate: median(await repeat(3, releaseRate)),
    free: Math.max(...(await repeat(15, freeJobMillis))),
    catchUp: await catchUpMillis(),
    status: Math.max(...(await repeat(3, () => millisOf(() => admin("GET", "/admin/v1/status"))))),
    metrics: Math.max(...(await repeat(3, () => millisOf(() => admin("GET", "/metrics"))))),
  };
}

/** Until a new worker has had the queue's held jobs too. */
async function feedMillis(trial) {
  let runs = 0;
  const worker = new Worker(`held-${(trial * 1237) % QUEUES}`, async () => runs++, { connection: redis });
  const millis = await millisOf(() => mustHappen(() => runs === MAX_WAITING + HELD_EACH));
  await worker.close();
  return millis;
}

/** Measures other queues before and after many have run into their waiting limits, with no worker. */
export default async function holdManyQueues() {
  const { pid } = await startGateway({
    queues: {
      "held-*": { maxWaiting: MAX_WAITING },
      bulk: { outbox: "always", maxWaiting: RELEASED },
      free: { maxWaiting: 1000, groups: {} },
      plain: {},
    },
  });
  await repeat(4, releaseRate);
  await sleep(2000);
  const alone = await measure(pid);
  await forEachNumber(QUEUES, (number) => addJobs(`held-${number}`, MAX_WAITING + HELD_EACH));
  await sleep(7000);
  const beside = await measure(pid);
  const series = await admin("GET", "/metrics");
  const rowsFor = (cause) => Number(series.match(`forebay_outbox_pending{cause="${cause}",queue="held-\\*"} (.*)`)[1]);
  const { rows } = await postgres.query("select count(*)::int from forebay.outbox");
  const fed = Math.max(...(await repeat(3, feedMillis)));
  const both = (title, describe) => [title, describe(alone), describe(beside)];
  return {
    isMet:
      beside.cost.gateway < 0.1 &&
      beside.cost.postgres + beside.cost.redis < 0.1 &&
      beside.rate >= 0.8 * alone.rate &&
      beside.free <= 250 &&
      beside.catchUp <= 2000 &&
      fed <= 2500 &&
      rowsFor("fault") === 0 &&
      [rowsFor("held"), rows[0].count].every((count) => count === QUEUES * HELD_EACH),
    heading: ["", "Alone", `Beside ${formatCount(QUEUES)} held queues`],
    rows: [
      both("Share of a core when idle: gateway, Postgres, Redis", (run) => describeShares(run.cost).join(", ")),
      both("Another queue's release", (run) => `${formatCount(run.rate)}/s`),
      both("A free job's release, slowest of 15", (run) => `${run.free} ms`),
      both("Direct writes again after a 1 s outage", (run) => `${run.catchUp} ms`),
      both("The status and the metrics, slowest of 3", (run) => `${run.status}, ${run.metrics} ms`),
      ["Rows shown as held, and as a fault", "", `${formatCount(rowsFor("held"))}, ${formatCount(rowsFor("fault"))}`],
      ["A new worker has all its queue's jobs, slowest of 3", "", `${formatCount(fed)} ms`],
    ],
  };
}
