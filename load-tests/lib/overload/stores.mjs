import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { PENDING_ROWS } from "../pending-rows.mjs";
import { fillRedis } from "../redis-memory.mjs";
import { MB } from "./requests.mjs";

const PAGE = 1000;
const ROOMY_LIMIT = 2048 * MB;
const REMOVE_JOBS = `
  local ids = redis.call('RPOP', 'bull:jobs:wait', ARGV[1]) or {}
  for _, id in ipairs(ids) do redis.call('DEL', 'bull:jobs:' .. id) end
  return #ids`;

/** Removes and counts each job that reaches Redis, which no real worker could do at these rates. */
export async function openStores() {
  const redis = new Redis(process.env.REDIS_URL);
  const postgres = new pg.Client(process.env.POSTGRES_URL);
  await postgres.connect();

  const stores = {
    removedJobs: 0,

    async isEmpty() {
      const { rowCount } = await postgres.query(`select from ${PENDING_ROWS.forebay} limit 1`);
      return rowCount === 0 && (await redis.exists("bull:jobs:wait")) === 0;
    },

    fillRedis: () => fillRedis(redis),

    async makeRoomInRedis() {
      await redis.config("SET", "maxmemory", ROOMY_LIMIT);
      await redis.del("ballast");
    },
  };

  async function removeForever() {
    for (;;) {
      const count = await redis.eval(REMOVE_JOBS, 0, PAGE);
      stores.removedJobs += count;
      if (count < PAGE) {
        await sleep(50);
      }
    }
  }

  await stores.makeRoomInRedis();
  removeForever();
  return stores;
}
