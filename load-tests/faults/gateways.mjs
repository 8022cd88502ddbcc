import { lastingPort } from "../lib/ports.mjs";
import { Service } from "../lib/service.mjs";
import { GATEWAY_COUNT, GITHUB_WEBHOOK_SECRET, PRODUCER_TOKEN, QUEUES } from "./settings.mjs";

const { GATEWAY_JAR, JAVA } = process.env;
// No gateway lives long enough to repay the optimising compiler.
const JVM_FLAGS = ["@config/jvm.options", "-Xmx256m", "-XX:TieredStopAtLevel=1"];

const LAUNCHES = {
  forebay: (port, adminPort) => ({
    command: [JAVA, ...JVM_FLAGS, "-jar", GATEWAY_JAR, "serve", "--config", "load-tests/faults/forebay.yaml"],
    env: { PORT: port, ADMIN_PORT: adminPort },
    readyUrl: `http://127.0.0.1:${adminPort}/readyz`,
  }),
  baseline: (port) => ({
    command: [process.execPath, "--max-old-space-size=256", "load-tests/baseline/server.mjs"],
    env: { BASELINE_PORT: port, BASELINE_QUEUES: QUEUES.join(), NODE_ENV: "production" },
    readyUrl: `http://127.0.0.1:${port}/metrics`,
  }),
};

async function answers(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(2000) });
  await response.arrayBuffer();
  return response.ok;
}

/** Resolves to a `{ port, service }` for each gateway. */
export function startGateways(contender, redis, postgres) {
  const shared = { REDIS_URL: redis.url, POSTGRES_URL: postgres.url, GITHUB_WEBHOOK_SECRET, PRODUCER_TOKEN };
  return Promise.all(
    Array.from({ length: GATEWAY_COUNT }, async (_, index) => {
      const port = await lastingPort();
      const { command, env, readyUrl } = LAUNCHES[contender](port, await lastingPort());
      const isReady = () => answers(readyUrl);
      const service = new Service(`gateway-${index}`, { command, env: { ...shared, ...env }, isReady });
      await service.start();
      return { port, service };
    }),
  );
}
