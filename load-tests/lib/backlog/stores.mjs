import { Redis } from "ioredis";
import pg from "pg";
import { parentOf } from "../process.mjs";
import { usedBytes } from "../redis-memory.mjs";

export const redis = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
export const postgres = new pg.Pool({ connectionString: process.env.POSTGRES_URL });

export async function countRows(queue) {
  return (await postgres.query("select count(*)::int from forebay.outbox where queue = $1", [queue])).rows[0].count;
}

/** Resolves to the id of the process that all of Postgres's others descend from. */
export async function postgresPid() {
  return parentOf((await postgres.query("select pg_backend_pid() as pid")).rows[0].pid);
}

export async function redisUsedMb() {
  return (await usedBytes(redis)) / 2 ** 20;
}
