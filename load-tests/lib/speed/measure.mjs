// Takes one contender through every measurement, and writes the results to a file.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { formatCount } from "../../../scripts/lib/table.mjs";
import { PENDING_ROWS } from "../pending-rows.mjs";
import { peakResidentMb } from "../process.mjs";
import { median, repeat } from "../statistics.mjs";
import { contenders } from "./contenders.mjs";
import { launch } from "./launch.mjs";
import { postAtRate } from "./paced.mjs";
import { phasesOf } from "./phases.mjs";
import { arrayOfJobs, webhook } from "./requests.mjs";
import { connectStores } from "./stores.mjs";
import { postFlatOut } from "./wrk.mjs";

const { MEASURE_SECONDS, POSTGRES_URL, REDIS_URL, ROUNDS, VARIANTS, WARMUP_SECONDS } = process.env;
const CONNECTIONS = 64;
const KB = 1024;
const USUAL = webhook(KB);
const OTHERS = {
  "8 KB bodies": [webhook(8 * KB)],
  "256 KB bodies": [webhook(256 * KB)],
  "Arrays of 100 jobs": [arrayOfJobs(100, KB)],
  "Into a stream": [webhook(KB, "stream")],
  "Dedup by delivery id": [{ ...USUAL, uniqueHeader: "X-GitHub-Delivery" }],
  "One connection": [USUAL, 1],
};

const [name, resultsDir] = process.argv.slice(2);
const contender = contenders[name];
const starts = await repeat(ROUNDS, async () => {
  const trial = await launch(contender, USUAL);
  await trial.stop();
  return trial.startSeconds;
});
const running = await launch(contender, USUAL);
const stores = await connectStores(REDIS_URL, POSTGRES_URL, PENDING_ROWS[name]);
const phases = phasesOf(contender, running.pid, stores);
const samples = {};

/** Counts jobs, where wrk counts requests. It hangs up on one request per connection, which may still be stored. */
function flatOut(seconds, request, connections = CONNECTIONS) {
  return async () => {
    const result = await postFlatOut(contender.port, request, connections, seconds);
    return { ...result, acknowledged: result.acknowledged * request.jobs, unanswered: connections * request.jobs };
  };
}

function record(title, result) {
  console.error(`    ${title}: ${formatCount(result.perSecond)}/s, ${result.cpuMicros.toFixed(0)} µs of CPU each`);
  samples[title] = [...(samples[title] ?? []), result];
}

async function round(seconds, keep) {
  keep("Into BullMQ", await phases.intoRedis(flatOut(seconds, USUAL)));
  const spilled = await phases.intoPostgres(flatOut(seconds, USUAL));
  keep("Redis full, into Postgres", spilled);
  keep("Replay", await phases.replay(spilled.stored));
}

await round(WARMUP_SECONDS, () => {});
await repeat(ROUNDS, () => round(MEASURE_SECONDS, record));
const residentMb = peakResidentMb(running.pid);

const baselineFile = `${resultsDir}/baseline.json`;
const pacer = existsSync(baselineFile) ? JSON.parse(readFileSync(baselineFile, "utf8")).samples : samples;
const halfRate = median(pacer["Into BullMQ"].map(({ perSecond }) => perSecond)) / 2;
const paced = async () => ({
  ...(await postAtRate(contender.port, USUAL, CONNECTIONS, MEASURE_SECONDS, halfRate)),
  unanswered: 0,
});
await phases.intoRedis(paced);
await repeat(ROUNDS, async () => record("At half the baseline's rate", await phases.intoRedis(paced)));

for (const [title, variant] of VARIANTS === "true" ? Object.entries(OTHERS) : []) {
  const measure = () => phases.intoRedis(flatOut(MEASURE_SECONDS, ...variant));
  await measure();
  await repeat(ROUNDS, async () => record(title, await measure()));
}

writeFileSync(`${resultsDir}/${name}.json`, JSON.stringify({ samples, residentMb, startSeconds: median(starts) }));
await stores.close();
await running.stop();
