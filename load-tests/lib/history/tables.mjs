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

/** The headers and bodies of the events that were not refused, as they are stored. */
export function acceptedChunkBytes() {
  return select(
    `select sum(pg_column_size(heads) + pg_column_size(bodies))::float from forebay.history_chunks
     where refused_at is null`,
  );
}

export const countEvents = () => select("select count(*)::int from forebay.history_events");

/** Leaves nothing of the last load for the next to pay for. */
export async function tidy(database) {
  await database.query("vacuum analyze");
  await database.query("checkpoint");
}
