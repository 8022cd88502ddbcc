// The benchmark's own view of Postgres, which does not rest on what the gateway reports.
import { postgres } from "../backlog/stores.mjs";

async function select(query) {
  return (await postgres.query({ text: query, rowMode: "array" })).rows[0][0];
}

/** With their indexes, their TOAST tables and their free space. */
export function historyBytes() {
  return select(
    `select sum(pg_total_relation_size(oid))::float from pg_class
     where relnamespace = 'forebay'::regnamespace and relkind = 'r' and relname like 'history\\_%'`,
  );
}

export const countEvents = () => select("select count(*)::int from forebay.history_events");

/** Leaves nothing of the last load for the next to pay for. */
export async function tidy(database) {
  await database.query("vacuum analyze");
  await database.query("checkpoint");
}
