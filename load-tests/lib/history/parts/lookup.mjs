import { randomInt, randomUUID } from "node:crypto";
import pg from "pg";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { postgres } from "../../backlog/stores.mjs";
import { median, percentile, repeat } from "../../statistics.mjs";
import { deliver } from "../deliver.mjs";
import { millis } from "../format.mjs";
import { admin, awaitWritten, startGateway, WEEK } from "../gateway.mjs";
import { tidy } from "../tables.mjs";
import { webhooks } from "../webhooks.mjs";
import { fillWeek, idOfCopy } from "../week.mjs";

export const FULL = { sizes: [500_000, 5_000_000], warmUps: 1000, lookups: 2000 };
export const QUICK = { sizes: [20_000, 200_000], warmUps: 50, lookups: 200 };
const RECORDED = 10_000;
const MOST_MS = 50;
const MOST_RATIO = 2;

/** A database with so many events, and a gateway on it. */
async function prepare(events) {
  const name = `events_${events}`;
  const url = new URL(name, process.env.POSTGRES_URL).href;
  await postgres.query(`create database ${name}`);
  const gateway = await startGateway(`history-${events}`, { history: WEEK, postgres: { url } });
  await deliver(gateway, RECORDED, webhooks(RECORDED), () => randomUUID());
  await awaitWritten(gateway);

  const database = new pg.Pool({ connectionString: url });
  await fillWeek(database, events - RECORDED);
  await tidy(database);
  const { rows } = await database.query("select count(*)::int from forebay.history_events group by drop_at");
  await database.end();
  const stored = rows.reduce((sum, { count }) => sum + count, 0);
  return { gateway, events, stored, partitions: rows.length, times: [], wrong: 0 };
}

async function lookUp(history) {
  const id = idOfCopy(randomInt(history.events - RECORDED));
  const startedAt = performance.now();
  const { events } = await admin(history.gateway, `/events?id=${id}`);
  history.times.push(performance.now() - startedAt);
  history.wrong += events.length === 1 && events[0].id === id ? 0 : 1;
}

/** The two sizes take turns, so that a machine whose speed wanders slows both alike. */
export default async function lookUpByIds({ sizes, warmUps, lookups }) {
  const both = [await prepare(sizes[0]), await prepare(sizes[1])];
  await repeat(2 * (warmUps + lookups), (turn) => lookUp(both[turn % 2]));

  const warm = both.map(({ times }) => times.slice(warmUps));
  const medians = warm.map(median);
  const p99s = warm.map((times) => percentile(times, 0.99));
  const ratioOf = ([smaller, larger]) => larger / smaller;
  const timeRow = (title, times) => [title, ...times.map(millis), `${ratioOf(times).toFixed(2)}x`];
  const firsts = both.map(({ times }) => millis(times[0]));
  return {
    heading: ["A lookup by id", ...both.map(({ stored }) => `${formatCount(stored)} events`), "Ratio"],
    rows: [
      timeRow("Median", medians),
      timeRow("p99", p99s),
      ["The gateway's very first", ...firsts, ""],
      ["Partitions", ...both.map(({ partitions }) => partitions), ""],
      ["Wrong answers", ...both.map(({ wrong }) => formatCount(wrong)), ""],
    ],
    note:
      `${formatCount(lookups)} random ids each, after ${formatCount(warmUps)} to warm up. The gateway recorded ` +
      `${formatCount(RECORDED)} webhooks, and SQL multiplied their rows over a week, without the bodies.`,
    targets: {
      "history has as many events as intended": both.every(({ events, stored }) => stored === events),
      "each lookup finds its one event": both.every(({ wrong }) => wrong === 0),
    },
    timingTargets: {
      [`the p99 is under ${MOST_MS} ms`]: Math.max(...p99s) < MOST_MS,
      [`the larger history's median is within ${MOST_RATIO}x of the smaller's`]: ratioOf(medians) <= MOST_RATIO,
    },
  };
}
