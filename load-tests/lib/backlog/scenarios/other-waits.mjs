import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { describeShares, forEachNumber, measureCost, mustHappen } from "../cost.mjs";
import { admin, api, startGateway } from "../gateway.mjs";
import { postgres, redis } from "../stores.mjs";

const EACH = 1000;
const add = (queue, ...options) =>
  api("POST", `/v1/queues/${queue}/jobs`, JSON.stringify(options.map((opts) => ({ name: "work", data: {}, opts }))));

// Each leaves one row waiting in the outbox.
const KINDS = {
  paused: async (queue) => {
    await admin("POST", `/admin/v1/queues/${queue}/pause`);
    await add(queue, {});
  },
  scheduled: (queue) => add(queue, { delay: 3_600_000 }),
  limited: (queue) => add(queue, {}, {}),
  stream: (queue) => add(queue, {}, {}),
  locked: async (queue) => {
    await postgres.query("insert into forebay.drains (queue, owner, lease_until) values ($1, 'other', 'infinity')", [
      queue,
    ]);
    await add(queue, {});
  },
};

async function countRows() {
  return (await postgres.query("select count(*)::int from forebay.outbox")).rows[0].count;
}

/** Measures an idle gateway beside backlogs that wait for other things than room in a BullMQ queue. */
export default async function waitInOtherWays() {
  const { pid } = await startGateway({
    queues: {
      "paused-*": { outbox: "always" },
      "scheduled-*": { holdDelaysOver: "0s" },
      "limited-*": { maxWaiting: 10, groups: { rateLimit: { max: 1, duration: "1h" } } },
      "stream-*": { type: "stream", retention: { maxLength: 1 } },
      "locked-*": { outbox: "always" },
      "plain-*": {},
    },
  });
  const all = EACH * Object.keys(KINDS).length;
  for (const [kind, fill] of Object.entries(KINDS)) {
    await forEachNumber(EACH, (number) => fill(`${kind}-${number}`));
  }
  await mustHappen(async () => (await countRows()) === all, 200);
  await sleep(8000);
  const mixed = await measureCost(pid, 8);

  await redis.config("SET", "maxmemory", 1);
  await forEachNumber(all, (number) => add(`plain-${number}`, {}));
  await sleep(6000);
  const full = await measureCost(pid, 8);
  await redis.config("SET", "maxmemory", 0);
  await mustHappen(async () => (await countRows()) === all, 200);
  const replayed = await redis.keys("bull:plain-*:wait");
  return {
    isMet: [mixed, full].every((cost) => cost.gateway < 0.1) && replayed.length === all,
    heading: ["Share of a core when idle", "Gateway", "Postgres", "Redis"],
    rows: [
      [
        `${formatCount(EACH)} each: paused, scheduled, rate-limited, full streams, locked by another`,
        ...describeShares(mixed),
      ],
      [`Those, and ${formatCount(all)} more behind a full Redis`, ...describeShares(full)],
    ],
  };
}
