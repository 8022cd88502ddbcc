import { githubSignature } from "../../scripts/lib/github-signature.mjs";
import { seededRandom } from "./random.mjs";
import { GITHUB_WEBHOOK_SECRET, PRODUCER_TOKEN } from "./settings.mjs";

const DEDUP_SHARE = 0.1;
const WEBHOOK_SHARE = 0.5;
const SINGLE_SHARE = 0.3;
const LARGEST_ARRAY = 200;
const WEBHOOK_PADDING = "x".repeat(1000);

// The event type becomes the job's name.
function webhook([serial], dedupId) {
  const body = JSON.stringify({ serial, padding: WEBHOOK_PADDING });
  const headers = {
    "x-github-event": serial,
    ...githubSignature(GITHUB_WEBHOOK_SECRET, body),
    ...(dedupId && { "x-github-delivery": dedupId }),
  };
  return { path: "/hooks/github", headers, body };
}

function produce(queue, payload, dedupId) {
  const headers = { authorization: `Bearer ${PRODUCER_TOKEN}`, ...(dedupId && { "idempotency-key": dedupId }) };
  return { path: `/v1/queues/${queue}/jobs`, headers, body: JSON.stringify(payload) };
}

const jobOf = (serial) => ({ name: `${serial}`, data: { serial } });
const single = ([serial], dedupId) => produce("emails", jobOf(serial), dedupId);
const array = (serials, dedupId) => produce("imports", serials.map(jobOf), dedupId);

/** Yields requests without end, and enters their jobs in the ledger. */
export function* requestStream(seed, ledger) {
  const random = seededRandom(seed, "requests");
  for (;;) {
    const draw = random.fraction();
    const build = draw < WEBHOOK_SHARE ? webhook : draw < WEBHOOK_SHARE + SINGLE_SHARE ? single : array;
    const hasDedupId = random.fraction() < DEDUP_SHARE;
    const serials = ledger.issue(build === array ? random.between(2, LARGEST_ARRAY) : 1, { hasDedupId });
    yield { serials, hasDedupId, ...build(serials, hasDedupId && `request-${serials[0]}`) };
  }
}
