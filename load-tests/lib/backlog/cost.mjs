// What the gateway and both stores use over a span of time.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../../scripts/lib/until.mjs";
import { cpuSeconds } from "../process.mjs";
import { postgres, redis } from "./stores.mjs";

async function read(gatewayPid) {
  const info = await redis.info();
  const field = (name) => Number(info.match(new RegExp(`^${name}:(.*)`, "m"))[1]);
  const { rows } = await postgres.query(
    `select array_agg(pid) as pids, (select sum(xact_commit)::float from pg_stat_database) as transactions
     from pg_stat_activity`,
  );
  return {
    gateway: cpuSeconds(gatewayPid),
    redis: field("used_cpu_sys") + field("used_cpu_user"),
    commands: field("total_commands_processed"),
    transactions: rows[0].transactions,
    backends: new Map(rows[0].pids.flatMap(timeOf)),
  };
}

function timeOf(pid) {
  try {
    return [[pid, cpuSeconds(pid)]];
  } catch {
    // The connection has just closed.
    return [];
  }
}

/** Shares of a core, and counts a second. Redis counts the commands inside scripts too. */
export async function measureCost(gatewayPid, seconds) {
  const before = await read(gatewayPid);
  await sleep(seconds * 1000);
  const after = await read(gatewayPid);
  const rate = (name) => (after[name] - before[name]) / seconds;
  const inPostgres = [...after.backends].reduce((sum, [pid, time]) => sum + time - (before.backends.get(pid) ?? 0), 0);
  return {
    gateway: rate("gateway"),
    postgres: inPostgres / seconds,
    redis: rate("redis"),
    commands: rate("commands"),
    transactions: rate("transactions"),
  };
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const describeShares = (cost) => [cost.gateway, cost.postgres, cost.redis].map(percent);

/** Runs the task for each number below `count`, some at a time. */
export async function forEachNumber(count, task) {
  let next = 0;
  async function work() {
    while (next < count) {
      await task(next++);
    }
  }
  await Promise.all(Array.from({ length: 16 }, work));
}

export async function millisOf(task) {
  const began = performance.now();
  await task();
  return Math.round(performance.now() - began);
}

export async function mustHappen(condition, everyMs = 2) {
  if (!(await until(condition, { timeoutMs: 40_000, everyMs }))) {
    throw new Error(`This never came true: ${condition}`);
  }
}
