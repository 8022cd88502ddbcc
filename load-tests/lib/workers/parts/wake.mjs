import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { measureCost } from "../../backlog/cost.mjs";
import { millis } from "../../history/format.mjs";
import { post, REMOVES_JOBS, startWithQueues } from "../gateway.mjs";
import { stockQueue, stockWorker } from "../stock.mjs";
import { arrive, LEAST_GAP_MS, timeWakes } from "../wakes.mjs";

// The idle seconds are a multiple of the 5 after which a waiting lease looks for itself.
export const FULL = { warmUps: 300, tries: 300, idleSeconds: 15 };
export const QUICK = { warmUps: 10, tries: 20, idleSeconds: 5 };
const SETTLING_MS = 6000;
const MOST_MEDIAN_MS = 10;

async function keepLeasing(gateway, queue) {
  while (true) {
    for (const job of (await post(gateway, queue, "lease", { wait: "60s" })).jobs) {
      arrive(job);
      await post(gateway, queue, "ack", { receipts: [job.receipt] });
    }
  }
}

async function idleCommands(gateway, seconds) {
  await sleep(SETTLING_MS);
  return (await measureCost(gateway.pid, seconds)).commands;
}

/** Each worker has a queue of its own. */
export default async function wakeWorkers({ warmUps, tries, idleSeconds }) {
  const gateway = await startWithQueues({ leased: REMOVES_JOBS, stock: REMOVES_JOBS });
  const withoutLease = await idleCommands(gateway, idleSeconds);
  // The last lease is cut off when the gateway stops.
  let isOver = false;
  keepLeasing(gateway, "leased").catch((error) => isOver || Promise.reject(error));
  const withLease = await idleCommands(gateway, idleSeconds);
  (await stockWorker("stock", async (job) => arrive(job), 1)).run();

  const cases = Object.entries({ leased: "A waiting lease", stock: "A stock worker" }).flatMap(([name, worker]) => {
    const queue = stockQueue(name);
    return [
      { name, worker, producer: "`Queue.add`", add: (data) => queue.add("work", data, REMOVES_JOBS.defaults) },
      { name, worker, producer: "`POST`", add: (data) => post(gateway, name, "jobs", { name: "work", data }) },
    ];
  });
  const results = await timeWakes(cases, { warmUps, tries });
  isOver = true;

  return {
    heading: ["From adding a job until an idle worker has it", "Added by", "Median", "p99"],
    rows: results.map(({ worker, producer, medianMs, p99Ms }) => [worker, producer, millis(medianMs), millis(p99Ms)]),
    note:
      `${formatCount(tries)} jobs each, with ${LEAST_GAP_MS} to ${3 * LEAST_GAP_MS} ms of quiet before every one. ` +
      `One waiting lease adds ${(withLease - withoutLease).toFixed(1)} Redis commands a second, those inside scripts ` +
      `included, to an idle gateway's ${withoutLease.toFixed(1)}.`,
    targets: { "each job arrives once, in its turn": results.every(({ isRight }) => isRight) },
    timingTargets: {
      [`a waiting lease's median is within ${MOST_MEDIAN_MS} ms`]: results
        .filter(({ name }) => name === "leased")
        .every(({ medianMs }) => medianMs <= MOST_MEDIAN_MS),
    },
  };
}
