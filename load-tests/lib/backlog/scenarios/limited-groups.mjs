import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { TOKEN } from "../../launch-gateway.mjs";
import { repeat } from "../../statistics.mjs";
import { measureCost, millisOf, percent } from "../cost.mjs";
import { addJobs, api, startGateway } from "../gateway.mjs";
import { isEachJobThereOnce, replaySome, switchReplay, timeOfRelease } from "../replay.mjs";
import { postgres, redis } from "../stores.mjs";

const GROUPS = 100_000;
const SPAN = 20_000;
const IDLE_SECONDS = 20;
const HOLD_MS = 15_000;
const STAGGERED = 4000;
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

/** Resolves to the longest time from the acknowledgement of a free group's job until it is in Redis. */
async function slowestReleaseMs() {
  const job = JSON.stringify({ name: "work", data: {}, opts: { group: { id: "free" } } });
  const times = await repeat(TRIALS, async (trial) => {
    // Each trial meets the drain at another point of its cycle.
    await sleep(100 + trial * 13);
    const { id } = JSON.parse(await api("POST", "/v1/queues/tenants/jobs", job));
    added.tenants++;
    return millisOf(() => until(() => redis.exists(`bull:tenants:${id}`), { timeoutMs: 15_000, everyMs: 5 }));
  });
  return Math.max(...times);
}

/** Gives each group room for its second job, and a hold. Some holds end one after another, and then the rest at once. */
async function releaseMsWhileLimitsRunOut() {
  const firstEndsAt = performance.now() + HOLD_MS;
  await postgres.query(
    `insert into forebay.groups (queue, group_id, rate_max, rate_millis, held_until)
     select 'tenants', 'tenant-' || n, 2, 3600000, now() + ($2 + least(n, $3)) * interval '1ms'
     from generate_series(0, $1 - 1) n`,
    [GROUPS, HOLD_MS, STAGGERED],
  );
  await sleep(firstEndsAt - performance.now());
  const staggered = await slowestReleaseMs();
  await sleep(Math.max(0, firstEndsAt + STAGGERED - performance.now()));
  return { staggered, atOnce: await slowestReleaseMs() };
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
  const listMs = await millisOf(async () => {
    summary = JSON.parse(await api("GET", "/v1/queues/tenants/groups"));
  });
  const idle = await measureCost(gateway.pid, IDLE_SECONDS);

  await gateway.stop();
  gateway = await startGateway(SETTINGS);
  // The dead gateway's lock lasts this long.
  await sleep(2000);
  releaseMs.restarted = await slowestReleaseMs();
  Object.assign(releaseMs, await releaseMsWhileLimitsRunOut());
  await switchReplay("tenants", "pause");

  const isWhole =
    (await isEachJobThereOnce("tenants", added.tenants)) && (await isEachJobThereOnce("plain", added.plain));
  const share = (kind) => `${formatCount(beside[kind])}/s, ${formatCount((beside[kind] / alone[kind]) * 100)}%`;
  return {
    isMet:
      isWhole &&
      summary.limited === GROUPS &&
      idle.gateway + idle.postgres < GOAL.idleCores &&
      Object.keys(alone).every((kind) => beside[kind] >= alone[kind] * GOAL.share) &&
      Math.max(...Object.values(releaseMs)) <= GOAL.releaseMs,
    heading: [`Beside ${formatCount(GROUPS)} limited groups`, ""],
    rows: [
      ["Share of a core when idle: the gateway, and Postgres", [idle.gateway, idle.postgres].map(percent).join(", ")],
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
