import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { postgres, redis } from "../../backlog/stores.mjs";
import { cpuSeconds } from "../../process.mjs";
import { median, repeat } from "../../statistics.mjs";
import { micros, millis, percent, rate } from "../format.mjs";
import { admin, awaitEmptyOutbox, awaitWritten, startGateway, WEEK } from "../gateway.mjs";
import { CONNECTIONS, rotationOf } from "../rotation.mjs";
import { countEvents, historyBytes, tidy } from "../tables.mjs";
import { webhooks } from "../webhooks.mjs";

export const FULL = { bodies: 20_000, warmUpSeconds: 20, rounds: 7, seconds: 8 };
export const QUICK = { bodies: 5000, warmUpSeconds: 3, rounds: 2, seconds: 2 };
const LEAST_SHARE = 0.7;

/** wrk hangs up on its last requests, which are stored a moment later. */
async function countJobs(gateway) {
  let jobs;
  const isUnchanged = async () => {
    const previous = jobs;
    await awaitEmptyOutbox(gateway);
    jobs = await redis.llen(`bull:${gateway.queue}:wait`);
    return jobs === previous;
  };
  await until(isUnchanged, { timeoutMs: 30_000, everyMs: 500 });
  return jobs;
}

async function measure(load, gateway, seconds, finish) {
  await redis.flushall("SYNC");
  await tidy(postgres);
  const cpuBefore = cpuSeconds(gateway.pid);
  const result = await load(gateway, seconds);
  const endedAt = performance.now();
  await finish?.(gateway);
  const finishMs = performance.now() - endedAt;
  const cpuMicros = ((cpuSeconds(gateway.pid) - cpuBefore) * 1e6) / result.acknowledged;
  const perSecond = result.acknowledged / (result.seconds + finishMs / 1000);
  console.error(`    ${gateway.queue}: ${rate(perSecond)}`);
  return { ...result, finishMs, cpuMicros, perSecond, jobs: await countJobs(gateway) };
}

const isCountRight = ({ acknowledged, failed, jobs }) =>
  acknowledged > 0 && failed === 0 && jobs >= acknowledged && jobs <= acknowledged + CONNECTIONS;

/** Two gateways take turns, so that a machine whose speed wanders slows both alike. */
export default async function compareIntake({ bodies, warmUpSeconds, rounds, seconds }) {
  // Never reached, but with a limit set Forebay checks its watermark as it would in production.
  await redis.config("SET", "maxmemory", "64gb");
  const without = await startGateway("history-off");
  const recording = await startGateway("history-on", { history: WEEK });
  const load = rotationOf(webhooks(bodies));
  const round = async (length) => ({
    off: await measure(load, without, length),
    on: await measure(load, recording, length, awaitWritten),
  });
  const warmUp = await round(warmUpSeconds);
  const measured = await repeat(rounds, () => round(seconds));
  await awaitWritten(recording);

  const all = [warmUp, ...measured];
  const total = (count) => all.reduce((sum, { on }) => sum + on[count], 0);
  const events = await countEvents();
  const gaps = (await admin(recording, "/events?limit=1")).gaps.length;
  const medians = (figure) => ["off", "on"].map((side) => median(measured.map((both) => both[side][figure])));
  const shares = measured.map(({ off, on }) => on.perSecond / off.perSecond);
  return {
    heading: ["Signed 1 KB webhooks into Redis", "History off", "History on"],
    rows: [
      ["Acknowledged", ...medians("perSecond").map(rate)],
      ["Share: the median round", "", percent(median(shares))],
      ["Share: each round", "", shares.map(percent).join(", ")],
      ["p99", ...medians("p99Ms").map(millis)],
      ["The gateway's CPU per webhook", ...medians("cpuMicros").map(micros)],
      ["Writing after the load's end", "", millis(medians("finishMs")[1])],
      ["Jobs in Redis, and events in history", "", [total("jobs"), events].map(formatCount).join(", ")],
      ["Gaps", "", gaps],
      ["Bytes in Postgres per event, with indexes", "", formatCount((await historyBytes()) / events)],
    ],
    note: `Medians of ${rounds} rounds of ${seconds} s. The rate with history includes the time to finish writing.`,
    targets: {
      "every request is acknowledged and makes one job": all.flatMap(Object.values).every(isCountRight),
      "history has an event for each job, and no gap": events === total("jobs") && gaps === 0,
    },
    timingTargets: { [`intake keeps ${percent(LEAST_SHARE)} of its rate`]: median(shares) >= LEAST_SHARE },
  };
}
