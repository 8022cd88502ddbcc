import { Redis } from "ioredis";
import pg from "pg";
import { fillRedis } from "../redis-memory.mjs";

const MB = 2 ** 20;
// Never reached, but with a limit set Forebay checks its watermark as it would in production.
const ROOMY_LIMIT = 64 * 1024 * MB;

/** The benchmark's own connections, to set the scene and to count without trusting a contender. */
export async function connectStores(redisUrl, postgresUrl, pendingRows) {
  const redis = new Redis(redisUrl);
  const postgres = new pg.Client(postgresUrl);
  await postgres.connect();
  const select = async (expression) => (await postgres.query(`select ${expression} as value`)).rows[0].value;

  return {
    countQueued: async () => (await redis.llen("bull:webhooks:wait")) + (await redis.xlen("events")),
    countPending: () => select(`(select count(*)::int from ${pendingRows})`),
    hasPending: () => select(`exists (select from ${pendingRows})`),

    /** Leaves nothing of the last measurement for the next to pay for. */
    async reset() {
      await redis.flushall("SYNC");
      await redis.config("SET", "maxmemory", ROOMY_LIMIT);
      await postgres.query("vacuum");
      await postgres.query("checkpoint");
    },

    fillRedis: () => fillRedis(redis),

    makeRoomInRedis: () => redis.config("SET", "maxmemory", ROOMY_LIMIT),

    async close() {
      redis.disconnect();
      await postgres.end();
    },
  };
}
