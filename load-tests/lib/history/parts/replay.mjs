import { spawn } from "node:child_process";
import { once } from "node:events";
import { Worker } from "bullmq";
import { readMetric } from "../../../../scripts/lib/metrics.mjs";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { countRows, redis } from "../../backlog/stores.mjs";
import { TOKEN } from "../../launch-gateway.mjs";
import { peakResidentMb } from "../../process.mjs";
import { deliver } from "../deliver.mjs";
import { MB, megabytes, rate } from "../format.mjs";
import { awaitWritten, startGateway, WEEK } from "../gateway.mjs";
import { webhooks } from "../webhooks.mjs";

export const FULL = { events: 500_000, bodies: 20_000, redisBytes: 64 * MB };
export const QUICK = { events: 30_000, bodies: 5000, redisBytes: 32 * MB };
const { GATEWAY_JAR, JAVA } = process.env;
const PATIENCE_MS = 600_000;
const STALL_MS = 30_000;

/** Resolves to its exit status and the time of its end. What it prints stays out of the report. */
async function runCommand({ ports }) {
  const options = ["--source", "github", "--since", "1h", "--url", `http://127.0.0.1:${ports.admin}`];
  const command = spawn(JAVA, ["-jar", GATEWAY_JAR, "events", "replay", ...options], {
    env: { ...process.env, FOREBAY_ADMIN_TOKEN: TOKEN },
    stdio: ["ignore", process.stderr, process.stderr],
    timeout: PATIENCE_MS,
  });
  process.once("exit", () => command.kill("SIGKILL"));
  const [status] = await once(command, "exit");
  return { status, endedAt: performance.now() };
}

/** A stock worker, which counts each event's runs by the number in its delivery id. */
function startWorker({ queue }, events, requests) {
  const seen = { runs: new Uint32Array(events), processed: 0, altered: 0, movedAt: performance.now() };
  async function count({ data }) {
    const number = Number(data.id);
    const isIntact = data.replay && JSON.stringify(data.body) === requests[number % requests.length]?.body;
    seen.runs[number]++;
    seen.processed++;
    seen.altered += isIntact ? 0 : 1;
    seen.movedAt = performance.now();
  }
  return { seen, worker: new Worker(queue, count, { connection: redis, concurrency: 200 }) };
}

export default async function replayThroughSmallRedis({ events, bodies, redisBytes }) {
  await redis.config("SET", "maxmemory", redisBytes);
  const gateway = await startGateway("history-on", { history: WEEK });
  const requests = webhooks(bodies);
  await deliver(gateway, events, requests, String);
  await awaitWritten(gateway);

  const countDeferred = () => readMetric(gateway.ports.admin, "forebay_jobs_total", 'status="deferred"');
  const deferredBefore = await countDeferred();
  const startedAt = performance.now();
  let command;
  runCommand(gateway).then((result) => {
    command = result;
  });
  const isWorkerDue = async () => command || (await countDeferred()) - deferredBefore >= events / 5;
  await until(isWorkerDue, { timeoutMs: PATIENCE_MS, everyMs: 250 });
  const backlog = await countRows(gateway.queue);

  const { seen, worker } = startWorker(gateway, events, requests);
  const countLeft = async () => (await countRows(gateway.queue)) + (await redis.llen(`bull:${gateway.queue}:wait`));
  const isOver = async () =>
    command && ((seen.processed >= events && (await countLeft()) === 0) || performance.now() - seen.movedAt > STALL_MS);
  await until(isOver, { timeoutMs: 2 * PATIENCE_MS, everyMs: 250 });
  await worker.close();

  const left = await countLeft();
  const lost = seen.runs.filter((times) => times === 0).length;
  const doubled = seen.runs.filter((times) => times > 1).length;
  const peakBytes = Number((await redis.info("memory")).match(/used_memory_peak:(\d+)/)[1]);
  const rateUntil = (time) => rate((events / (time - startedAt)) * 1000);
  return {
    heading: [`${formatCount(events)} events replayed through a Redis of ${megabytes(redisBytes)}`, ""],
    rows: [
      ["Lost", formatCount(lost)],
      ["Doubled", formatCount(doubled)],
      ["Altered, or not marked as a replay", formatCount(seen.altered)],
      ["Replayed, until the command ended", rateUntil(command.endedAt)],
      ["Replayed, until the worker had the last", rateUntil(seen.movedAt)],
      ["Rows in the outbox when the worker started", formatCount(backlog)],
      ["Jobs that went through the outbox", formatCount((await countDeferred()) - deferredBefore)],
      ["Redis's peak memory", megabytes(peakBytes)],
      ["The gateway's peak resident memory", `${formatCount(peakResidentMb(gateway.pid))} MB`],
    ],
    note: "The events are signed 1 KB webhooks whose jobs Redis has lost. `forebay events replay` replays them.",
    targets: {
      "the command succeeds": command.status === 0,
      "no event is lost, doubled or altered": lost + doubled + seen.altered === 0,
      "no job is left in a store": left === 0,
      "the replay fills Redis and goes on into the outbox": backlog > 0 && peakBytes > redisBytes * 0.75,
      "Redis stays within its limit": peakBytes <= redisBytes,
    },
  };
}
