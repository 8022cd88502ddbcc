// How each contender starts, listens and counts.
import { readMetric } from "../../../scripts/lib/metrics.mjs";

const { BASELINE_PORT, FOREBAY_PORT, FOREBAY_ADMIN_PORT, GATEWAY_JAR, JAVA } = process.env;

export const contenders = {
  baseline: {
    command: ["node", "load-tests/baseline/server.mjs"],
    port: BASELINE_PORT,
    countDeferred: () => readMetric(BASELINE_PORT, "baseline_jobs_total", 'status="deferred"'),
  },
  forebay: {
    command: [
      JAVA,
      "@config/jvm.options",
      "-jar",
      GATEWAY_JAR,
      "serve",
      "--config",
      "load-tests/lib/speed/forebay.yaml",
    ],
    port: FOREBAY_PORT,
    countDeferred: () => readMetric(FOREBAY_ADMIN_PORT, "forebay_jobs_total", 'status="deferred"'),
  },
};
