import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { PENDING_ROWS } from "../pending-rows.mjs";
import { fillRedis } from "../redis-memory.mjs";
import { QUEUES } from "./gateway.mjs";
import { MB } from "./requests.mjs";

const PAGE = 1000;
const ROOMY_LIMIT = 4096 * MB;
const REMOVE_JOBS = `
  local left = tonumber(ARGV[1])
  for _, list in ipairs(KEYS) do
    for _, id in ipairs(left > 0 and redis.call('RPOP', list, left) or {}) do
      redis.call('DEL', string.sub(list, 1, -5) .. id)
      left = left - 1
    end
  end
  return ARGV[1] - left`;
const LISTS = QUEUES.map((queue) => `bull:${queue}:wait`);

/** Removes and counts each job that reaches Redis, which no real worker could do at these rates. */
export async function openStores() {
  const redis = new Redis(process.env.REDIS_URL);
  const postgres = new pg.Client(process.env.POSTGRES_URL);
  await postgres.connect();

  const stores = {
    removedJobs: 0,

    async isEmpty() {
      const { rowCount } = await postgres.query(`select from ${PENDING_ROWS.forebay} limit 1`);
      return rowCount === 0 && (await redis.exists(LISTS)) === 0;
    },

    fillRedis: () => fillRedis(redis),

    async makeRoomInRedis() {
      await redis.config("SET", "maxmemory", ROOMY_LIMIT);
      await redis.del("ballast");
    },
  };

  async function removeForever() {
    for (;;) {
      const count = await redis.eval(REMOVE_JOBS, LISTS.length, LISTS, PAGE);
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
