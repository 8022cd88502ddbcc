import { formatCount } from "../../../../scripts/lib/table.mjs";
import { median, repeat } from "../../statistics.mjs";
import { addJobs, admin, startGateway } from "../gateway.mjs";
import { replaySome, switchReplay } from "../replay.mjs";
import { countRows, postgres } from "../stores.mjs";

const [SHALLOW, DEEP] = [100_000, 1_000_000];
const TIMED_ROWS = 80_000;
const ROUNDS = 3;
const LEAST_SHARE = 0.8;
const KINDS = [
  { title: "No groups", queue: "plain" },
  { title: "10,000 groups", queue: "grouped", groupOf: (number) => `tenant-${number % 10_000}` },
];

async function rateAt(depth, { queue, groupOf }) {
  const rates = await repeat(ROUNDS, async () => {
    await addJobs(queue, depth - (await countRows(queue)), groupOf);
    await postgres.query("checkpoint");
    return replaySome(queue, TIMED_ROWS);
  });
  return median(rates);
}

async function slowestMs(path) {
  const times = await repeat(20, async () => {
    const startedAt = performance.now();
    await admin("GET", path);
    return performance.now() - startedAt;
  });
  return Math.max(...times);
}

export default async function compareDepths() {
  // The waiting limit is never reached, so that only the choice of rows is measured.
  await startGateway({ queues: { plain: { outbox: "always" }, grouped: { maxWaiting: 100_000_000, groups: {} } } });
  const columns = [];
  for (const kind of KINDS) {
    await switchReplay(kind.queue, "pause");
    await rateAt(SHALLOW, kind);
    const [shallow, deep] = [await rateAt(SHALLOW, kind), await rateAt(DEEP, kind)];
    const latencies = [await slowestMs("/admin/v1/status"), await slowestMs("/metrics")];
    columns.push({ shallow, deep, latencies });
    await postgres.query("truncate forebay.outbox");
  }
  const row = (title, cell) => [title, ...columns.map(cell)];
  return {
    isMet: columns.every(({ shallow, deep }) => deep >= shallow * LEAST_SHARE),
    heading: ["Replay", ...KINDS.map(({ title }) => title)],
    rows: [
      row(`At ${formatCount(SHALLOW)} rows`, ({ shallow }) => `${formatCount(shallow)}/s`),
      row(`At ${formatCount(DEEP)} rows`, ({ deep }) => `${formatCount(deep)}/s`),
      row("Share", ({ shallow, deep }) => `${formatCount((deep / shallow) * 100)}%`),
      row(
        "Slowest of 20 for the status, and for the metrics",
        ({ latencies }) => `${latencies.map(formatCount).join(", ")} ms`,
      ),
    ],
  };
}
