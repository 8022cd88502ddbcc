import { githubSignature } from "../../../../scripts/lib/github-signature.mjs";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { distant } from "../distant.mjs";
import { flood, KILOBYTE, post, postJob } from "../flood.mjs";
import { startGateway } from "../gateway.mjs";
import { postgres } from "../stores.mjs";

const CONNECTIONS = 64;
const SECONDS = 6;
const ROUTES = 100;
const SECRET = "load-test-secret";
const LEAST_SHARE = 0.5;

const names = (prefix, count) => Array.from({ length: count }, (_, number) => `${prefix}-${number}`);

/** Spills the same load over one queue and over many, while Redis is down. */
export default async function spillOverManyQueues() {
  const redis = await distant(process.env.REDIS_URL, 0);
  const listed = names("listed", 200);
  const routes = listed.slice(0, ROUTES).map((queue) => ({ queue }));
  const { ports } = await startGateway({
    redis: { url: redis.url },
    queues: Object.fromEntries([...listed, "tenant-*"].map((name) => [name, {}])),
    sources: { fan: { provider: "github", secrets: [SECRET], routes } },
  });
  redis.setCut(true);
  const webhook = post("/hooks/fan", KILOBYTE, { "x-github-event": "push", ...githubSignature(SECRET, KILOBYTE) });
  const tenants = names("tenant", 5000).map(postJob);
  const loads = [
    { name: "1 queue", requests: [postJob(listed[0])], jobs: 1 },
    { name: "200 queues", requests: listed.map(postJob), jobs: 1 },
    { name: `A webhook with ${ROUTES} routes`, requests: [webhook], jobs: ROUTES },
    { name: "5,000 new queues of a pattern", requests: tenants, jobs: 1, hasNoGoal: true },
    { name: "The same queues again", requests: tenants, jobs: 1, hasNoGoal: true },
  ];
  await flood(ports.public, [...loads[0].requests, ...loads[1].requests], CONNECTIONS, 2 * SECONDS);
  const results = [];
  for (const { name, requests, jobs, hasNoGoal } of loads) {
    await postgres.query("truncate forebay.outbox");
    const { sent, acknowledged, perSecond } = await flood(ports.public, requests, CONNECTIONS, SECONDS);
    const [{ count }] = (await postgres.query("select count(*)::int from forebay.outbox")).rows;
    results.push({
      hasNoGoal,
      name,
      rate: perSecond * jobs,
      refused: sent - acknowledged,
      isWhole: count === acknowledged * jobs,
    });
  }
  const shareOf = ({ rate }) => rate / results[0].rate;
  return {
    isMet: results.every(
      (result) => (result.hasNoGoal || shareOf(result) >= LEAST_SHARE) && result.refused === 0 && result.isWhole,
    ),
    heading: [`Spill from ${CONNECTIONS} connections`, "Jobs a second", "Of one queue's", "Refused", "One row a job"],
    rows: results.map((result) => [
      result.name,
      formatCount(Math.round(result.rate)),
      `${Math.round(100 * shareOf(result))}%`,
      result.refused,
      result.isWhole ? "Yes" : "No",
    ]),
  };
}
