import { formatCount } from "../../../../scripts/lib/table.mjs";
import { until } from "../../../../scripts/lib/until.mjs";
import { distant } from "../distant.mjs";
import { flood, postJob } from "../flood.mjs";
import { addJobs, admin, startGateway } from "../gateway.mjs";
import { countRows, redis } from "../stores.mjs";

const POSTGRES_MS = 20;
const REDIS_MS = 5;
const CONNECTIONS = 64;
const WARM_UP_SECONDS = 28;
const SECONDS = 8;
const LEAST_SHARE = 0.7;
const BACKLOG = 30_000;
const GROUPS = 100;

/** Spills and releases with both stores as far away as another zone. */
export default async function workAtADistance() {
  const farRedis = await distant(process.env.REDIS_URL, REDIS_MS);
  const farPostgres = await distant(process.env.POSTGRES_URL, POSTGRES_MS);
  const { ports } = await startGateway({
    redis: { url: farRedis.url },
    postgres: { url: farPostgres.url },
    queues: {
      spilled: {},
      warming: { maxWaiting: 2 * BACKLOG, groups: {} },
      plain: { outbox: "always" },
      grouped: { maxWaiting: 2 * BACKLOG, groups: {} },
      limited: { maxWaiting: 2 * BACKLOG, groups: { rateLimit: { max: BACKLOG, duration: "1h" } } },
    },
  });
  await admin("POST", "/admin/v1/queues/spilled/pause");
  farRedis.setCut(true);
  const warmUp = await flood(ports.public, [postJob("spilled")], 2 * CONNECTIONS, WARM_UP_SECONDS);
  const spill = await flood(ports.public, [postJob("spilled")], CONNECTIONS, SECONDS);
  const isWhole =
    spill.acknowledged === spill.sent && (await countRows("spilled")) === warmUp.acknowledged + spill.acknowledged;
  farRedis.setCut(false);

  const groupOf = (number) => `tenant-${number % GROUPS}`;
  await release("warming", groupOf);
  const releases = [
    ["Replay", await release("plain")],
    [`Release from ${GROUPS} groups`, await release("grouped", groupOf)],
    ["The same, with rate limits", await release("limited", groupOf)],
  ];
  const possible = (CONNECTIONS * 1000) / POSTGRES_MS;
  const row = (name, rate, whole) => [name, formatCount(Math.round(rate)), whole ? "Yes" : "No"];
  return {
    isMet: spill.perSecond >= LEAST_SHARE * possible && isWhole && releases.every(([, run]) => run.isWhole),
    heading: [`Postgres ${POSTGRES_MS} ms and Redis ${REDIS_MS} ms away`, "Jobs a second", "Each job once"],
    rows: [
      row(`Spill from ${CONNECTIONS} connections, of ${formatCount(possible)} possible`, spill.perSecond, isWhole),
      ...releases.map(([name, run]) => row(name, run.rate, run.isWhole)),
    ],
  };
}

/** Times a backlog from its first job in Redis to its last. */
async function release(queue, groupOf) {
  await admin("POST", `/admin/v1/queues/${queue}/pause`);
  await addJobs(queue, BACKLOG, groupOf);
  await admin("POST", `/admin/v1/queues/${queue}/resume`);
  const waiting = () => redis.llen(`bull:${queue}:wait`);
  await until(async () => (await waiting()) > 0, { timeoutMs: 30_000, everyMs: 5 });
  const [before, began] = [await waiting(), performance.now()];
  await until(async () => (await waiting()) >= BACKLOG, { timeoutMs: 90_000, everyMs: 20 });
  const rate = (BACKLOG - before) / ((performance.now() - began) / 1000);
  await until(async () => (await countRows(queue)) === 0, { timeoutMs: 10_000, everyMs: 100 });
  return { rate, isWhole: (await waiting()) === BACKLOG };
}
