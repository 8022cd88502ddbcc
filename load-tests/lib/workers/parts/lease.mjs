import { formatCount } from "../../../../scripts/lib/table.mjs";
import { addJobs } from "../../backlog/gateway.mjs";
import { awaitEmptyOutbox } from "../../history/gateway.mjs";
import { compare, countLeft, DRAIN_COLUMNS, Tally, timeDrain } from "../drain.mjs";
import { post, REMOVES_JOBS, startWithQueues } from "../gateway.mjs";
import { stockQueue, stockWorker } from "../stock.mjs";

export const FULL = { jobs: 50_000, rounds: 5 };
export const QUICK = { jobs: 5000, rounds: 2 };
const QUEUE = "jobs";
const BATCH = 100;
const LOOPS = 4;
const CONCURRENCIES = [1, 10, 100];
const LEAST_RATIO = 2;

const doNothing = async () => {};

/** A job counts once the gateway has said that its acknowledgement took effect. */
async function leaseUntilEmpty(gateway, tally) {
  const lease = async () => (await post(gateway, QUEUE, "lease", { max: BATCH })).jobs;
  for (let jobs = await lease(); jobs.length > 0; jobs = await lease()) {
    await Promise.all(jobs.map(doNothing));
    const { stale } = await post(gateway, QUEUE, "ack", { receipts: jobs.map(({ receipt }) => receipt) });
    for (const job of jobs.filter(({ receipt }) => !stale.includes(receipt))) {
      tally.count(job);
    }
  }
}

function drainOverHttp(gateway, jobs, tally) {
  return timeDrain(gateway, jobs, () =>
    Promise.all(Array.from({ length: LOOPS }, () => leaseUntilEmpty(gateway, tally))),
  );
}

async function drainWithStock(gateway, jobs, tally, concurrency) {
  const worker = await stockWorker(QUEUE, doNothing, concurrency);
  worker.on("completed", (job) => tally.count(job));
  const timing = await timeDrain(gateway, jobs, () => Promise.race([worker.run(), tally.awaitAll()]));
  await worker.close();
  return timing;
}

export default async function drainBacklog(sizes) {
  const gateway = await startWithQueues({ [QUEUE]: REMOVES_JOBS });
  const queue = stockQueue(QUEUE);
  const afterFilling = (drain, concurrency) => async (jobs) => {
    await addJobs(QUEUE, jobs);
    await awaitEmptyOutbox(gateway);
    const tally = new Tally(jobs);
    const timing = await drain(gateway, jobs, tally, concurrency);
    return { ...timing, lost: tally.lost, repeated: tally.repeated, left: await countLeft(queue) };
  };
  const results = await compare(
    [
      // The gateway's compiler counts requests, and a batch is only two.
      { title: `Over HTTP, ${LOOPS} loops`, warmUpShare: 12, drain: afterFilling(drainOverHttp) },
      ...CONCURRENCIES.map((concurrency) => ({
        title: `Stock worker, concurrency ${concurrency}`,
        warmUpShare: 0.2,
        drain: afterFilling(drainWithStock, concurrency),
      })),
    ],
    sizes,
  );
  const [overHttp, ...stock] = results.map(({ perSecond }) => perSecond);
  const [ratio, ratioToBest] = [stock[0], Math.max(...stock)].map((other) => overHttp / other);
  return {
    heading: ["Draining 1 KB jobs", ...DRAIN_COLUMNS],
    rows: results.map(({ row }) => row),
    note:
      `Leases of ${BATCH} run at ${ratio.toFixed(2)}x the rate of a stock worker as it comes, ` +
      `and at ${ratioToBest.toFixed(2)}x that of the best concurrency. ` +
      `Medians of ${sizes.rounds} rounds of ${formatCount(sizes.jobs)} jobs, with handlers that do nothing.`,
    targets: { "every job completes exactly once": results.every(({ isExact }) => isExact) },
    timingTargets: { [`leases reach ${LEAST_RATIO}x the rate of a stock worker as it comes`]: ratio >= LEAST_RATIO },
  };
}
