import { once } from "node:events";
import { createServer } from "node:net";
import { Redis } from "ioredis";
import { lastingPort } from "../lib/ports.mjs";
import { usedBytes } from "../lib/redis-memory.mjs";
import { Service } from "../lib/service.mjs";
import { Link } from "./link.mjs";

const { REDIS_SERVER, RUN_DIR } = process.env;
const ROOMY_LIMIT = 4 * 2 ** 30;

/** A connection that waits out every outage, and sends again what got no reply. */
export function connectPatiently(port) {
  const client = new Redis({
    host: "127.0.0.1",
    port,
    maxRetriesPerRequest: null,
    retryStrategy: () => 50,
    maxLoadingRetryTime: 50,
  });
  return client.on("error", () => {});
}

/** A Redis that syncs each write. The gateways reach it through `link`, and everyone else directly. */
export async function startRedis() {
  const port = await lastingPort();
  const client = connectPatiently(port);
  const settings = {
    bind: "127.0.0.1",
    port,
    dir: RUN_DIR,
    save: "",
    appendonly: "yes",
    appendfsync: "always",
    // A short file keeps a restart short.
    "auto-aof-rewrite-min-size": "16mb",
    maxmemory: ROOMY_LIMIT,
    "maxmemory-policy": "noeviction",
  };
  const service = new Service("redis", {
    command: [REDIS_SERVER, ...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`])],
    isReady: async () => client.status === "ready" && (await client.ping()) === "PONG",
  });
  await service.start();
  const link = await new Link().open(port);
  const mutePrimary = createServer((socket) => socket.destroy());
  await once(mutePrimary.listen(0, "127.0.0.1"), "listening");

  return {
    client,
    link,
    port,
    service,
    url: `redis://127.0.0.1:${link.port}`,

    /** Sets the limit so that this share of it is used. */
    async fillTo(share) {
      const used = await usedBytes(client);
      await client.config("SET", "maxmemory", Math.round(used / share));
    },
    makeRoom: () => client.config("SET", "maxmemory", ROOMY_LIMIT),

    /** A replica that never syncs keeps its data, and refuses writes. */
    demote: () => client.replicaof("127.0.0.1", mutePrimary.address().port),
    promote: () => client.replicaof("NO", "ONE"),
  };
}
