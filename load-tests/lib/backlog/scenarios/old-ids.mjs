import { createHash } from "node:crypto";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { consume, IDS, judge, PER_REQUEST, percentUsed, send, settle, start, WINDOW_MS } from "../small-redis.mjs";
import { redis } from "../stores.mjs";

const NEW_REQUESTS = 20;
const FULL_PERCENT = 96;

/** As the gateway makes it: each part is its length, and then its text in UTF-16. */
function digestOf(...parts) {
  const hash = createHash("sha256");
  for (const part of parts) {
    const encoded = Buffer.alloc(4 + 2 * part.length);
    encoded.writeInt32BE(part.length);
    encoded.write(part, 4, "utf16le");
    encoded.subarray(4).swap16();
    hash.update(encoded);
  }
  return hash.digest().subarray(0, 16).toString("base64url");
}

/** Starts a gateway on a Redis that unpacked ids have filled, as a release with schema version 1 leaves it. */
export default async function recoverFromOldIds() {
  let requests = 0;
  for (; (await percentUsed()) < FULL_PERCENT || requests * PER_REQUEST < IDS; requests++) {
    const record = (index) => [
      Date.now() + WINDOW_MS,
      digestOf("client", "load", "events", `key ${requests}`, `${index}`),
    ];
    await redis.zadd(
      "forebay:events:marks",
      ...Array.from({ length: PER_REQUEST }, (_, index) => record(index)).flat(),
    );
  }
  const before = await percentUsed();
  await start();
  const began = performance.now();
  const seconds = () => `${((performance.now() - began) / 1000).toFixed(1)} s`;
  for (let n = 0; n < NEW_REQUESTS; n++) {
    await send(requests + n);
  }
  let [arrived, flowedAfter] = [0, "never"];
  await settle(async () => {
    const jobs = await consume();
    arrived += jobs;
    flowedAfter = jobs > 0 ? seconds() : flowedAfter;
  });
  const packedAfter = seconds();
  const { isMet, rows } = await judge((requests + NEW_REQUESTS) * PER_REQUEST);
  arrived += await consume();
  return {
    isMet: isMet && arrived === NEW_REQUESTS * PER_REQUEST,
    heading: [
      `A Redis of 128 MB that ${formatCount(requests * PER_REQUEST)} unpacked ids hold at ${before}%`,
      "Result",
    ],
    rows: [
      [`Until ${formatCount(NEW_REQUESTS * PER_REQUEST)} new jobs had arrived`, flowedAfter],
      ["Until all ids were packed", packedAfter],
      ...rows,
    ],
  };
}
