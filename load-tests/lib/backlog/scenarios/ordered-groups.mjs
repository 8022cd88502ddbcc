import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "bullmq";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { median } from "../../statistics.mjs";
import { addJobs, admin, startGateway } from "../gateway.mjs";
import { redis } from "../stores.mjs";

const LEAST_RATE = 2000;
const MOST_GAP_MS = 25;
const QUEUE = { maxWaiting: 2000, defaults: { removeOnComplete: true } };

/**
 * Stores all the jobs, and then lets one stock worker take them. A gap runs from the end of a job's handler to the start
 * of that of its group's next job. A job is out of order unless the one before it in its group has just ended.
 */
async function run(queue, { groups, each, jobMs }) {
  await admin("POST", `/admin/v1/queues/${queue}/pause`);
  for (let turn = 0; turn < each; turn += Math.ceil(500 / groups)) {
    // Up to 500 jobs go in one request, and no group has jobs in two that are sent at once.
    await addJobs(queue, groups * Math.min(Math.ceil(500 / groups), each - turn), (number) => `g${number % groups}`);
  }
  const last = new Map();
  const gaps = [];
  const seen = { ended: 0, outOfOrder: 0, endedAt: 0 };
  const work = async (job) => {
    const before = last.get(job.opts.group.id);
    const own = { timestamp: job.timestamp, number: job.data.number };
    last.set(job.opts.group.id, own);
    if (before) {
      gaps.push(performance.now() - before.endedAt);
      seen.outOfOrder += before.endedAt && (own.timestamp > before.timestamp || own.number > before.number) ? 0 : 1;
    }
    if (jobMs > 0) {
      // Jobs of equal length would end together, and be released in one batch.
      await sleep(jobMs * (0.5 + ((seen.ended * 7919 + own.number * 31) % 1000) / 1000));
    }
    own.endedAt = seen.endedAt = performance.now();
    seen.ended++;
  };
  const worker = new Worker(queue, work, {
    connection: redis,
    concurrency: jobMs > 0 ? groups : Math.min(groups, 200),
  });
  await worker.waitUntilReady();
  const startedAt = performance.now();
  await admin("POST", `/admin/v1/queues/${queue}/resume`);
  await until(() => seen.ended >= groups * each, { timeoutMs: 300_000, everyMs: 100 });
  await worker.close();
  const sorted = gaps.filter(Number.isFinite).sort((a, b) => a - b);
  return {
    rate: (seen.ended / (seen.endedAt - startedAt)) * 1000,
    gap: median(sorted),
    slowGap: sorted[Math.floor(sorted.length * 0.99)],
    outOfOrder: seen.outOfOrder,
  };
}

export default async function runGroupsInOrder() {
  await startGateway({
    queues: { "ordered-*": { ...QUEUE, groups: { concurrency: 1 } }, unordered: { ...QUEUE, groups: {} } },
  });
  await run("ordered-warm", { groups: 100, each: 200, jobMs: 0 });
  const flatOut = await run("ordered-all", { groups: 1000, each: 60, jobMs: 0 });
  const unlimited = await run("unordered", { groups: 1000, each: 60, jobMs: 0 });
  const busy = await run("ordered-busy", { groups: 1000, each: 60, jobMs: 400 });
  const calm = await run("ordered-calm", { groups: 1000, each: 30, jobMs: 1000 });
  const lone = await run("ordered-one", { groups: 1, each: 500, jobMs: 10 });
  const slow = await run("ordered-slow", { groups: 1, each: 10, jobMs: 2000 });

  const perSecond = ({ rate }) => (rate < 10 ? rate.toFixed(1) : formatCount(rate));
  const row = (label, result) => [
    label,
    perSecond(result),
    `${result.gap.toFixed(1)} ms`,
    `${result.slowGap.toFixed(0)} ms`,
    result.outOfOrder,
  ];
  return {
    isMet:
      flatOut.rate >= LEAST_RATE &&
      [lone, slow].every(({ gap }) => gap <= MOST_GAP_MS) &&
      [flatOut, busy, calm, lone, slow].every(({ outOfOrder }) => outOfOrder === 0),
    heading: ["With `concurrency: 1`", "Jobs a second", "Median gap", "99th percentile", "Out of order"],
    rows: [
      row("1,000 groups, jobs that do nothing", flatOut),
      ["The same without a concurrency", perSecond(unlimited), "", "", ""],
      row("1,000 groups, jobs of 400 ms", busy),
      row("1,000 groups, jobs of 1 s", calm),
      row("One group, jobs of 10 ms", lone),
      row("One group, jobs of 2 s", slow),
    ],
  };
}
