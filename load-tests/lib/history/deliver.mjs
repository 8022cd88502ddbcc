import { sendWhile } from "../backlog/flood.mjs";
import { redis } from "../backlog/stores.mjs";
import { awaitEmptyOutbox } from "./gateway.mjs";
import { CONNECTIONS, withDeliveryId } from "./rotation.mjs";

// Their jobs take about 12 MB of Redis.
const AT_A_TIME = 5000;

/** Sends exactly so many webhooks, a multiple of 5,000, and makes Redis lose their jobs. */
export async function deliver(gateway, count, requests, idOf) {
  for (let first = 0; first < count; first += AT_A_TIME) {
    const requestOf = (offset) => withDeliveryId(requests[(first + offset) % requests.length], idOf(first + offset));
    const { acknowledged } = await sendWhile((sent) => sent < AT_A_TIME, gateway.ports.public, requestOf, CONNECTIONS);
    if (acknowledged !== AT_A_TIME) {
      throw new Error(`${acknowledged} of ${AT_A_TIME} webhooks were acknowledged`);
    }
    await awaitEmptyOutbox(gateway);
    await redis.flushall("SYNC");
  }
}
