// The gateway, as a producer and an operator see it.
import { createHash } from "node:crypto";
import { launchGateway, TOKEN } from "../launch-gateway.mjs";

const ARRAY_LENGTH = 500;
const SENDERS = 2;
export const NOISE = createHash("shake256", { outputLength: 500 }).digest("hex");

let ports;

/** Starts the scenario's gateway. The settings are top-level keys of the configuration. */
export async function startGateway(settings) {
  const gateway = await launchGateway(settings);
  ports = gateway.ports;
  return gateway;
}

async function ask(port, method, path, body, moreHeaders) {
  const headers = { authorization: `Bearer ${TOKEN}`, ...moreHeaders };
  const signal = AbortSignal.timeout(30_000);
  const reply = await fetch(`http://127.0.0.1:${port}${path}`, { method, headers, body, signal });
  const text = await reply.text();
  if (!reply.ok) {
    throw new Error(`${path} answered ${text.slice(0, 300)}`);
  }
  return text;
}

export function admin(method, path, body) {
  return ask(ports.admin, method, path, body);
}

export function api(method, path, body, headers) {
  return ask(ports.public, method, path, body, headers);
}

/** Adds jobs of 1 KB, whose data is numbered from 0. */
export async function addJobs(queue, count, groupOf) {
  const job = (number) => ({
    name: "work",
    data: { number, noise: NOISE },
    opts: groupOf && { group: { id: groupOf(number) } },
  });
  let next = 0;
  async function send() {
    while (next < count) {
      const jobs = Array.from({ length: Math.min(ARRAY_LENGTH, count - next) }, () => job(next++));
      await api("POST", `/v1/queues/${queue}/jobs`, JSON.stringify(jobs));
    }
  }
  await Promise.all(Array.from({ length: SENDERS }, send));
}
