// The benchmark's own view of Postgres, which does not rest on what the gateway reports.
import { until } from "../../../scripts/lib/until.mjs";
import { countRows, postgres } from "../backlog/stores.mjs";

export async function select(query, values) {
  return (await postgres.query({ text: query, values, rowMode: "array" })).rows[0][0];
}

/** With their indexes, their TOAST tables and their free space. */
export function historyBytes() {
  return select(
    `select sum(pg_total_relation_size(oid))::float from pg_class
     where relnamespace = 'forebay'::regnamespace and relkind = 'r' and relname like 'history\\_%'`,
  );
}

export const countEvents = () => select("select count(*)::int from forebay.history_events");

export async function awaitEmptyOutbox({ queue }) {
  if (!(await until(async () => (await countRows(queue)) === 0, { timeoutMs: 60_000 }))) {
    throw new Error("the outbox does not run empty");
  }
}

/** Leaves nothing of the last load for the next to pay for. */
export async function tidyPostgres() {
  await postgres.query("vacuum analyze");
  await postgres.query("checkpoint");
}
