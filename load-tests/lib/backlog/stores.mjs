import { Redis } from "ioredis";
import pg from "pg";
import { usedBytes } from "../redis-memory.mjs";

export const redis = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
export const postgres = new pg.Pool({ connectionString: process.env.POSTGRES_URL });

export async function countRows(queue) {
  return (await postgres.query("select count(*)::int from forebay.outbox where queue = $1", [queue])).rows[0].count;
}

export async function redisUsedMb() {
  return (await usedBytes(redis)) / 2 ** 20;
}
