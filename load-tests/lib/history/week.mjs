// Fills a week of history by multiplying rows that a gateway has recorded, since it cannot record the past.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const MULTIPLY = readFileSync(new URL("multiply.sql", import.meta.url), "utf8");
const KEEP_SECONDS = 7 * 86_400;
// What the gateway chooses for a week. The recorded rows must bear it out.
const PARTITION_SECONDS = 2 ** 16;
// So that no copy expires during the run.
const MARGIN_MS = 3_600_000;
const AT_A_TIME = 50_000;

export function idOfCopy(number) {
  const digits = createHash("md5").update(`${number}`).digest("hex");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export async function fillWeek(database, copies) {
  await database.query("create table public.recorded as select * from forebay.history_events");
  const misplaced = await database.query(
    "select from public.recorded where drop_at <> (floor(extract(epoch from expires_at) / $1) + 1) * $1",
    [PARTITION_SECONDS],
  );
  if (misplaced.rowCount > 0) {
    throw new Error(`the gateway's partitions no longer span ${PARTITION_SECONDS} s`);
  }

  const now = Date.now();
  const oldest = now - KEEP_SECONDS * 1000 + MARGIN_MS;
  const partitionOf = (arrivedAt) => Math.floor((arrivedAt / 1000 + KEEP_SECONDS) / PARTITION_SECONDS) + 1;
  for (let partition = partitionOf(oldest); partition <= partitionOf(now); partition++) {
    await database.query("select forebay.add_history_partition($1)", [partition * PARTITION_SECONDS]);
  }

  const times = [oldest, (now - oldest) / copies, KEEP_SECONDS, PARTITION_SECONDS];
  async function copy(from, to) {
    for (let first = from; first < to; first += AT_A_TIME) {
      await database.query(MULTIPLY, [first, Math.min(first + AT_A_TIME, to) - 1, ...times]);
    }
  }
  const half = Math.floor(copies / 2);
  await Promise.all([copy(0, half), copy(half, copies)]);
}
