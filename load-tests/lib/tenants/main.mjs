// Two gateways take turns, so that a machine whose speed wanders slows both alike: one has a tenant, and one has many.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { readMetric } from "../../../scripts/lib/metrics.mjs";
import { formatCount } from "../../../scripts/lib/table.mjs";
import { until } from "../../../scripts/lib/until.mjs";
import { redis } from "../backlog/stores.mjs";
import { MB, megabytes, micros, millis, percent, rate } from "../history/format.mjs";
import { awaitEmptyOutbox } from "../history/gateway.mjs";
import { CONNECTIONS, rotationOf } from "../history/rotation.mjs";
import { webhooks } from "../history/webhooks.mjs";
import { describeMachine, markdownTable } from "../markdown.mjs";
import { cpuSeconds, residentMb } from "../process.mjs";
import { shutDownServices } from "../service.mjs";
import { median, repeat } from "../statistics.mjs";
import { addTenants, nameOf, startGateway, webhookOf } from "./gateway.mjs";
import { measurePropagation } from "./propagation.mjs";

const TENANTS = 100_000;
const LEAST_SHARE = 0.9;
const MOST_MORE_MB = 100;
/** Pools grow and shrink by a few. */
const MOST_MORE_THREADS = 10;
const MOST_PROPAGATION_MS = 2000;

const isQuick = process.env.QUICK === "true";
const { warmUpSeconds, rounds, seconds, changes } = isQuick
  ? { warmUpSeconds: 12, rounds: 2, seconds: 4, changes: 3 }
  : { warmUpSeconds: 30, rounds: 15, seconds: 4, changes: 15 };

/** It is started once its tenants are stored, as in a deployment. */
async function prepare(queue, tenants) {
  const writer = await startGateway(queue, `${queue}-writer`, tenants);
  const began = performance.now();
  await addTenants(writer, tenants);
  const importMs = performance.now() - began;
  await writer.stop();
  const gateway = await startGateway(queue, queue, tenants);
  const knownAtStart = await readMetric(gateway.ports.admin, "forebay_tenants");
  const bodies = webhooks(1000).map(({ body }) => body);
  // Both get as many different requests, so that wrk works alike. The step is prime, and so visits every tenant.
  const requests = Array.from({ length: TENANTS }, (_, number) =>
    webhookOf(nameOf((number * 7919) % tenants), `{"n":${number},${bodies[number % bodies.length].slice(1)}`),
  );
  return { ...gateway, tenants, importMs, knownAtStart, requests };
}

/** wrk hangs up on its last requests, which are stored a moment later. */
async function countJobs(gateway, least) {
  await awaitEmptyOutbox(gateway);
  const count = () => redis.llen(`bull:${gateway.queue}:wait`);
  await until(async () => (await count()) >= least, { timeoutMs: 10_000 });
  return count();
}

async function measure(gateway, length) {
  await redis.flushall("SYNC");
  const cpuBefore = cpuSeconds(gateway.pid);
  const result = await gateway.load(gateway, length);
  const cpuMicros = ((cpuSeconds(gateway.pid) - cpuBefore) * 1e6) / result.acknowledged;
  const perSecond = result.acknowledged / result.seconds;
  const threads = readdirSync(`/proc/${gateway.pid}/task`).length;
  const resident = residentMb(gateway.pid) * MB;
  console.error(`    ${gateway.queue}: ${rate(perSecond)}`);
  return { ...result, cpuMicros, perSecond, threads, resident, jobs: await countJobs(gateway, result.acknowledged) };
}

/** The histogram follows a full collection. */
async function liveHeap({ pid }) {
  const run = promisify(execFile);
  const { stdout } = await run(process.env.JCMD, [`${pid}`, "GC.class_histogram"], { maxBuffer: 2 ** 24 });
  return Number(stdout.match(/^Total +\d+ +(\d+)$/m)[1]);
}

