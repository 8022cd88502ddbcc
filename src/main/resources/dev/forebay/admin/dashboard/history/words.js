// What history's codes mean.
import { badge, html } from "../dom.js";
import { count, dateAndTime, number } from "../format.js";

const MOST_GAPS = 5;

const LEVELS = new Map([
  ...["accepted", "enqueued", "published", "completed"].map((word) => [word, "good"]),
  ...["refused", "deferred", "parked", "expired", "unknown"].map((word) => [word, "warn"]),
  ...["failed", "dropped"].map((word) => [word, "bad"]),
]);

/** Of an event's outcome, or a job's status or state. */
export const levelOf = (word) => LEVELS.get(word) ?? "muted";

/** Whether the event was turned away at first, and a replay has taken it since. */
export const isRecovered = ({ outcome, refusal }) => refusal !== null && outcome !== "refused" && outcome !== "failed";

export const marked = (word) => badge(levelOf(word), word);

const THEN_REPLAY = "Then replay the event, which checks it again.";

/** For each check: what has failed, and what to do. */
const REFUSALS = new Map([
  [
    "header_missing",
    [
      "The request had no signature or token",
      "Check the source's provider, that the sender has a secret set, and that no proxy drops headers. Then have the sender send it again.",
    ],
  ],
  [
    "malformed",
    [
      "The signature or token was not in the expected form",
      `Check the source's provider, and its prefix, encoding and algorithm. ${THEN_REPLAY}`,
    ],
  ],
  [
    "mismatch",
    [
      "The signature or token matched none of the source's secrets",
      `If it is genuine, mend the source's secrets, or server.publicUrl if the sender signs the URL. ${THEN_REPLAY}`,
    ],
  ],
  [
    "body_hash_mismatch",
    [
      "The body was not the one that was signed",
      "Look for a proxy that changes bodies. Then have the sender send it again.",
    ],
  ],
  [
    "stale_timestamp",
    [
      "The signature was right, but its time was too far from the gateway's",
      "Check both clocks, and have the sender send it again. Someone may also have repeated an old request.",
    ],
  ],
  ["body_too_large", ["The body was too large", "Raise the source's maxBodySize, and have the sender send it again."]],
  [
    "rate_limited",
    [
      "The source was over its rate limit",
      "Replay the event, unless the sender has sent it again. Raise the source's rateLimit if this is its normal traffic.",
    ],
  ],
  [
    "unknown_source",
    ["No source had this name", "Mend the URL at the sender, or add a source of this name and replay the event."],
  ],
  [
    "unknown_tenant",
    ["The source had no such tenant", "Mend the URL at the sender, or add the tenant and replay the event."],
  ],
  [
    "tenant_unavailable",
    [
      "The gateway could not read the tenant or its secrets",
      "The sender got 503. Look for a later attempt, or replay the event.",
    ],
  ],
  [
    "overloaded",
    ["The gateway was overloaded", "The sender got 503, and most senders then try again. Look for a later attempt."],
  ],
]);

export const whyRefused = (check) => (REFUSALS.has(check) ? `${REFUSALS.get(check)[0]} (${check})` : check);

export const remedyFor = (check) => REFUSALS.get(check)?.[1];

const SKIPS = new Map([
  ["duplicate", "Its jobs were made already: by an interrupted call, for another delivery, or under the same jobId"],
  ["unmatched", "No route takes it"],
  ["expired", "It is older than its queue's maxAge"],
  ["parked", "Its job is parked in the outbox"],
  ["dropped", "It is not sent on its pubsub channel"],
  ["no_body", "Its body was not kept"],
  ["unknown_source", "Its source or topic is not configured"],
  ["unknown_tenant", "Its source has no such tenant"],
  ["tenant_unavailable", "Its tenant's secrets cannot be used"],
  ["redacted", "Redaction has removed something that its check or its routes need"],
  ["expression_failed", "A route fails on it, perhaps for want of a field that was redacted"],
]);

export const whySkipped = (why) =>
  SKIPS.has(why) ? `${SKIPS.get(why)} (${why})` : `It fails its check. ${whyRefused(why)}`;

const UNREACHED = new Map([
  ["active", "a worker is running it"],
  ["linked", "other jobs are linked to it"],
  ["in_doubt", "a write of it is still in doubt"],
  ["unavailable", "a store did not answer"],
  ["unknown_queue", "its queue is not configured"],
]);

export const whyUnreached = (reason) => UNREACHED.get(reason) ?? reason;

const GAPS = new Map([
  ["buffer_full", "not recorded, because Postgres was down or slow"],
  ["internal_error", "not recorded, because of an error in the gateway that its log has"],
  ["refusals_capped", "refused and not recorded, because refusals came faster than history keeps them"],
  ["refusals_evicted", "refused, and removed to make room for newer refusals"],
]);

function gapLine({ source, reason, since, until, count: events }) {
  const ends = new Set([since, until ?? since].map(dateAndTime));
  const span = `${until ? "" : "Since "}${[...ends].join(" to ")}`;
  if (reason === "gateway_silent") return `${span}: a gateway died or was cut off. Perhaps nothing is missing.`;
  const what = events === null ? "events" : count(events, "event");
  return `${span}: ${what}${source ? ` of ${source}` : ""} ${GAPS.get(reason) ?? `not recorded (${reason})`}.`;
}

/** False if there are none. */
export const gapsNote = (gaps, consequence) =>
  gaps.length > 0 &&
  html(
    "div",
    { class: "gaps" },
    html("p", {}, html("b", { class: "warn" }, `History has ${count(gaps.length, "gap")} in this span. `), consequence),
    html(
      "ul",
      {},
      gaps.slice(0, MOST_GAPS).map((gap) => html("li", {}, gapLine(gap))),
      gaps.length > MOST_GAPS &&
        html("li", {}, `And ${number(gaps.length - MOST_GAPS)} more. Search a shorter span to see them.`),
    ),
  );
