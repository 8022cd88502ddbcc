import { formatCount } from "../../../../scripts/lib/table.mjs";
import { mustHappen } from "../../backlog/cost.mjs";
import { admin, NOISE } from "../../backlog/gateway.mjs";
import { redis } from "../../backlog/stores.mjs";
import { millis } from "../../history/format.mjs";
import { compare, DRAIN_COLUMNS, timeDrain } from "../drain.mjs";
import { REMOVES_JOBS, startWithQueues } from "../gateway.mjs";
import { stockQueue, stockWorker } from "../stock.mjs";
import { arrive, timeWakes } from "../wakes.mjs";

export const FULL = { jobs: 30_000, rounds: 3, warmUps: 300, tries: 300 };
export const QUICK = { jobs: 2000, rounds: 1, warmUps: 10, tries: 20 };
const BULK = 500;
const MOST_ADDED_MS = 10;

const jobOf = (number) => ({ name: "work", data: { number, noise: NOISE }, opts: REMOVES_JOBS.defaults });
const waiting = (name) => `bull:${name}:wait`;

async function addEach(queue, jobs, atOnce) {
  let next = 0;
  async function keepAdding() {
    while (next < jobs) {
      const { name, data, opts } = jobOf(next++);
      await queue.add(name, data, opts);
    }
  }
  await Promise.all(Array.from({ length: atOnce }, keepAdding));
}

async function addInBulks(queue, jobs) {
  for (let first = 0; first < jobs; first += BULK) {
    await queue.addBulk(Array.from({ length: Math.min(BULK, jobs - first) }, (_, at) => jobOf(first + at)));
  }
}

/** Empties the queue, and says how its jobs differ from the number that it should have had. */
async function account(queue, jobs, left) {
  const ids = await redis.lrange(waiting(queue.name), 0, -1);
  const distinct = new Set(ids).size;
  await queue.drain();
  return { lost: jobs - distinct, repeated: ids.length - distinct, left };
}

export default async function moveJobs(sizes) {
  const gateway = await startWithQueues({
    plain: { ...REMOVES_JOBS, inbox: "plain-in" },
    split: { ...REMOVES_JOBS, inbox: "split-in" },
  });
  await admin("POST", "/admin/v1/splits", JSON.stringify({ queue: "split", when: ".number < 0", lease: "1h" }));
  const direct = stockQueue("direct");
  const ways = [
    { name: "plain", title: "An inbox" },
    { name: "split", title: "An inbox whose jobs a split's jq sees" },
  ].map((way) => ({ ...way, inbox: stockQueue(`${way.name}-in`), queue: stockQueue(way.name) }));

  const adding = (title, add) => ({
    title,
    warmUpShare: 0.2,
    drain: async (jobs) => ({
      ...(await timeDrain(gateway, jobs, () => add(jobs))),
      ...(await account(direct, jobs, 0)),
    }),
  });
  const moving = ({ title, inbox, queue }) => ({
    title,
    warmUpShare: 2,
    async drain(jobs) {
      await inbox.pause();
      await addInBulks(inbox, jobs);
      const timing = await timeDrain(gateway, jobs, async () => {
        await inbox.resume();
        await mustHappen(async () => (await redis.llen(waiting(inbox.name))) === 0, 10);
      });
      return { ...timing, ...(await account(queue, jobs, await inbox.getJobCountByTypes())) };
    },
  });
  const results = await compare(
    [
      ...ways.map(moving),
      adding("A stock producer's `add`, one at a time", (jobs) => addEach(direct, jobs, 1)),
      adding("The same, 100 at a time", (jobs) => addEach(direct, jobs, 100)),
      adding(`Its \`addBulk\` of ${BULK}`, (jobs) => addInBulks(direct, jobs)),
    ],
    sizes,
  );

  const entrances = [{ inbox: direct, queue: direct }, ...ways];
  for (const { queue } of entrances) {
    (await stockWorker(queue.name, async (job) => arrive(job), 1)).run();
  }
  const [straight, ...through] = await timeWakes(
    entrances.map(({ inbox }) => ({ add: (data) => inbox.add("work", data, REMOVES_JOBS.defaults) })),
    sizes,
  );
  const [plain, withSplit, ...producers] = results.map(({ perSecond }) => perSecond);
  const ofFastest = (perSecond) => (perSecond / Math.max(...producers)).toFixed(1);
  const describe = ({ medianMs, p99Ms }) => `${millis(medianMs)} (p99 ${millis(p99Ms)})`;
  return {
    heading: ["Bringing 1 KB jobs into a queue", ...DRAIN_COLUMNS],
    rows: results.map(({ row }) => row),
    note:
      `Medians of ${sizes.rounds} rounds of ${formatCount(sizes.jobs)} jobs. An inbox has ${ofFastest(plain)} times ` +
      `the fastest producer's rate, and ${ofFastest(withSplit)} times with a split. An idle stock worker has a job ` +
      `after ${describe(straight)} without an inbox, ${describe(through[0])} with one, and ${describe(through[1])} ` +
      `with a split too, over ${formatCount(sizes.tries)} jobs each.`,
    targets: {
      "every job arrives exactly once": results.every(({ isExact }) => isExact),
      "each lone job arrives in its turn": [straight, ...through].every(({ isRight }) => isRight),
    },
    timingTargets: {
      "an inbox is faster than a stock producer, however that adds": plain > Math.max(...producers),
      "with a split, it is faster than one that awaits each add": withSplit > producers[0],
      [`an inbox adds under ${MOST_ADDED_MS} ms at the median`]: through.every(
        ({ medianMs }) => medianMs - straight.medianMs < MOST_ADDED_MS,
      ),
    },
  };
}
