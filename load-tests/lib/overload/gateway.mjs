// The gateway, as its operator sees it.
import { setTimeout as sleep } from "node:timers/promises";
import { launchGateway, TOKEN } from "../launch-gateway.mjs";
import { residentMb } from "../process.mjs";
import { SECRET } from "./requests.mjs";

const PROBE_TIMEOUT_MS = 10_000;
export const QUEUES = ["jobs", ...Array.from({ length: 99 }, (_, n) => `copies-${n}`)];

const routesTo = (count) => QUEUES.slice(0, count).map((queue) => ({ queue }));
const source = (routes) => ({ provider: "github", secrets: [SECRET], routes: routesTo(routes) });

// The limits are the defaults, but for a shorter wait for slow uploads.
export const gateway = await launchGateway({
  server: { requestTimeout: "10s" },
  queues: Object.fromEntries(QUEUES.map((queue) => [queue, { defaults: { removeOnComplete: true } }])),
  clients: { overload: { tokens: [TOKEN], produce: ["jobs"], publish: ["*"] } },
  sources: { github: source(1), quiet: source(1), "to-20": source(20), "to-100": source(100) },
  topics: { "to-10": { routes: routesTo(10) }, "to-100": { routes: routesTo(100) } },
});

async function get(path) {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const response = await fetch(`http://127.0.0.1:${gateway.ports.admin}${path}`, { signal });
  const text = await response.text();
  if (!response.ok) {
    throw new Error(`${path} answered ${response.status}`);
  }
  return text;
}

export async function holdsNoRequests() {
  return /^forebay_admission_used_bytes 0(\.0)?$/m.test(await get("/metrics"));
}

/** Runs the load while probing `/livez` and the resident memory. Rejects as soon as a probe fails. */
export async function watchDuring(load) {
  const peaks = { livezMs: 0, residentMb: 0 };
  let isLoaded = true;

  async function watch() {
    while (isLoaded) {
      const startedAt = performance.now();
      await get("/livez").catch((error) => {
        throw new Error(`The gateway did not stay up: ${error.cause?.message ?? error.message}`);
      });
      peaks.livezMs = Math.max(peaks.livezMs, performance.now() - startedAt);
      peaks.residentMb = Math.max(peaks.residentMb, residentMb(gateway.pid));
      await sleep(500);
    }
  }

  const loading = load().finally(() => {
    isLoaded = false;
  });
  const [figures] = await Promise.all([loading, watch()]);
  return { ...figures, ...peaks };
}
