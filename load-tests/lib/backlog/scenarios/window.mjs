import { Worker } from "bullmq";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { peakResidentMb } from "../../process.mjs";
import { addJobs, startGateway } from "../gateway.mjs";
import { countRows, redis, redisUsedMb } from "../stores.mjs";

const { JOBS } = process.env;
const STALL_MS = 30_000;

/** Every job is added before a stock worker starts, so the backlog is as deep as it can be. */
export default async function passThroughSmallRedis() {
  const gateway = await startGateway({
    queues: { window: { maxWaiting: 5000, defaults: { removeOnComplete: true } } },
  });
  const jobs = Number(JOBS);
  await redis.config("SET", "maxmemory", "64mb");
  const startedAt = performance.now();
  await addJobs("window", jobs);
  const addedAt = performance.now();

  const runs = new Uint8Array(jobs);
  let processed = 0;
  const count = async ({ data }) => {
    runs[data.number]++;
    processed++;
  };
  const worker = new Worker("window", count, { connection: redis, concurrency: 200 });
  const seen = { usedMb: 0, looks: 0, dry: 0, processed: 0, movedAt: addedAt };
  const isOver = async () => {
    const waiting = await redis.llen("bull:window:wait");
    seen.usedMb = Math.max(seen.usedMb, await redisUsedMb());
    seen.looks++;
    seen.dry += waiting === 0 && processed < jobs * 0.99 ? 1 : 0;
    if (processed > seen.processed) {
      Object.assign(seen, { processed, movedAt: performance.now() });
    }
    return (processed >= jobs && waiting === 0) || performance.now() - seen.movedAt > STALL_MS;
  };
  await until(isOver, { timeoutMs: 3_600_000, everyMs: 100 });
  await worker.close();

  const lost = runs.filter((times) => times === 0).length;
  const doubled = runs.filter((times) => times > 1).length + (await countRows("window"));
  const rate = (from, to) => `${formatCount((jobs / (to - from)) * 1000)}/s`;
  return {
    isMet: lost === 0 && doubled === 0,
    heading: [`${formatCount(jobs)} jobs through a Redis of 64 MB`, ""],
    rows: [
      ["Lost", formatCount(lost)],
      ["Doubled", formatCount(doubled)],
      ["Added, in arrays", rate(startedAt, addedAt)],
      ["Processed by one worker", rate(addedAt, seen.movedAt)],
      ["Looks at Redis that found no job waiting", `${seen.dry} of ${formatCount(seen.looks)}`],
      ["Most memory used in Redis", `${formatCount(seen.usedMb)} MB`],
      ["The gateway's peak resident memory", `${formatCount(peakResidentMb(gateway.pid))} MB`],
    ],
  };
}
