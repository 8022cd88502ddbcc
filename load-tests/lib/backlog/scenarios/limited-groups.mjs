import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { TOKEN } from "../../launch-gateway.mjs";
import { cpuSeconds, familyCpuSeconds } from "../../process.mjs";
import { repeat } from "../../statistics.mjs";
import { addJobs, api, startGateway } from "../gateway.mjs";
import { isEachJobThereOnce, replaySome, switchReplay, timeOfRelease } from "../replay.mjs";
import { postgres, postgresPid, redis } from "../stores.mjs";

const GROUPS = 100_000;
const SPAN = 30_000;
const IDLE_SECONDS = 15;
const HOLD_MS = 8000;
const TRIALS = 10;
const GOAL = { idleCores: 0.1, share: 0.8, releaseMs: 250 };
const SETTINGS = {
  clients: { load: { tokens: [TOKEN], produce: ["*"], manage: ["*"] } },
  queues: {
    plain: { outbox: "always" },
    tenants: {
      maxWaiting: 100_000_000,
      groups: { rateLimit: { max: 1, duration: "1h" }, overrides: { free: { rateLimit: { max: 1_000_000 } } } },
    },
  },
};

const added = { plain: 0, tenants: 0 };

async function add(queue, count, groupOf) {
  await addJobs(queue, count, groupOf);
  added[queue] += count;
}

async function rateOf(queue, groupOf) {
  await switchReplay(queue, "pause");
  await add(queue, SPAN, groupOf);
  const rate = await replaySome(queue, SPAN);
  await switchReplay(queue, "resume");
  return rate;
}

const measureRates = async () => ({ plain: await rateOf("plain"), free: await rateOf("tenants", () => "free") });

async function timeMs(action) {
  const startedAt = performance.now();
  await action();
  return performance.now() - startedAt;
}

/** Resolves to the longest time from the acknowledgement of a free group's job until it is in Redis. */
async function slowestReleaseMs() {
  const job = JSON.stringify({ name: "work", data: {}, opts: { group: { id: "free" } } });
  const times = await repeat(TRIALS, async (trial) => {
    // Each trial meets the drain at another point of its cycle.
    await sleep(100 + trial * 13);
    const { id } = JSON.parse(await api("POST", "/v1/queues/tenants/jobs", job));
    added.tenants++;
    return timeMs(() => until(() => redis.exists(`bull:tenants:${id}`), { timeoutMs: 15_000, everyMs: 5 }));
  });
  return Math.max(...times);
}

async function idleCores(gateway) {
  const server = await postgresPid();
  const used = () => cpuSeconds(gateway.pid) + familyCpuSeconds(server);
  const before = used();
  await sleep(IDLE_SECONDS * 1000);
  return (used() - before) / IDLE_SECONDS;
}

/** Gives each group room for its second job, and a hold that ends in a moment, plus its number times the step. */
async function releaseMsWhileLimitsRunOut(stepMs) {
  const dueAt = performance.now() + HOLD_MS;
  await postgres.query(
    `insert into forebay.groups (queue, group_id, rate_max, rate_millis, held_until)
     select 'tenants', 'tenant-' || n, 2, 3600000, now() + ($3 + n * $2) * interval '1ms' from generate_series(0, $1 - 1) n
     on conflict (queue, group_id) do update set held_until = excluded.held_until`,
    [GROUPS, stepMs, HOLD_MS],
  );
  await sleep(dueAt - performance.now());
  return slowestReleaseMs();
}

/** Each group has released the one job that its limit allows, and has another waiting. */
export default async function releaseBesideLimitedGroups() {
  let gateway = await startGateway(SETTINGS);
  const [, alone] = await repeat(2, measureRates);
  await add("tenants", 2 * GROUPS, (number) => `tenant-${number % GROUPS}`);
  await timeOfRelease("tenants", added.tenants - GROUPS);
  const releaseMs = { limited: await slowestReleaseMs() };
  // What follows a load is not the cost of waiting.
  await postgres.query("vacuum analyze");
  const beside = await measureRates();
  let summary;
  const listMs = await timeMs(async () => {
    summary = JSON.parse(await api("GET", "/v1/queues/tenants/groups"));
  });
  const cores = await idleCores(gateway);

  await gateway.stop();
  gateway = await startGateway(SETTINGS);
  // The dead gateway's lock lasts this long.
  await sleep(2000);
  releaseMs.restarted = await slowestReleaseMs();
  releaseMs.staggered = await releaseMsWhileLimitsRunOut(1);
  releaseMs.atOnce = await releaseMsWhileLimitsRunOut(0);
  await switchReplay("tenants", "pause");

  const isWhole =
    (await isEachJobThereOnce("tenants", added.tenants)) && (await isEachJobThereOnce("plain", added.plain));
  const share = (kind) => `${formatCount(beside[kind])}/s, ${formatCount((beside[kind] / alone[kind]) * 100)}%`;
  return {
    isMet:
      isWhole &&
      summary.limited === GROUPS &&
      cores < GOAL.idleCores &&
      Object.keys(alone).every((kind) => beside[kind] >= alone[kind] * GOAL.share) &&
      Math.max(...Object.values(releaseMs)) <= GOAL.releaseMs,
    heading: [`Beside ${formatCount(GROUPS)} limited groups`, ""],
    rows: [
      ["Share of a core when idle, with Postgres", `${(cores * 100).toFixed(1)}%`],
      ["Another queue's replay, and the share of its rate without them", share("plain")],
      ["A free group's release, and the same share", share("free")],
      [`A free group's job, the slowest of ${TRIALS}`, `${formatCount(releaseMs.limited)} ms`],
      ["The same, from a gateway that has just taken over", `${formatCount(releaseMs.restarted)} ms`],
      ["The same, while 1,000 limits run out each second", `${formatCount(releaseMs.staggered)} ms`],
      ["The same, after the rest have run out at once", `${formatCount(releaseMs.atOnce)} ms`],
      ["`GET /groups`", `${formatCount(listMs)} ms`],
      ["Lost or doubled", isWhole ? "None" : "Some"],
    ],
  };
}
