import { formatCount } from "../../../../scripts/lib/table.mjs";
import { repeat } from "../../statistics.mjs";
import { addJobs, startGateway } from "../gateway.mjs";
import { isEachJobThereOnce, replaySome, switchReplay } from "../replay.mjs";
import { postgres, redis } from "../stores.mjs";

const SPAN = 25_000;
const SPANS_UNDER_SNAPSHOT = 6;
const JOBS = (SPANS_UNDER_SNAPSHOT + 2.5) * SPAN;
const LEAST_SHARE = 0.5;
const KINDS = [
  { title: "No groups", queue: "plain" },
  { title: "500 groups", queue: "few", groupOf: (number) => `tenant-${number % 500}` },
  { title: "10,000 groups", queue: "many", groupOf: (number) => `tenant-${number % 10_000}` },
];

async function measure({ queue, groupOf }) {
  await switchReplay(queue, "pause");
  await addJobs(queue, JOBS, groupOf);
  const [, usual] = await repeat(2, () => replaySome(queue, SPAN));
  // Postgres cannot clear away rows that an open transaction might still see.
  const reader = await postgres.connect();
  await reader.query("begin isolation level repeatable read; select pg_current_xact_id()");
  const rates = await repeat(SPANS_UNDER_SNAPSHOT, () => replaySome(queue, SPAN));
  reader.release(true);
  const isWhole = await isEachJobThereOnce(queue, JOBS);
  await postgres.query("truncate forebay.outbox");
  await redis.del(`bull:${queue}:wait`);
  return { usual, first: rates[0], last: rates.at(-1), isWhole };
}

export default async function replayUnderOldSnapshot() {
  // The waiting limit is never reached, so that only the choice of rows is measured.
  const grouped = { maxWaiting: 100_000_000, groups: {} };
  await startGateway({ queues: { plain: { outbox: "always" }, few: grouped, many: grouped } });
  const columns = await repeat(KINDS.length, (kind) => measure(KINDS[kind]));
  const row = (title, cell) => [title, ...columns.map(cell)];
  return {
    isMet: columns.every(({ usual, first, last, isWhole }) => isWhole && Math.min(first, last) >= usual * LEAST_SHARE),
    heading: ["Replay", ...KINDS.map(({ title }) => title)],
    rows: [
      row("Usual", ({ usual }) => `${formatCount(usual)}/s`),
      row("With an old snapshot open, at first", ({ first }) => `${formatCount(first)}/s`),
      row(
        `The same, ${formatCount((SPANS_UNDER_SNAPSHOT - 1) * SPAN)} rows later`,
        ({ last }) => `${formatCount(last)}/s`,
      ),
      row("Share of the usual", ({ usual, last }) => `${formatCount((last / usual) * 100)}%`),
      row("Lost or doubled", ({ isWhole }) => (isWhole ? "None" : "Some")),
    ],
  };
}
