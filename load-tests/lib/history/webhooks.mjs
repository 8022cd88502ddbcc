// The requests. History compresses many bodies together, so one body sent over and over would cost it almost nothing.
import { randomBytes, randomInt } from "node:crypto";
import { githubSignature } from "../../../scripts/lib/github-signature.mjs";

export const SECRET = "load-test-secret";
const BYTES = 1024;
const WORDS = `add allow avoid basket batch build cache cart check checkout clean count coupon currency customer date
  default delete discount draft email empty error export fee field filter fix format handle header image import index
  invoice item keep label limit list locale lock log merge missing move name number option order page parse payment
  price product queue rate receipt refund remove rename report retry round route search session ship show size sort
  split stock store tax test timeout token total update upload user value wait warn when with without zone`.split(
  /\s+/,
);

const hex = (digits) => randomBytes(digits / 2).toString("hex");
const words = (count, separator) => Array.from({ length: count }, () => WORDS[randomInt(WORDS.length)]).join(separator);

/** The keys repeat, as a sender's do. The hashes, names, numbers, times and messages are random. */
function pushEvent() {
  const name = `${words(1)}${randomInt(1000)}`;
  const author = { name, email: `${name}@example.com` };
  const commit = () => ({
    id: hex(40),
    tree_id: hex(40),
    message: words(randomInt(2, 6), " "),
    timestamp: new Date(Date.now() - randomInt(2 ** 30)).toISOString(),
    author,
    modified: [`src/${words(2, "/")}.js`],
  });
  const event = {
    ref: `refs/heads/${words(2, "-")}`,
    before: hex(40),
    after: hex(40),
    forced: randomInt(10) === 0,
    repository: { id: randomInt(2 ** 30), full_name: words(2, "/"), private: randomInt(2) === 0, description: "" },
    commits: [commit(), commit()],
  };
  event.repository.description = words(100, " ").slice(0, BYTES - JSON.stringify(event).length);
  return JSON.stringify(event);
}

function signed(source, body, secret) {
  const headers = { "content-type": "application/json", "x-github-event": "push", ...githubSignature(secret, body) };
  return { path: `/hooks/${source}`, headers, body };
}

/** So many different signed webhooks of 1 KB, without delivery ids. */
export function webhooks(count) {
  return Array.from({ length: count }, () => signed("github", pushEvent(), SECRET));
}

/** Wrong signatures at `github`, the same at the other sources, and unknown sources, in turn. No body can be compressed. */
export function forgeries(count, bytes, otherSources) {
  const sourceOf = (number) =>
    ["github", otherSources[Math.floor(number / 3) % otherSources.length], hex(12)][number % 3];
  return Array.from({ length: count }, (_, number) => signed(sourceOf(number), randomBytes(bytes), "a guess"));
}
