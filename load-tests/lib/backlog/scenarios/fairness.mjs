import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "bullmq";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { median, repeat } from "../../statistics.mjs";
import { addJobs, startGateway } from "../gateway.mjs";
import { redis } from "../stores.mjs";

const MAX_WAITING = 100;
const A_FEW = 20;
const BACKLOG = 100_000;
const TRIALS = 50;
const JOB_MS = 10;
const CONCURRENCY = 5;

/** Counts the large tenant's jobs that start between the acknowledgement of a small tenant's job and its start. */
export default async function overtakeLargeTenant() {
  await startGateway({
    queues: { fair: { maxWaiting: MAX_WAITING, groups: {}, defaults: { removeOnComplete: true } } },
  });
  // The surplus keeps the backlog that deep to the last trial.
  await addJobs("fair", BACKLOG + TRIALS * 2 * (MAX_WAITING + A_FEW), () => "large");
  let started = 0;
  let smallStartedAs;
  const work = async (job) => {
    if (job.opts.group.id === "small") {
      smallStartedAs = started;
    }
    started++;
    await sleep(JOB_MS);
  };
  const worker = new Worker("fair", work, { connection: redis, concurrency: CONCURRENCY });
  const ahead = await repeat(TRIALS, async (trial) => {
    // Each trial meets the drain at another point of its cycle.
    await sleep((trial * 7) % 100);
    smallStartedAs = undefined;
    await addJobs("fair", 1, () => "small");
    const acknowledgedAs = started;
    await until(() => smallStartedAs !== undefined, { timeoutMs: 10_000, everyMs: 10 });
    return (smallStartedAs ?? started) - acknowledgedAs;
  });
  await worker.close();
  return {
    isMet: Math.max(...ahead) <= MAX_WAITING + A_FEW,
    heading: [
      `Another tenant's job behind ${formatCount(BACKLOG)}, with \`maxWaiting: ${MAX_WAITING}\``,
      "Median",
      `Most of ${TRIALS}`,
    ],
    rows: [["Jobs that started before it", median(ahead), Math.max(...ahead)]],
  };
}
