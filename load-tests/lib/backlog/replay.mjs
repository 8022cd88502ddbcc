// Timing the replay of a queue that has no worker, so that Redis's list counts every job that was released.
import { until } from "../../../scripts/lib/until.mjs";
import { admin } from "./gateway.mjs";
import { countRows, redis } from "./stores.mjs";

export const switchReplay = (queue, action) => admin("POST", `/admin/v1/queues/${queue}/${action}`);

export const countReleased = (queue) => redis.llen(`bull:${queue}:wait`);

/** Resolves to the time at which that many jobs had been released. */
export async function timeOfRelease(queue, count) {
  if (!(await until(async () => (await countReleased(queue)) >= count, { timeoutMs: 300_000, everyMs: 10 }))) {
    throw new Error("the replay has stalled");
  }
  return performance.now();
}

/** Lets a paused queue replay some rows, and resolves to how many a second. */
export async function replaySome(queue, rows) {
  const before = await countReleased(queue);
  await switchReplay(queue, "resume");
  const startedAt = await timeOfRelease(queue, before + 1);
  const endedAt = await timeOfRelease(queue, before + rows);
  await switchReplay(queue, "pause");
  return (rows / (endedAt - startedAt)) * 1000;
}

/** Resolves to whether each job that was added is in exactly one store, once no batch is under way. */
export function isEachJobThereOnce(queue, added) {
  return until(async () => (await countReleased(queue)) + (await countRows(queue)) === added, { timeoutMs: 5000 });
}
