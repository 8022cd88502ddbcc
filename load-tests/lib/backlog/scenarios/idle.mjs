import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { TOKEN } from "../../launch-gateway.mjs";
import { repeat } from "../../statistics.mjs";
import { describeShares, forEachNumber, measureCost, millisOf, mustHappen } from "../cost.mjs";
import { addJobs, startGateway } from "../gateway.mjs";
import { redis } from "../stores.mjs";

const LEASES = 4000;
const TRIALS = 5;
const SPREADS = [
  { streams: 1, groups: 1, title: "one group" },
  { streams: 40, groups: 100, title: "100 groups on each of 40 streams" },
  { streams: LEASES, groups: 1, title: "a stream each" },
];

async function measureLeases({ pid, ports }, { streams, groups }) {
  const streamOf = (number) => `feed-${streams}-${number % streams}`;
  const requests = [];
  let served = 0;
  await forEachNumber(LEASES, (number) => {
    const path = `/v1/queues/${streamOf(number)}/consumer-groups/g${Math.floor(number / streams) % groups}/lease`;
    const headers = { authorization: `Bearer ${TOKEN}` };
    const lease = request({ host: "127.0.0.1", port: ports.public, method: "POST", path, headers, agent: false });
    lease.on("response", (reply) => {
      if (reply.resume().statusCode !== 200) {
        throw new Error(`A lease got ${reply.statusCode}`);
      }
      served++;
    });
    // They are all cut off at the end.
    lease.on("error", () => {});
    requests.push(lease);
    lease.end(JSON.stringify({ max: 1, wait: "60s" }));
    return sleep(20);
  });
  await sleep(6000);
  const cost = await measureCost(pid, 6);
  let events = 0;
  const deliver = (add) =>
    millisOf(async () => {
      await add(streamOf(events++ * 797));
      await mustHappen(() => served === events * groups, 1);
    });
  const own = await repeat(TRIALS, () => deliver((stream) => addJobs(stream, 1)));
  const others = await repeat(TRIALS, () => deliver((stream) => redis.xadd(stream, "*", "name", "work")));
  for (const lease of requests) {
    lease.destroy();
  }
  await sleep(500);
  return { cost, own: Math.max(...own), others: Math.max(...others) };
}

const describe = (cost) => [...describeShares(cost), formatCount(cost.transactions), formatCount(cost.commands)];

/** Measures a gateway with nothing to do, and then with many consumers that wait for events. */
export default async function standIdle() {
  const gateway = await startGateway({
    clients: { load: { tokens: [TOKEN], produce: ["*"], consume: ["*"] } },
    queues: { jobs: {}, "feed-*": { type: "stream" } },
  });
  await sleep(6000);
  const idle = await measureCost(gateway.pid, 10);
  const runs = [];
  for (const spread of SPREADS) {
    runs.push({ ...spread, ...(await measureLeases(gateway, spread)) });
  }
  return {
    isMet:
      idle.transactions <= 10 &&
      idle.commands <= 15 &&
      runs.every((run) => run.cost.gateway < 0.1 && run.own <= 250 && run.others <= 1250),
    heading: [
      "",
      "Gateway",
      "Postgres",
      "Redis",
      "Transactions/s",
      "Commands/s",
      `An event arrives, slowest of ${TRIALS}: own, others'`,
    ],
    rows: [
      ["Nothing to do", ...describe(idle), ""],
      ...runs.map((run) => [
        `${formatCount(LEASES)} leases wait: ${run.title}`,
        ...describe(run.cost),
        `${run.own}, ${run.others} ms`,
      ]),
    ],
  };
}
