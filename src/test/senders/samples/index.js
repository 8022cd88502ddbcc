// Requests in each sender's shape. A sample keeps constant whatever looks like an event's id and is not one, and
// changes with each attempt whatever its sender changes. Its members, of which only `event` is required:
//
//   provider, settings  The source. The provider defaults to the sample's name.
//   fetchesKeys         The source has no secrets, since the sender publishes its keys.
//   secret(bytes)       The text that the sender's console shows.
//   type, reply         The event's type, and a pattern for the body of a success.
//   id                  "own" for the id that the event was given, "hash" for any other, or "none".
//   tolerance           How many seconds old a proof may be.
//   signed              Texts in the request that the proof covers.
//   twins               Options that make another event under the same id.
//   event, batch, write One event, the body around several, and that body's text.
//   query, headers      The rest of the request, with its proof.
//   verify              Whether the sender's SDK accepts the request.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { business } from "./business.js";
import { clouds } from "./clouds.js";
import { development } from "./development.js";
import { messaging } from "./messaging.js";
import { payments } from "./payments.js";
import { standard } from "./standard.js";

const KEY = "current";
const DEFAULTS = {
  secret: (bytes) => bytes.toString("hex"),
  type: "",
  reply: "",
  id: "own",
  tolerance: 0,
  signed: ["hello"],
  twins: [],
  // The spacing would be lost by a gateway that checked anything but the raw bytes.
  write: (body) => JSON.stringify(body, null, 1),
};

const samples = Object.fromEntries(
  Object.entries({ ...business, ...clouds, ...development, ...messaging, ...payments, ...standard }).map(
    ([name, sample]) => [name, { ...DEFAULTS, name, provider: name, ...sample }],
  ),
);

const secretOf = (sample, key) => sample.secret(createHash("sha256").update(`${sample.name} ${key}`).digest());

export function describeSamples() {
  return Object.values(samples).map((sample) => ({
    ...sample,
    settings: { ...(sample.fetchesKeys ? {} : { secrets: [secretOf(sample, KEY)] }), ...sample.settings },
    batches: "batch" in sample,
  }));
}

/** The options reach the sample's functions. A `body` or `headers` among them replaces the sample's own. */
export async function makeSample(name, origin, { ids, key = KEY, age = 0, attempt = 1, forged = false, ...options }) {
  const sample = samples[name];
  const millis = Date.now() - age * 1000;
  const times = { millis, seconds: Math.floor(millis / 1000), time: new Date(millis).toISOString() };
  const request = { id: ids[0], key, secret: secretOf(sample, key), attempt, ...times, ...options };

  const events = await Promise.all(ids.map((id) => sample.event({ ...request, id })));
  request.body ??= sample.write(sample.batch ? sample.batch(events, request) : events[0]);
  const path = `/hooks/${name}${options.query ?? sample.query?.(request) ?? ""}`;
  request.url = origin + path;
  request.headers = { "content-type": "application/json", ...(await sample.headers?.(request)), ...options.headers };

  const stale = sample.tolerance > 0 && age > sample.tolerance;
  if (sample.verify && key === KEY && !stale && !forged) {
    assert(await sample.verify(request), `the SDK accepts the sample of ${name}`);
  }
  return { path, headers: request.headers, body: request.body };
}
