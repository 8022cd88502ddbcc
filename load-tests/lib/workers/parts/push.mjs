import { formatCount } from "../../../../scripts/lib/table.mjs";
import { mustHappen } from "../../backlog/cost.mjs";
import { addJobs, api } from "../../backlog/gateway.mjs";
import { redis } from "../../backlog/stores.mjs";
import { rate } from "../../history/format.mjs";
import { awaitEmptyOutbox } from "../../history/gateway.mjs";
import { compare, countLeft, DRAIN_COLUMNS, Tally, timeDrain } from "../drain.mjs";
import { Endpoint } from "../endpoint.mjs";
import { REMOVES_JOBS, startWithQueues } from "../gateway.mjs";
import { stockQueue } from "../stock.mjs";

export const FULL = { jobs: 50_000, rounds: 3 };
export const QUICK = { jobs: 3000, rounds: 2 };
const CONCURRENCY = 100;
const LEAST_RATE = 3000;

const countPending = async () => (await redis.xpending("events", "push"))[0];

async function countUnfinishedEvents() {
  const { lag, leased, retrying, deadLetters } = JSON.parse(await api("GET", "/v1/queues/events/consumer-groups/push"));
  return lag + leased + retrying + deadLetters;
}

export default async function pushBacklog(sizes) {
  const endpoint = new Endpoint();
  // The first pushes wait for their replies while the backlog is added.
  const push = { url: await endpoint.listen(), secret: endpoint.secret, concurrency: CONCURRENCY, timeout: "5m" };
  const gateway = await startWithQueues({ jobs: { ...REMOVES_JOBS, push }, events: { type: "stream", push } });
  const queue = stockQueue("jobs");

  const drainOf = (name, countLeased, countUnfinished) => async (jobs) => {
    endpoint.hold();
    await addJobs(name, jobs);
    await awaitEmptyOutbox(gateway);
    const tally = new Tally(jobs);
    const timing = await timeDrain(gateway, jobs, async () => {
      endpoint.open((job) => tally.count(job));
      await tally.awaitAll();
      await mustHappen(async () => (await countLeased()) === 0);
    });
    return { ...timing, lost: tally.lost, repeated: tally.repeated, left: await countUnfinished() };
  };
  const drainQueue = drainOf(
    "jobs",
    () => queue.getActiveCount(),
    () => countLeft(queue),
  );
  const results = await compare(
    [
      { title: "A BullMQ queue", warmUpShare: 2, drain: drainQueue },
      { title: "A stream", warmUpShare: 1, drain: drainOf("events", countPending, countUnfinishedEvents) },
    ],
    sizes,
  );
  return {
    heading: ["Pushing 1 KB jobs", ...DRAIN_COLUMNS],
    rows: results.map(({ row }) => row),
    note:
      `Medians of ${sizes.rounds} rounds of ${formatCount(sizes.jobs)} jobs, ${CONCURRENCY} at a time, ` +
      "to a Node.js endpoint on loopback that checks each signature.",
    targets: {
      "every job is pushed exactly once, and completes": results.every(({ isExact }) => isExact),
      "every signature is right": endpoint.badSignatures === 0,
    },
    timingTargets: { [`a BullMQ queue's pushes reach ${rate(LEAST_RATE)}`]: results[0].perSecond >= LEAST_RATE },
  };
}
