// A load balancer may hand each request to another gateway, and each knows only its own refusals. So that the page
// does not turn green whenever a lucky one answers, it keeps what they have all said lately.
import { duration, sum } from "./format.js";

const REMEMBERED_MS = 60_000;
const SEVERITIES = ["critical", "warning", "info"];

const latest = new Map();

export const nameOf = ({ id, host }) => (host ? `${host} (${id})` : id);

const rank = (finding) => SEVERITIES.indexOf(finding.severity);

/** What the stores show comes from the newest answer alone. What a gateway has met itself goes under its name. */
function findingsOf(newest, answers, now) {
  const own = answers.flatMap(({ status, time }) => {
    const when = now - time < 5_000 ? "" : `, ${duration((now - time) / 1000)} ago`;
    return status.findings
      .filter((finding) => !finding.shared)
      .map((finding) => ({ ...finding, cause: `${finding.cause} (Gateway ${nameOf(status.gateway)}${when})` }));
  });
  const several = {
    code: "several_gateways",
    severity: "info",
    title: "Several gateways answer here",
    cause: `This page has the findings and totals of the ${answers.length} gateways that have answered it in the last minute. There may be more.`,
    remedy: "To be sure of one gateway, open its own admin port.",
  };
  return [...own, ...newest.findings.filter((finding) => finding.shared), several].sort((a, b) => rank(a) - rank(b));
}

/** Each gateway speaks only of itself, so all that differ are heard. */
function lossesOf(newest, all) {
  const answers = Map.groupBy(all, ({ losses }) => losses[0]);
  if (answers.size === 1) return newest.losses;
  const named = [...answers].map(
    ([answer, from]) => `${from.map(({ gateway }) => nameOf(gateway)).join(", ")}: ${answer}`,
  );
  return [named.join(" "), ...newest.losses.slice(1)];
}

/** Counts add up, and of the times that have passed since something the shortest counts. */
function added(records) {
  const merged = (field) => {
    const known = records.map((record) => record[field]).filter((value) => value !== null);
    if (typeof known[0] !== "number") return known[0] ?? null;
    return field.endsWith("SecondsAgo") ? Math.min(...known) : sum(records, field);
  };
  return Object.fromEntries(Object.keys(records[0]).map((field) => [field, merged(field)]));
}

/** The state is that of the gateway that is worst off, and the error the latest. */
function pushesOf(each) {
  const worst = each.find(({ state }) => state !== "pushing") ?? each[0];
  const [latest] = each.toSorted((a, b) => (a.lastErrorSecondsAgo ?? Infinity) - (b.lastErrorSecondsAgo ?? Infinity));
  const timed = each.filter(({ latencySeconds }) => latencySeconds !== null);
  return {
    ...added(each),
    state: worst.state,
    fault: worst.fault,
    concurrency: worst.concurrency,
    lastError: latest.lastError,
    latencySeconds: timed.length === 0 ? null : sum(timed, "latencySeconds") / timed.length,
  };
}

/** Gives the status with `gateways`, and where those are several, with what they know between them. */
export function withOtherGateways(answer) {
  // The main outbox is Postgres where there is one, as in every earlier release.
  const status = { ...answer, outbox: { ...(answer.postgres ?? answer.disk), ...answer.outbox } };
  const now = performance.now();
  latest.set(status.gateway.id, { status, time: now });
  for (const [id, { time }] of latest) {
    // One that last answered before this one started has been restarted or replaced.
    if (now - time > Math.min(REMEMBERED_MS, 1000 * status.gateway.uptimeSeconds)) latest.delete(id);
  }
  const answers = [...latest.values()];
  const all = answers.map((answer) => answer.status);
  const gateways = all.map(({ gateway }) => gateway);
  if (all.length === 1) return { ...status, gateways };
  const sources = Map.groupBy(
    all.flatMap(({ sources }) => sources),
    ({ source }) => source,
  );
  const pushes = Map.groupBy(
    all.flatMap(({ pushes }) => pushes ?? []),
    ({ queue }) => queue,
  );
  return {
    ...status,
    gateways,
    pushes: [...pushes.values()].map(pushesOf),
    findings: findingsOf(status, answers, now),
    losses: lossesOf(status, all),
    totals: added(all.map(({ totals }) => totals)),
    sources: [...sources.values()].map(added),
  };
}
