// Numbers and codes, as a person reads them.

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

/** All times are in the browser's zone, and say so. */
const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "shortOffset" };
const DATE = { year: "numeric", month: "2-digit", day: "2-digit" };

export const clock = (time) => new Date(time).toLocaleString("sv", TIME);

export const dateAndTime = (time) => new Date(time).toLocaleString("sv", { ...DATE, ...TIME });

export function duration(exactSeconds) {
  const seconds = Math.floor(exactSeconds);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

export function bytes(value) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${number(value / 1024 ** power)} ${units[power]}`;
}

const REASONS = new Map([
  ["redis_oom", "Redis was out of memory"],
  ["redis_memory_high", "Redis was above its memory watermark"],
  ["redis_timeout", "Redis did not answer in time"],
  ["redis_unavailable", "Redis could not take writes"],
  ["backlog", "Older jobs were waiting ahead of it"],
  ["queue_full", "The queue was at its maxWaiting or maxLength"],
  ["scheduled", "The job waits out its delay in the outbox"],
  ["rate_limited", "The job's group has a rate limit"],
  ["grouped", "The queue releases its groups in turn"],
  ["outbox_always", "The queue sends every job through the outbox"],
  ["outbox_unavailable", "The outbox did not confirm the job"],
  ["disk_full", "The gateway's disk had no room"],
  ["overloaded", "The job waited too long behind slow writes"],
  ["job_too_large", "The job is too large for its queue or for Redis"],
  ["wrong_key_type", "The job's key in Redis holds something else"],
  ["expression_failed", "An expression of its route failed"],
  ["too_old", "The job is older than its queue's maxAge"],
  ["undeliverable", "It never got through to Redis, which answered all else"],
  ["unreadable", "No route's filter could read its event"],
  ["damaged", "Its bytes on the disk are no longer those that were stored"],
  ["flow_refused", "A child's id is taken, or the flow's queues have changed"],
  ["too_many_priorities", "The stream has no room for another priority"],
  ["unknown_group", "It is a dead letter of a consumer group that no longer exists"],
  ["dead_letter", "A consumer group had more dead letters than Redis may keep"],
]);

export const explained = (reason) => (REASONS.has(reason) ? `${REASONS.get(reason)} (${reason})` : reason);

/** Adds the counts of `more` to those of the same name in `total`. */
export function addUp(total, more = {}) {
  for (const [name, value] of Object.entries(more)) total[name] = (total[name] ?? 0) + value;
}

export const shortened = (text, most = 200) => (text?.length > most ? `${text.slice(0, most)}…` : text);

export const actor = (name, port) => `${name}${port === "public" ? " (client)" : ""}`;

export const counts = (byName) =>
  Object.entries(byName)
    .map(([name, value]) => `${number(value)} ${{ length: "entries", inbox: "in the inbox" }[name] ?? name}`)
    .join(" · ");
