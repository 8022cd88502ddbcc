// A Redis of 128 MB with the stream `events`, for the scenarios of idempotency records.
import { formatCount } from "../../../scripts/lib/table.mjs";
import { until } from "../../../scripts/lib/until.mjs";
import { usedBytes } from "../redis-memory.mjs";
import { admin, api, startGateway } from "./gateway.mjs";
import { countRows, redis } from "./stores.mjs";

export const IDS = 1_000_000;
export const PER_REQUEST = 500;
export const WINDOW_MS = 3 * 86_400_000;
export const LIMIT = 128 * 2 ** 20;
const MOST_BYTES_PER_ID = 21;
const REPEATED_REQUESTS = 40;
const BODY = JSON.stringify(Array(PER_REQUEST).fill({ name: "work", data: {} }));

export async function start() {
  await redis.config("SET", "maxmemory", LIMIT);
  await startGateway({ queues: { events: { type: "stream", idempotencyWindow: "3d" } } });
}

/** Each job of a request gets an id of its own. */
export function send(number) {
  return api("POST", "/v1/queues/events/jobs", BODY, { "idempotency-key": `key ${number}` });
}

/** Does what consumers do, and gives how many jobs there were. */
export function consume() {
  return redis.xtrim("events", "MAXLEN", 0);
}

export async function status() {
  return JSON.parse(await admin("GET", "/admin/v1/status"));
}

/** Gives whether the outbox has run empty and every record is packed. */
export function settle(meanwhile) {
  const isSettled = async () => {
    await meanwhile();
    return (await countRows("events")) === 0 && (await redis.exists("forebay:events:marks")) === 0;
  };
  return until(isSettled, { timeoutMs: 120_000, everyMs: 250 });
}

/** Repeats some requests, and then deletes the records to see what they took. */
export async function judge(ids) {
  const stalled = await countRows("events");
  const { forgotten = 0 } = (await status()).redis[0].idempotency ?? {};
  let recognised = 0;
  for (let n = 0; n < REPEATED_REQUESTS; n++) {
    const { jobs } = JSON.parse(await send((n * IDS) / PER_REQUEST / REPEATED_REQUESTS));
    recognised += jobs.filter((job) => job.status === "duplicate").length;
  }
  const keys = ["forebay:events:marks", "forebay:events:packed-marks"];
  const [[, before], , [, after]] = await redis.multi().info("memory").del(keys).info("memory").exec();
  const used = (info) => Number(info.match(/used_memory:(\d+)/)[1]);
  const perId = (used(before) - used(after)) / ids;
  const repeats = REPEATED_REQUESTS * PER_REQUEST;
  return {
    isMet: stalled === 0 && forgotten === 0 && recognised === repeats && perId <= MOST_BYTES_PER_ID,
    rows: [
      ["Bytes of `used_memory` per id", perId.toFixed(1)],
      ["Rows left in the outbox", formatCount(stalled)],
      ["Ids forgotten", formatCount(forgotten)],
      [`Repeats recognised, of ${formatCount(repeats)}`, formatCount(recognised)],
    ],
  };
}

export async function percentUsed() {
  return Math.round((100 * (await usedBytes(redis))) / LIMIT);
}
