import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { gateway } from "./gateway.mjs";

/** Sends ordinary webhooks during the load, from a thread of its own, so that the load's sender cannot delay them. */
export async function withBystander(source, load) {
  const workerData = { port: gateway.ports.public, source };
  const thread = new Worker(new URL("bystander-thread.mjs", import.meta.url), { workerData });
  await once(thread, "message");
  const result = await load();
  thread.postMessage("stop");
  const [bystander] = await once(thread, "message");
  await thread.terminate();
  return { result, bystander };
}
