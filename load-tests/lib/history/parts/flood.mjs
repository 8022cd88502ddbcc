import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../../../scripts/lib/table.mjs";
import { postgres } from "../../backlog/stores.mjs";
import { repeat } from "../../statistics.mjs";
import { deliver } from "../deliver.mjs";
import { MB, megabytes, micros, millis, rate } from "../format.mjs";
import { admin, awaitWritten, countRecorded, startGateway, WEEK } from "../gateway.mjs";
import { GOOD_PER_SECOND, GoodSender } from "../good-sender.mjs";
import { rotationOf } from "../rotation.mjs";
import { acceptedChunkBytes, historyBytes } from "../tables.mjs";
import { forgeries, webhooks } from "../webhooks.mjs";

export const FULL = { warmUpEvents: 50_000, spanSeconds: 12, vacuumSeconds: 5 };
export const QUICK = { warmUpEvents: 10_000, spanSeconds: 5, vacuumSeconds: 1 };
// Of the flood with history. Both gateways warm up for equally many.
const SPANS = 6;
const WARM_UP_SPANS = 2;
const FORGED_BYTES = 8192;
const MAX_SIZE = 8 * MB;
// One source may fill only a quarter of the cap in a minute, so it takes many to pass the cap again and again.
const OTHER_SOURCES = Array.from({ length: 22 }, (_, number) => `other-${number}`);
// About as much as that allows, but without a first burst, whose free space would hide any later growth.
const RATE_LIMIT = { max: 5, duration: "1s" };
// Of the refusals written. The good sender's rows, which stay, come to about 5%, and the vacuum's timing varies.
const MOST_GROWTH = 0.2;
const SLOWDOWN = { factor: 1.25, noiseMs: 2 };

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** For each span: the most that the tables had grown, less the good sender's chunks, and the bytes of the refusals that were written. */
async function watchTables(gateway, ids, spanSeconds) {
  const bytesBefore = (await historyBytes()) - (await acceptedChunkBytes());
  const countRefusals = async () => (await countRecorded(gateway)) - ids.length;
  return repeat(SPANS, async () => {
    const refusalsBefore = await countRefusals();
    const sizes = await repeat(spanSeconds, () => sleep(1000).then(historyBytes));
    const refusals = (await countRefusals()) - refusalsBefore;
    const grown = Math.max(...sizes) - (await acceptedChunkBytes()) - bytesBefore;
    return { grown, written: refusals * FORGED_BYTES };
  });
}

async function countMissing(gateway, ids) {
  const missing = new Set(ids);
  let after = "";
  do {
    const { events, next } = await admin(gateway, `/events?source=github&outcome=accepted&limit=1000${after}`);
    for (const { id } of events) {
      missing.delete(id);
    }
    after = next && `&after=${encodeURIComponent(next)}`;
  } while (after);
  return missing.size;
}

export default async function floodBesideGoodSender({ warmUpEvents, spanSeconds, vacuumSeconds }) {
  // At the default of a minute, the flood would have to last twelve times as long to meet as many vacuums.
  await postgres.query(`alter system set autovacuum_naptime = ${vacuumSeconds}`);
  await postgres.query("select pg_reload_conf()");
  const history = { ...WEEK, refused: { maxSize: `${MAX_SIZE / MB}MB`, rateLimit: RATE_LIMIT } };
  const without = await startGateway("history-off", {}, OTHER_SOURCES);
  const recording = await startGateway("history-on", { history }, OTHER_SOURCES);
  const requests = webhooks(10_000);
  const flood = rotationOf(forgeries(6000, FORGED_BYTES, OTHER_SOURCES));
  const ids = [];
  function notedId() {
    ids.push(randomUUID());
    return ids.at(-1);
  }
  await deliver(without, warmUpEvents, requests, () => randomUUID());
  await deliver(recording, warmUpEvents, requests, notedId);
  await awaitWritten(recording);

  const [warmUpOff, off] = Array.from({ length: 2 }, () => new GoodSender(without, requests, randomUUID));
  const [warmUpOn, on, calm] = Array.from({ length: 3 }, () => new GoodSender(recording, requests, notedId));
  await warmUpOff.sendBeside(flood, WARM_UP_SPANS * spanSeconds);
  await off.sendBeside(flood, spanSeconds);
  // This flood has no pause in which Postgres could catch up. The one without history comes before and after it.
  const [spans] = await Promise.all([
    watchTables(recording, ids, spanSeconds),
    warmUpOn
      .sendBeside(flood, WARM_UP_SPANS * spanSeconds)
      .then(() => on.sendBeside(flood, (SPANS - WARM_UP_SPANS) * spanSeconds)),
  ]);
  await awaitWritten(recording);
  await off.sendBeside(flood, spanSeconds);
  await calm.sendFor(spanSeconds);
  await awaitWritten(recording);

  const missing = await countMissing(recording, ids);
  const [earlier, later] = [spans.slice(0, SPANS / 2), spans.slice(SPANS / 2)];
  const peak = (some) => Math.max(...some.map(({ grown }) => grown));
  const written = (some) => sum(some.map((span) => span.written));
  const each = (describe) => [calm, off, on].map(describe);
  const flooded = (describe) => ["", describe(off.forged), describe(on.forged)];
  const senders = [warmUpOff, off, warmUpOn, on, calm];
  const isNoSlower = (figure) => on[figure] <= off[figure] * SLOWDOWN.factor + SLOWDOWN.noiseMs;
  return {
    heading: [`A good sender at ${rate(GOOD_PER_SECOND)}`, "No flood", "Flood, history off", "Flood, history on"],
    rows: [
      ["Forged requests refused", ...flooded(({ failed, seconds }) => rate(failed / seconds))],
      ["The gateway's CPU for each", ...flooded(({ failed, cpuSeconds }) => micros((cpuSeconds * 1e6) / failed))],
      ["Acknowledged", ...each((sender) => [sender.acknowledgedJobs, sender.sent].map(formatCount).join(" of "))],
      ["Median", ...each((sender) => millis(sender.medianMs))],
      ["p99", ...each((sender) => millis(sender.p99Ms))],
      ["Good events missing from history", "", "", `${formatCount(missing)} of ${formatCount(ids.length)}`],
      ...spans.map(({ grown }, index) => [
        `Growth of the tables by ${(index + 1) * spanSeconds} s, and refusals written`,
        ...["", "", `${megabytes(grown)}, ${megabytes(written(spans.slice(0, index + 1)))}`],
      ]),
    ],
    note: `The growth leaves out the good sender's content. \`refused.maxSize\` is ${megabytes(MAX_SIZE)}, and \`autovacuum_naptime\` ${vacuumSeconds} s.`,
    targets: {
      "every good request is acknowledged": senders.every((sender) => sender.acknowledgedJobs === sender.sent),
      "no forged request is acknowledged": senders.every(({ forged }) => forged.acknowledged === 0),
      "every good event is in history": missing === 0,
    },
    timingTargets: {
      // A short flood on a busy machine reaches the cap too late to level off.
      "refusals pass their cap in each half of the flood": Math.min(written(earlier), written(later)) > MAX_SIZE,
      "the tables level off": peak(later) - peak(earlier) <= MOST_GROWTH * written(later),
      "history does not slow the good sender": isNoSlower("medianMs") && isNoSlower("p99Ms"),
    },
  };
}