// Never reached, but with a limit set Forebay checks its watermark as it would in production.
await redis.config("SET", "maxmemory", "64gb");
const gateways = [await prepare("one", 1), await prepare("many", TENANTS)];
for (const gateway of gateways) {
  gateway.load = rotationOf(gateway.requests.splice(0));
}
const round = async (length) => [await measure(gateways[0], length), await measure(gateways[1], length)];
const warmUp = await round(warmUpSeconds);
const measured = await repeat(rounds, () => round(seconds));
const all = [warmUp, ...measured];
const heaps = [await liveHeap(gateways[0]), await liveHeap(gateways[1])];
const tries = await measurePropagation(await startGateway("many", "many-other", TENANTS), gateways[1], changes);

const medians = (figure) => [0, 1].map((side) => median(measured.map((both) => both[side][figure])));
const peaks = (figure) => [0, 1].map((side) => Math.max(...all.map((both) => both[side][figure])));
const more = ([one, many]) => many - one;
const shares = measured.map(([one, many]) => many.perSecond / one.perSecond);
const slowest = (change) => Math.max(...tries.map((times) => times[change]));
const spread = (change) => `${millis(median(tries.map((times) => times[change])))}, ${millis(slowest(change))}`;
const sentToMany = measured.reduce((sum, [, many]) => sum + many.acknowledged, 0);
const reached = Math.min(TENANTS, sentToMany);
const inSeconds = (milliseconds) => `${(milliseconds / 1000).toFixed(1)} s`;
const isCountRight = ({ acknowledged, failed, jobs }) =>
  acknowledged > 0 && failed === 0 && jobs >= acknowledged && jobs <= acknowledged + CONNECTIONS;

const table = markdownTable(
  ["Signed 1 KB webhooks into Redis", "1 tenant", `${formatCount(TENANTS)} tenants`],
  [
    ["Acknowledged", ...medians("perSecond").map(rate)],
    ["Share: the median round", "", percent(median(shares))],
    ["Share: each round", "", shares.map(percent).join(", ")],
    ["p99", ...medians("p99Ms").map(millis)],
    ["The gateway's CPU per webhook", ...medians("cpuMicros").map(micros)],
    ["Tenants that got webhooks", 1, formatCount(reached)],
    ["Threads, at most", ...peaks("threads")],
    ["Resident memory, at most", ...peaks("resident").map(megabytes)],
    ["Live heap at the end", ...heaps.map(megabytes)],
    ["From the launch until ready", ...gateways.map(({ startMs }) => inSeconds(startMs))],
    ["Adding the tenants", "", inSeconds(gateways[1].importMs)],
    ["A new tenant's first webhook at another gateway: median, most", "", spread("added")],
    ["A new secret's way there", "", spread("changed")],
    ["A removal's way there", "", spread("removed")],
  ],
);
const targets = {
  "every request is acknowledged and makes one job": all.flat().every(isCountRight),
  "a gateway knows all tenants once it is ready": gateways.every((its) => its.knownAtStart === its.tenants),
  "a new tenant's first webhook is taken by another gateway": tries.every(({ isTakenAtOnce }) => isTakenAtOnce),
  "tenants take no threads": more(peaks("threads")) <= MOST_MORE_THREADS,
  [`tenants take under ${MOST_MORE_MB} MB`]: Math.max(more(peaks("resident")), more(heaps)) < MOST_MORE_MB * MB,
};
const timingTargets = {
  "every tenant gets a webhook": reached === TENANTS,
  [`intake keeps ${percent(LEAST_SHARE)} of its rate`]: median(shares) >= LEAST_SHARE,
  "a change arrives within 2 s": Math.max(slowest("changed"), slowest("removed")) < MOST_PROPAGATION_MS,
};
const missed = Object.entries({ ...targets, ...(isQuick ? {} : timingTargets) }).filter(([, isMet]) => !isMet);

const note = `Medians of ${rounds} rounds of ${seconds} s, with a rate limit that is counted for each tenant.`;
console.log(`${table}\n\n${note}${isQuick ? " A quick run judges no timing." : ""}\n\n${describeMachine()}`);
for (const [target] of missed) {
  console.log(`\nMISSED: ${target}.`);
}
await shutDownServices();
process.exit(missed.length === 0 ? 0 : 1);
