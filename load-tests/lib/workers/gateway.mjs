// The gateway, as a worker sees it.
import { Agent, request } from "node:http";
import { startGateway } from "../backlog/gateway.mjs";
import { TOKEN } from "../launch-gateway.mjs";

export const REMOVES_JOBS = { defaults: { removeOnComplete: true } };

const agent = new Agent({ keepAlive: true });
const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };

export function startWithQueues(queues) {
  return startGateway({
    clients: { load: { tokens: [TOKEN], produce: ["*"], consume: ["*"], manage: ["*"] } },
    queues,
  });
}

/** Resolves to the parsed reply. It avoids `fetch`, which would take a good part of the time that is measured. */
export function post({ ports }, queue, verb, body) {
  const target = { host: "127.0.0.1", port: ports.public, method: "POST", path: `/v1/queues/${queue}/${verb}` };
  return new Promise((resolve, reject) => {
    const asking = request({ ...target, agent, headers }, (reply) => {
      const chunks = [];
      reply.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      reply.on("end", () => {
        const text = Buffer.concat(chunks).toString();
        if (reply.statusCode < 300) {
          resolve(JSON.parse(text));
        } else {
          reject(new Error(`${verb} answered ${text.slice(0, 300)}`));
        }
      });
    });
    asking.on("error", reject).end(JSON.stringify(body));
  });
}
