const TIGHT_LIMIT = 16 * 2 ** 20;

export async function usedBytes(redis) {
  return Number((await redis.info("memory")).match(/used_memory:(\d+)/)[1]);
}

/** Puts Redis over its memory limit, with one large value under the key `ballast`. */
export async function fillRedis(redis) {
  await redis.setrange("ballast", TIGHT_LIMIT, "x");
  await redis.config("SET", "maxmemory", TIGHT_LIMIT);
}
