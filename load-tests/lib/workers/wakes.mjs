// The time from adding a job until an idle worker has it.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { median, percentile, repeat } from "../statistics.mjs";

export const LEAST_GAP_MS = 15;
const PATIENCE_MS = 20_000;

const arrivals = new EventEmitter();

export const arrive = ({ data }) => arrivals.emit("job", data.number, performance.now());

async function timeWake(add, number) {
  const arrival = once(arrivals, "job", { signal: AbortSignal.timeout(PATIENCE_MS) });
  const began = performance.now();
  const [[arrived, arrivedAt]] = await Promise.all([arrival, add({ number })]);
  return { ms: arrivedAt - began, isRight: arrived === number };
}

/** The cases take turns, so that a machine whose speed wanders slows all alike. Each has an `add`. */
export async function timeWakes(cases, { warmUps, tries }) {
  const wakes = await repeat(cases.length * (warmUps + tries), async (number) => {
    // A fixed gap could fall into step with one of the gateway's timers.
    await sleep(number < cases.length * warmUps ? 2 : LEAST_GAP_MS * (1 + 2 * Math.random()));
    return timeWake(cases[number % cases.length].add, number);
  });
  return cases.map((one, at) => {
    const own = wakes.filter((_, number) => number % cases.length === at);
    const times = own.slice(warmUps).map(({ ms }) => ms);
    return {
      ...one,
      medianMs: median(times),
      p99Ms: percentile(times, 0.99),
      isRight: own.every(({ isRight }) => isRight),
    };
  });
}
