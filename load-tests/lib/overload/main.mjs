// Takes one gateway through the scenarios in turn, and fails if any of them leaves a complaint.
import { until } from "../../../scripts/lib/until.mjs";
import { shutDownServices } from "../service.mjs";
import { gateway, holdsNoRequests, watchDuring } from "./gateway.mjs";
import { complaintsAbout, printReport } from "./report.mjs";
import { ORDINARY_WEBHOOK, SCENARIOS } from "./scenarios.mjs";
import { Sender } from "./sender.mjs";
import { openStores } from "./stores.mjs";

const ACCEPT_WITHIN = { timeoutMs: 10_000, everyMs: 100 };
const CLEAR_WITHIN = { timeoutMs: 300_000, everyMs: 250 };
const TRIAL_REQUESTS = 20;

/** Recovered means that requests are accepted again, no request is still held, and the backlog has reached Redis. */
async function recover(sender, stores) {
  const acceptsAll = async () =>
    (await Promise.all(Array.from({ length: TRIAL_REQUESTS }, () => sender.send(ORDINARY_WEBHOOK)))).every(Boolean);
  const isIdle = async () => (await holdsNoRequests()) && (await stores.isEmpty());
  const startedAt = performance.now();
  const msUntil = async (condition, limit) =>
    (await until(condition, limit)) ? performance.now() - startedAt : undefined;
  return { acceptingMs: await msUntil(acceptsAll, ACCEPT_WITHIN), idleMs: await msUntil(isIdle, CLEAR_WITHIN) };
}

async function play(scenario, stores) {
  const senders = [];
  const newSender = () => senders[senders.push(new Sender(gateway.ports.public)) - 1];
  stores.removedJobs = 0;

  const figures = await watchDuring(async () => ({
    ...(await scenario.run({ newSender, stores })),
    ...(await recover(newSender(), stores)),
  }));
  for (const sender of senders) {
    sender.close();
  }
  const total = (count) => [...senders, figures.bystander].reduce((sum, sender) => sum + (sender?.[count] ?? 0), 0);
  const jobs = { sent: total("sentJobs"), acknowledged: total("acknowledgedJobs"), stored: stores.removedJobs };
  return { ...scenario, ...figures, jobs };
}

const chosen = SCENARIOS.filter(({ title }) => title.match(process.env.ONLY ?? ""));
const complaints = chosen.length > 0 ? [] : [`No scenario's title matches '${process.env.ONLY}'.`];
const results = [];
const stores = await openStores();
for (const scenario of chosen) {
  console.error(`==> ${scenario.title}`);
  try {
    results.push(await play(scenario, stores));
  } catch (error) {
    complaints.push(`${scenario.title}: ${error.message}`);
    break;
  }
}

printReport(results);
complaints.push(...results.flatMap((result) => complaintsAbout(result).map((text) => `${result.title}: ${text}`)));
for (const complaint of complaints) {
  console.error(complaint);
}
await shutDownServices();
process.exit(complaints.length > 0 ? 1 : 0);
