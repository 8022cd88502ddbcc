// Stock BullMQ, with its default settings.
import { Queue, Worker } from "bullmq";
import { redis } from "../backlog/stores.mjs";

export const stockQueue = (name) => new Queue(name, { connection: redis });

/** It has connected, and takes no job until its `run` is called. */
export async function stockWorker(queue, handler, concurrency) {
  const connection = redis.duplicate();
  const worker = new Worker(queue, handler, { connection, concurrency, autorun: false });
  worker.once("closed", () => connection.disconnect());
  await worker.waitUntilReady();
  return worker;
}
