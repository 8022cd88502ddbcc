import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../scripts/lib/table.mjs";
import { until } from "../../scripts/lib/until.mjs";
import { PENDING_ROWS } from "../lib/pending-rows.mjs";
import { Service } from "../lib/service.mjs";
import { watchEnqueues } from "./enqueues.mjs";
import { startGateways } from "./gateways.mjs";
import { KINDS } from "./kinds.mjs";
import { Ledger } from "./ledger.mjs";
import { startPostgres } from "./postgres.mjs";
import { startRedis } from "./redis.mjs";
import { faultSchedule } from "./schedule.mjs";
import { QUEUES } from "./settings.mjs";
import { startTraffic } from "./traffic.mjs";

const PROGRESS_EVERY_MS = 10_000;
const STALL_MS = 30_000;

async function startWorkers(redis, ledger) {
  const workers = { reports: 0 };
  await new Service("workers", {
    command: [process.execPath, "load-tests/faults/worker.mjs"],
    env: { REDIS_PORT: redis.port },
    isReady: async () => workers.reports > 0,
    onMessage(serials) {
      workers.reports++;
      for (const serial of serials) {
        ledger.ran(serial);
      }
    },
  }).start();
  return workers;
}

/** Injects faults until there were enough, counting them by kind, and resolves once all are cured. */
async function injectFaults(seed, stack, counts, isEnough) {
  const log = (line) => appendFileSync(`${process.env.LOG_DIR}/faults.log`, `${new Date().toISOString()} ${line}\n`);
  const cures = [];
  let uncured = 0;
  let overlapping = 0;
  for (const fault of faultSchedule(seed)) {
    if (isEnough(cures.length)) {
      break;
    }
    await sleep(fault.gapMs);
    const number = cures.length + 1;
    log(`${number} due: ${JSON.stringify(fault)}`);
    counts[fault.kind] = (counts[fault.kind] ?? 0) + 1;
    overlapping += uncured > 0 ? 1 : 0;
    uncured++;
    const onCured = () => {
      uncured--;
      log(`${number} over: ${fault.kind}`);
    };
    cures.push(KINDS[fault.kind].inject(stack, fault).then(onCured));
  }
  await Promise.all(cures);
  return { faults: cures.length, overlapping };
}

/** Waits for the outbox and the queues to empty. Resolves to false if they hold jobs and the workers get none. */
async function settle({ redis, postgres }, pendingRows, ledger) {
  const lists = QUEUES.flatMap((queue) => [`bull:${queue}:wait`, `bull:${queue}:active`]);
  const isEmpty = async () =>
    !(await postgres.select(`exists (select from ${pendingRows})`)) && (await redis.client.exists(lists)) === 0;
  for (let runs = -1; runs < ledger.runCount; ) {
    runs = ledger.runCount;
    if (await until(isEmpty, { timeoutMs: STALL_MS, everyMs: 250 })) {
      return true;
    }
  }
  return false;
}

/** Takes one contender through at least so many faults and acknowledged jobs, and resolves to its figures. */
export async function runCampaign({ contender, seed, jobs, faults, jobsPerSecond }) {
  const ledger = new Ledger();
  const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
  const enqueues = await watchEnqueues(redis.port, ledger);
  const [gateways, workers] = await Promise.all([
    startGateways(contender, redis, postgres),
    startWorkers(redis, ledger),
  ]);
  const stack = { redis, postgres, gateways };

  const startedAt = performance.now();
  const elapsed = () => Math.round((performance.now() - startedAt) / 1000);
  const faultsByKind = {};
  const progress = setInterval(() => {
    const injected = Object.values(faultsByKind).reduce((sum, count) => sum + count, 0);
    const [acknowledged, enqueued, run] = [ledger.acknowledgedCount, ledger.enqueueCount, ledger.runCount].map(
      formatCount,
    );
    console.error(
      `    ${elapsed()} s: ${injected} faults, ${acknowledged} acknowledged, ${enqueued} enqueued, ${run} run`,
    );
  }, PROGRESS_EVERY_MS);

  const traffic = startTraffic({ seed, jobsPerSecond, gateways, ledger });
  const isEnough = (injected) => injected >= faults && ledger.acknowledgedCount >= jobs;
  const faultCounts = await injectFaults(seed, stack, faultsByKind, isEnough);
  const tally = await traffic.stop();
  const loadSeconds = elapsed();

  const hasSettled = await settle(stack, PENDING_ROWS[contender], ledger);
  // The next report may have left before the last job ran.
  const lastReport = workers.reports + 2;
  await until(() => workers.reports >= lastReport, { timeoutMs: STALL_MS });
  const masked = await enqueues.finish();
  clearInterval(progress);

  const times = { jobsPerSecond, loadSeconds, settleSeconds: elapsed() - loadSeconds };
  return { ...ledger.balance(), ...tally, ...times, ...faultCounts, masked, hasSettled, faultsByKind };
}
