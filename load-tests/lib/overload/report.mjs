import { formatCount } from "../../../scripts/lib/table.mjs";
import { describeMachine, markdownTable } from "../markdown.mjs";

/** Allows for the sender's last tick. */
const LEAST_OVERLOAD = 1.95;
const LEAST_SHARE_OF_PEAK = 0.7;
const MOST_QUIET_P99_MS = 250;

function listReplies({ replies }) {
  return Object.entries(replies)
    .sort()
    .map(([outcome, count]) => `${formatCount(count)} x ${outcome}`)
    .join(", ");
}

export function complaintsAbout({ must, may, sender, bystander, crowd, rates, acceptingMs, idleMs, jobs }) {
  const hasOnly = ({ replies }, outcomes) => Object.keys(replies).every((outcome) => outcomes.includes(outcome));
  return [
    ...must.map((outcome) => !sender.replies[outcome] && `no request got ${outcome}`),
    !hasOnly(sender, [...must, ...may]) && `the replies were ${listReplies(sender)}`,
    bystander && !hasOnly(bystander, ["2xx"]) && `ordinary webhooks got ${listReplies(bystander)}`,
    crowd && bystander.p99Ms > MOST_QUIET_P99_MS && `the quiet source's p99 was ${formatCount(bystander.p99Ms)} ms`,
    crowd && crowd.crowded < LEAST_SHARE_OF_PEAK * crowd.peak && "the crowd got too little through",
    rates && rates.offered < LEAST_OVERLOAD * rates.capacity && "the sender could not offer twice the capacity",
    acceptingMs === undefined && "the gateway went on refusing requests after the load",
    idleMs === undefined && "the gateway still holds requests or a backlog",
    (jobs.stored < jobs.acknowledged || jobs.stored > jobs.sent) && `the jobs do not add up: ${JSON.stringify(jobs)}`,
  ].filter(Boolean);
}

const seconds = (ms) => (ms === undefined ? "never" : `${(ms / 1000).toFixed(1)} s`);
const SURGE_COLUMNS = {
  "Capacity/s": ({ rates }) => formatCount(rates.capacity),
  "Offered/s": ({ rates }) => formatCount(rates.offered),
  "Accepted/s": ({ rates }) => formatCount(rates.accepted),
  Replies: ({ sender }) => listReplies(sender),
  p99: ({ sender }) => seconds(sender.p99Ms),
};
const BURST_COLUMNS = {
  Replies: ({ sender }) => listReplies(sender),
  "Ordinary webhooks meanwhile": ({ bystander }) => listReplies(bystander),
  "Their p99": ({ bystander }) => `${formatCount(bystander.p99Ms)} ms`,
};
const CROWD_COLUMNS = {
  "Jobs/s from 4": ({ crowd }) => formatCount(crowd.peak),
  "From 200": ({ crowd }) => `${formatCount(crowd.crowded)} (${formatCount((crowd.crowded / crowd.peak) * 100)}%)`,
  ...BURST_COLUMNS,
};
const HEALTH_COLUMNS = {
  "Slowest `/livez`": ({ livezMs }) => seconds(livezMs),
  Resident: ({ residentMb }) => `${formatCount(residentMb)} MB`,
  "Accepts all after": ({ acceptingMs }) => seconds(acceptingMs),
};

function printTable(heading, ownColumns, results) {
  const columns = { ...ownColumns, ...HEALTH_COLUMNS };
  const rows = results.map((result) => [result.title, ...Object.values(columns).map((cell) => cell(result))]);
  if (rows.length > 0) {
    console.log(`\n${markdownTable([heading, ...Object.keys(columns)], rows)}`);
  }
}

export function printReport(results) {
  console.log(`\nOn ${describeMachine()}.`);
  printTable(
    "Fifty times the senders",
    CROWD_COLUMNS,
    results.filter(({ crowd }) => crowd),
  );
  printTable(
    "Twice the capacity",
    SURGE_COLUMNS,
    results.filter(({ rates }) => rates),
  );
  printTable(
    "All at once",
    BURST_COLUMNS,
    results.filter(({ crowd, rates }) => !crowd && !rates),
  );
}
