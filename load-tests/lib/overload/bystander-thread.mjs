import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { KB, webhook } from "./requests.mjs";
import { Sender } from "./sender.mjs";

const PER_SECOND = 50;

const sender = new Sender(workerData.port);
const request = webhook(KB, workerData.source);
const sent = [await sender.send(request)];
let isOver = false;
parentPort.once("message", () => {
  isOver = true;
});
parentPort.postMessage("ready");
while (!isOver) {
  sent.push(sender.send(request));
  await sleep(1000 / PER_SECOND);
}
await Promise.all(sent);
parentPort.postMessage({ ...sender, p99Ms: sender.p99Ms });
